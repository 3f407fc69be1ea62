"""`provstore token`."""

from typing import Annotated

import typer
from typer import Argument, Option

from provstore.cli.common import Json, connect, connect_and_name, print_json, print_records

app = typer.Typer()
token = typer.Typer(help="Create, list and revoke tokens.", no_args_is_help=True)
app.add_typer(token, name="token")

_ROLES = "writer, linker, authority, verifier, approver, privacy, worker, analyst or admin."
_COLUMNS = (
    "token_id",
    "name",
    "tenant",
    "roles",
    "sinks",
    "all_tenants",
    "created_at",
    "revoked_at",
)


@token.command(context_settings={"allow_extra_args": True})
def create(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="NAME", help="The principal whom it identifies.")],
    roles: Annotated[list[str], Option("--role", metavar="ROLE...", help=_ROLES)],
    tenant: Annotated[str | None, Option(metavar="NAME", help="Your own, if left out.")] = None,
    sinks: Annotated[
        list[str] | None, Option("--sink", metavar="NAME", help="Whose tasks a worker may take.")
    ] = None,
    all_tenants: Annotated[
        bool, Option("--all-tenants", help="Let an analyst query a store of several tenants.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print a new token. It is shown this once."""
    roles = [role.strip().lower() for given in roles + context.args for role in given.split(",")]
    new = connect().create_token(
        name, dict.fromkeys(roles), tenant=tenant, sinks=sinks or (), all_tenants=all_tenants
    )
    print_json(new) if as_json else print(new.token)


@token.command("list")
def list_tokens(as_json: Json = False) -> None:
    """Print every token, without its secret."""
    tokens = connect().tokens()
    print_json({"tokens": tokens}) if as_json else print_records(_COLUMNS, tokens)


@token.command()
def revoke(token_id: Annotated[str, Argument(metavar="TOKEN_ID")], as_json: Json = False) -> None:
    """End a token, by the id that `token list` shows."""
    revoked = connect_and_name().revoke_token(token_id)
    print_json(revoked) if as_json else print_records(_COLUMNS, [revoked])
