"""`provstore query`, `cypher` and `explain --svg`, and a team's own folder of queries."""

import csv
import io

import pytest

from provstore.errors import InvalidDocument, QueryRefused
from tests.integration.queries.scenario import ANN, BOB

SOURCE = {"sensitivity": "INTERNAL", "purposes": ["*"], "allowed_sinks": ["*"]}
MINE = """// What has one step made?
// $step (text): Its name.
MATCH (e:Envelope {tenant: $tenant, transform: $step}) RETURN e.object_id AS id
"""


def test_the_list_gives_each_question_and_its_parameters(cli):
    (line,) = (line for line in cli("query").stdout.splitlines() if line.startswith("denials"))
    assert "[since], [until]" in line
    assert line.endswith("Which disclosures were denied, by sink and reason?")
    assert "MATCH (hold:Hold" in cli("query", "holds", "--show").stdout


def test_a_table_json_and_csv_have_the_same_rows(cli, scenario):
    def run(*options):
        arguments = ["holdings", "--subject", ANN, "--subject", BOB, *options]
        return cli("query", *arguments, token=scenario.privacy.token)

    expected = ["ann-letter", "bob-letter", "ann-summary", "joint-report"]
    assert [line.split()[0] for line in run().stdout.splitlines()[2:]] == expected
    assert [row[0] for row in run("--json").json()["rows"]] == expected
    assert [r["object_id"] for r in csv.DictReader(io.StringIO(run("--csv").stdout))] == expected


def test_cypher_takes_typed_parameters_subjects_and_standard_input(cli, scenario):
    options = ["-p", "n=2", "-p", "word=two", "--subject", f"who={ANN}", "--json"]
    ran = cli("cypher", "-", *options, input="RETURN $n, $word, $who", token=scenario.app.token)
    assert ran.json()["rows"] == [[2, "two", scenario.ann]]


def test_a_cut_that_was_not_asked_for_fails_the_command(cli):
    query = "UNWIND range(1, 10001) AS n RETURN n"
    cut, limited = cli("cypher", query, "--csv"), cli("cypher", query, "--limit", "2")
    assert (cut.exit_code, limited.exit_code) == (1, 0)
    assert "first 10,000 rows" in cut.stderr
    assert "first 2 rows" in limited.stderr


def test_text_in_a_csv_is_not_a_formula(cli):
    assert cli("cypher", "RETURN '=1+1' AS a, -1 AS b", "--csv").stdout == "a,b\r\n'=1+1,-1\r\n"


def test_explain_writes_the_picture(cli, scenario, tmp_path):
    cli("explain", "ann-summary", "--svg", tmp_path / "a.svg", token=scenario.app.token)
    picture = scenario.app.picture("ann-summary")
    assert (tmp_path / "a.svg").read_text() == picture.svg == picture._repr_svg_()
    assert all(word in picture.svg for word in ("ann-letter", "joint-report", "1 in index"))


def test_a_team_adds_its_own_queries_without_a_restart(start_server, tmp_path, tenant, admin):
    team = start_server(queries_dir=tmp_path).client("pat", "privacy", tenant=tenant)
    admin.admit(object_id="scan", transform="ocr", **SOURCE)
    (tmp_path / "made-by.cypher").write_text(MINE)
    (tmp_path / "tidy.cypher").write_text(MINE.replace("RETURN", "SET e.seen = true RETURN"))
    (tmp_path / "everyone.cypher").write_text(MINE.replace("tenant: $tenant, ", ""))
    (tmp_path / "holds.cypher").write_text(MINE)

    assert team.query("made-by", step="ocr").rows == [["scan"]]
    assert team.queries().problems.keys() == {"everyone", "holds"}
    with pytest.raises(QueryRefused, match="would change"):
        team.query("tidy", step="ocr")
    with pytest.raises(InvalidDocument, match="every tenant"):
        team.query("everyone", step="ocr")
