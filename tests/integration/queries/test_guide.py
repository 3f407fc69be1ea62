"""The guide is true of the real graph, and a query that would miss its rows is warned."""

import re
from pathlib import Path

import pytest

from provstore.server.service.queries import guide
from tests.integration.queries.scenario import ANN, TODAY

STATEMENTS = "".join(
    f.read_text() for f in (Path(__file__).parents[3] / "cypher").rglob("*.cypher")
)
TYPES = {"STRING": "text", "ZONED": "datetime", "LIST<INTEGER": "bytes"}
GIVEN = {"who": ANN, "object_id": "joint-report", "source_id": "policy", "authority_id": "register"}


def kind(value_type):
    word = value_type.split()[0]
    return TYPES.get(word, word.partition("<")[0].lower())


def test_the_guide_names_every_label_and_type_that_a_statement_does():
    used = set(re.findall(r"[(\[:|]\w*[:|]([A-Z]\w+)", STATEMENTS))
    assert used - set(guide.describe().internal) <= guide.properties().keys()
    assert [
        name for name in guide.properties() if not re.search(rf"[:|]{name}\b", STATEMENTS)
    ] == []


def test_the_guide_is_true_of_the_graph(scenario, cypher):
    described, found = guide.properties(), set()
    ours = "MATCH (n) WHERE coalesce(n.tenant, $tenant) = $tenant"
    for row in cypher(
        f"""{ours} UNWIND labels(n) AS owner UNWIND keys(n) AS name
        RETURN owner, name, valueType(n[name]) AS type
        UNION {ours} MATCH (n)-[r]->() UNWIND keys(r) AS name
        RETURN type(r) AS owner, name, valueType(r[name]) AS type""",
        tenant=scenario.tenant,
    ):
        if expected := described.get(row["owner"], {}).get(row["name"]):
            assert kind(row["type"]) == expected, row
            found.add((row["owner"], row["name"]))
    assert len(found) > 150
    # What the scenario has no case of, some statement must still name.
    absent = {
        name for owner in described for name in described[owner] if (owner, name) not in found
    }
    assert absent - set(re.findall(r"\w+", STATEMENTS)) == set()

    types = {each.name: each for each in guide.describe().relationships}
    for row in cypher(
        f"{ours} MATCH (n)-[r]->(m) RETURN DISTINCT labels(n) AS a, type(r) AS r, labels(m) AS b",
        tenant=scenario.tenant,
    ):
        if row["r"] not in guide.describe().internal:
            assert set(row["a"]) & set(types[row["r"]].starts), row
            assert set(row["b"]) & set(types[row["r"]].ends), row


@pytest.mark.parametrize("recipe", guide.describe().recipes, ids=lambda recipe: recipe.question)
def test_a_recipe_finds_rows_without_a_warning(recipe, scenario):
    given = {name: GIVEN[name] for name in recipe.parameters + recipe.subject_parameters}
    result = scenario.app.cypher(recipe.query, given, subject_parameters=recipe.subject_parameters)
    assert (bool(result.rows), result.warnings) == (True, [])


@pytest.mark.parametrize(
    ("pattern", "warning"),
    [
        ("(e:Envelop)", "no label `Envelop`. Did you mean `Envelope`?"),
        ("(:Hold)<-[:held_by]-()", "no relationship type `held_by`. Did you mean `HELD_BY`?"),
        ("(e:Hold) WHERE e.sensitivty = 'x'", "property `sensitivty`. Did you mean `sensitivity`?"),
        ("(:Sweep {status: 'complete'})", "no public property `status`. Did you mean `state`?"),
        (
            "(e:Sweep) WHERE e.started_at >= '2020-01-01'",
            "is a datetime, and comparing it with text",
        ),
        ("(:Hold)<--(e) WHERE date('2020-01-01') < e.created_at", "comparing it with a date"),
        ("(h:Hold) WHERE h.review_on < datetime()", "Write the value as date('2027-01-31')"),
        ("(:Hold {hold_id: 1042})", "`hold_id` is text, and comparing it with a number"),
        ("(h:Hold) WHERE h.placed_at > $unclear", "is a datetime, and comparing it with text"),
    ],
)
def test_a_query_that_can_match_nothing_says_why(scenario, pattern, warning):
    result = scenario.app.cypher(f"MATCH {pattern} RETURN count(*)", {"unclear": "01/02/2020"})
    assert result.rows == [[0]]
    assert [warning in each for each in result.warnings] == [True], result.warnings


def test_a_right_name_that_nothing_has_yet_is_no_mistake(scenario):
    query = """OPTIONAL MATCH (w:Window {tenant: $tenant}), (:Subject)-[:SPELT_LIKE]->()
        WHERE w.closed_by = 'x' AND toString(w.ends_at) > '2020' AND w.ends_at.year = 2020
        RETURN {deadline: 'none'}, [e IN [{created_at: 'a'}] WHERE e.created_at = 'a']"""
    assert scenario.app.cypher(query).warnings == []


def test_a_parameter_takes_the_kind_of_its_property_and_the_command_warns(admin, cli):
    admin.admit(object_id="1042", sensitivity="PUBLIC", purposes=["*"], allowed_sinks=["*"])
    query = "MATCH (e:Envelope {tenant: $tenant, object_id: $id}) WHERE e.created_at >= $since "
    ran = cli(
        "cypher", f"{query} RETURN e.stauts", "-p", "id=1042", "-p", f"since={TODAY}", "--csv"
    )
    assert ran.stdout.split() == ["e.stauts", '""']
    assert ran.stderr == "Warning: The graph has no property `stauts`. Did you mean `status`?\n"
