"""Search, long lists, people's ids, queries, and the actions of the other roles."""

import csv
import io

import pytest

from tests.integration.queries.browsing import LABELS, Visitor
from tests.integration.queries.scenario import ANN, TODAY

OPEN = {"sensitivity": "INTERNAL", "purposes": ["*"], "allowed_sinks": ["*"]}


def ids(page, table="objects"):
    return [row[0] for row in page.rows(table)]


def downloaded(page, table):
    file = page.follow("Download CSV", within=table).reply
    return [*csv.DictReader(io.StringIO(file.content.decode("utf-8-sig")))]


def test_one_box_finds_by_the_start_of_an_id_reference_run_step_or_agent_and_by_date(
    visitor, admin
):
    made = {"run_id": "run-42", "model": "gpt", "model_version": "5", "source_principal": "bot"}
    admin.derive("letter", "summarise", object_id="note", **made)
    admin.log_request("DSR-14", "access")
    for text in ("no", "run-4", "summar", "bo"):
        assert ids(visitor.find(text)) == ["note"], text
    assert ids(visitor.find(str(TODAY))) == ["note", "letter"]
    assert ids(visitor.find("dsr-1"), "requests") == ["DSR-14"]
    assert visitor.find("dsr-14").path == "/request"
    assert "Nothing was found" in visitor.find("ote").text
    assert "Runrun-42Modelgpt 5" in visitor.find("note").text

    search = visitor.open("/search")
    assert ids(search.send(agent="bot", until=str(TODAY))) == ["note"]
    assert ids(search.send(step="summarise", until="2020-01-01")) == []
    assert ids(search.send(text="lett", run="run")) == []


def test_a_long_list_is_ordered_sorted_filtered_paged_and_downloaded(visitor, admin):
    rows = [{"object_id": f"part-{n}", "parent_ids": ["letter"]} for n in range(60)]
    admin.record([row | {"transform": ("even", "odd")[n % 2]} for n, row in enumerate(rows)])
    page = visitor.open("/object", id="letter").follow("Object", within="outputs")
    assert ids(page, "outputs")[8:12] == ["part-8", "part-9", "part-10", "part-11"]
    odd = page.follow("Object", within="outputs").send("Filter", **{"outputs.filter": "ODD"})
    assert "ODD" not in str(odd.url)
    assert ids(odd.follow("Next"), "outputs") == [f"part-{n}" for n in (9, 7, 5, 3, 1)]
    assert [row["object_id"] for row in downloaded(odd, "outputs")][::29] == ["part-59", "part-1"]
    assert visitor.find("part-7").follow("letter").url.params["id"] == "letter"


def test_a_person_is_offered_near_matches_and_linked_and_unlinked(visitor, admin):
    admin.admit(object_id="bill", subject_ids=["customer-1042"], **LABELS)
    admin.admit(object_id="chat", subject_ids=["CUSTOMER 1042"], **LABELS)
    found = visitor.find("Customer_1042")
    assert {row[1] for row in found.rows("people")} == {"looks like it"}
    person = found.follow("customer-1042").follow("Link them, if they are one person…").send()
    assert (ids(person, "ids"), ids(person)) == (
        ["customer-1042", "CUSTOMER 1042"],
        ["chat", "bill"],
    )
    assert ids(person.follow("Unlink…").send()) == ["bill"]
    assert admin.query("links").rows == []


def test_a_verifier_empties_the_quarantine_from_its_list(visitor, admin, client_for):
    admin.admit(object_id="register", integrity="VERIFIED", **OPEN)
    admin.admit(object_id="claim", **OPEN)
    for sink in ("case-memory", "semantic-memory"):
        admin.decide("claim", sink, "complaint-investigation")
    assert "In quarantine 1 " in visitor.open().text
    with Visitor(client_for("dana", "verifier")) as dana:
        form = dana.open("/quarantine").follow("Verify…")
        queue = form.send(authority_id="register", method="lookup", result="confirmed")
    assert ("Nothing is waiting" in queue.text, admin.query("quarantine").rows) == (True, [])


def test_objects_are_declassified_renewed_relabelled_superseded_and_revoked(visitor, admin):
    page, expiry = visitor.find("letter"), admin.get("letter").expires_at
    page.follow("Declassify…").send(method="aggregate", test_result="passed", envelope_id="count")
    assert admin.get("count").sensitivity == "INTERNAL"
    page.follow("Keep longer…").send(basis="contract", retention_days="30")
    assert admin.get("letter").expires_at > expiry
    tighter = {"labels.sensitivity": "RESTRICTED", "labels.purposes": "support"}
    page.follow("Tighten…").send(**tighter).send(understood="on")
    visitor.open("/supersede").send(object_ids="letter").send(understood="on")
    letter = admin.get("letter")
    assert (letter.sensitivity, letter.purposes, letter.stale) == ("RESTRICTED", ["support"], True)
    sweep = page.follow("Revoke…").send().send(understood="on")
    assert ("Objectsletter" in sweep.text, admin.get("letter").status) == (True, "REVOKED")


def test_prov_goes_out_and_comes_in_after_a_dry_run(visitor, admin, client_for, tenant):
    admin.admit(object_id="rates", **OPEN)
    file = visitor.open("/export", object_ids="rates").send(format="turtle").reply.content
    partner = client_for("pat", "privacy", tenant=f"{tenant}-2")
    with Visitor(partner) as other:
        plan = other.open("/import").send(file=("theirs.ttl", file))
        assert ids(other.open("/search")) == []
        assert len(ids(plan.send())) == 1


def test_a_policy_is_tried_and_a_token_is_made_and_revoked(visitor, admin, tenant):
    admin.decide("letter", "model", "support", ANN)
    compared = visitor.open("/policy/compare").send(file=("policy.toml", b"# No sinks."))
    assert compared.rows("changes")[0][:5:2] == ["model", "ALLOW", "DENY"]
    made = visitor.open("/token/create").send(name=tenant, roles=["analyst", "linker"])
    (token,) = (each for each in admin.tokens() if each.name == tenant)
    assert (token.roles, bool(made.tree.find_class("secret"))) == (["analyst", "linker"], True)
    visitor.open("/token/revoke", id=token.token_id).send()
    assert next(each for each in admin.tokens() if each.name == tenant).revoked_at


def test_a_hold_shows_on_whatever_it_covers_and_nothing_else(visitor, admin):
    ann, bob, cy = (admin.admit(subject_ids=id_, **LABELS) for id_ in (ANN, "bob", "cy"))
    joint = admin.derive([ann, bob], "merge")
    admin.hold(subject_ids="bob", ground="a dispute", owner="legal", review_on=TODAY)
    people = [visitor.open("/person", subject_ids=each.subject_ids[0]) for each in (ann, cy)]
    objects = [visitor.open("/object", id=each.object_id) for each in (joint, ann)]
    assert ["a dispute" in page.text for page in people + objects] == [True, False, True, False]


def test_a_saved_query_names_people_unless_asked_not_to(visitor, admin):
    admin.hold(subject_ids=ANN, ground="a dispute", owner="legal", review_on=TODAY)
    form = visitor.open("/query", name="holds")
    assert downloaded(form.send(), "holds")[0]["subject_ids"] == ANN
    file = form.send(pseudonyms="on").follow("Download CSV").reply
    assert file.content.decode("utf-8-sig") == admin.query("holds").to_csv()


@pytest.mark.parametrize(
    ("query", "parameters", "shown"),
    [
        ("MATCH (e:Envelop) RETURN count(e)", "", "Did you mean Envelope"),
        ("RETURN 2027 AS year", "", "year 2027"),
        ("MATCH (e:Envelope {tenant: $tenant, object_id: $id}) RETURN e.kind", "id=1042", "source"),
    ],
)
def test_cypher_warns_and_keeps_values_as_they_are(visitor, admin, query, parameters, shown):
    admin.admit(object_id="1042", **OPEN)
    page = visitor.open("/cypher").send(query=query, parameters=parameters)
    assert shown in page.text.partition("Labels and their properties")[0]


def test_an_analyst_who_may_not_query_other_tenants_is_told_before_typing(visitor, client_for):
    with Visitor(client_for("ana", "analyst", tenant="another")) as analyst:
        page = analyst.open("/cypher")
    assert (page.status, "Ask an administrator" in page.text) == (403, True)


def test_a_recipe_fills_the_editor_and_runs_only_when_sent(visitor, admin):
    recipe = visitor.open("/cypher").follow("Where does a person's data enter?")
    assert (recipe.rows("cypher"), "sensitivity" in recipe.text) == ([], True)
    answer = recipe.send(subjects=recipe.entries["subjects"] + ANN)
    assert "letter" in answer.rows("cypher")[0]
    assert visitor.open("/cypher", query="RETURN 1").rows("cypher") == []
