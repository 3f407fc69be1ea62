"""`provstore query` and `cypher`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from provstore.cli import naming
from provstore.cli.common import Json, as_text, connect, print_json, print_table

if TYPE_CHECKING:
    from provstore.model.queries import QueryResult, SavedQueries

app = typer.Typer()

Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Limit = Annotated[int | None, typer.Option(help="The most rows to give; 10,000 unless set.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--param", "-p", metavar="NAME=VALUE", help="A parameter; may be repeated."),
]


@app.command()
def query(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None,
    subject: Annotated[
        list[str] | None, typer.Option(help="A person's own id; repeat it for their other ids.")
    ] = None,
    param: Assignments = None,
    show: Annotated[bool, typer.Option("--show", help="Print its Cypher instead.")] = False,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show people's own ids.")] = False,
    exact: naming.Exact = False,
    limit: Limit = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List the saved queries, or run one in your tenant."""
    from provstore.model.queries import assigned

    parameters = assigned([*(param or ()), *(f"subject_ids={id_}" for id_ in subject or ())])
    if parameters.keys() & {"exact", "limit", "reveal"}:
        raise typer.BadParameter("`exact`, `limit` and `reveal` are options of their own")
    if name is None:
        _print_library(connect().queries(), as_json)
    elif show:
        _print_text(connect().queries(), name)
    else:
        result = connect().query(name, limit=limit, reveal=reveal, exact=exact, **parameters)
        print_result(result, as_json=as_json, as_csv=as_csv, limited=limit is not None)


@app.command()
def cypher(
    text: Annotated[str, typer.Argument(help="The query, or - to read it from standard input.")],
    subject: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=ID", help="A parameter that the query gets as a pseudonym."),
    ] = None,
    param: Assignments = None,
    limit: Limit = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Run read-only Cypher, as an analyst. A VALUE that is not JSON is text."""
    from provstore.model.queries import assigned, json_or_text

    subjects = assigned(subject or ())
    parameters = assigned(param or (), json_or_text) | subjects
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    result = connect().cypher(text, parameters, subject_parameters=subjects, limit=limit)
    print_result(result, as_json=as_json, as_csv=as_csv, limited=limit is not None)


def print_result(
    result: "QueryResult", *, as_json: bool, as_csv: bool = False, limited: bool = False
) -> None:
    """Exits 1 if rows were left out and the caller had not `limited` them."""
    if as_json:
        print_json(result)
    elif as_csv:
        sys.stdout.buffer.write(result.to_csv().encode())
    else:
        print_table(result.columns, result.rows)
    for note in naming.notes(result) + [f"Warning: {as_text(w)}" for w in result.warnings]:
        print(note, file=sys.stderr)
    if result.truncated:
        print(f"Only the first {len(result.rows):,} rows are shown; see --limit.", file=sys.stderr)
        raise typer.Exit(0 if limited else 1)


def _print_library(library: "SavedQueries", as_json: bool) -> None:
    if as_json:
        return print_json(library)
    rows = [
        (q.name, [f"[{p.name}]" if p.optional else p.name for p in q.parameters], q.question)
        for q in library.queries
    ]
    rows += [(name, [], f"Cannot be used: {why}") for name, why in library.problems.items()]
    return print_table(["name", "parameters", "question"], rows)


def _print_text(library: "SavedQueries", name: str) -> None:
    for saved in library.queries:
        if saved.name == name:
            return print(saved.text, end="")
    raise typer.BadParameter("there is no saved query of that name", param_hint="NAME")
