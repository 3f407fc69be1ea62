"""The quarantine list, the channels report, and a changed policy against the past."""

import pytest

from provstore.server.graph.statements import expanded


@pytest.fixture
def verifier(client_for):
    return client_for("case-officer", "verifier")


@pytest.fixture
def waiting(admin):
    def waiting(**parameters):
        records = admin.query("quarantine", **parameters).records
        return {record["object_id"]: record["why"] for record in records}

    return waiting


def test_the_upgrade_queues_what_format_1_had_quarantined(app, admin, letter, case, cypher, tenant):
    for _ in range(2):
        app.decide(letter, "case-memory", *case.scope)
    (queued,) = admin.query("quarantine").records
    cypher("MATCH (entry:Quarantine {tenant: $tenant}) DETACH DELETE entry", tenant=tenant)
    assert admin.query("quarantine").records == []
    (step,) = (s for s in expanded("schema/002_proof").split(";\n") if "QUARANTINED" in s)
    for _ in range(2):
        cypher(step)
    assert admin.query("quarantine").records == [queued]
    assert len(cypher("MATCH (entry:Quarantine {tenant: $tenant}) RETURN 1", tenant=tenant)) == 1


def test_of_two_candidates_the_confirmed_is_allowed_and_the_refuted_stays_out(
    app, admit, verifier, waiting, letter, cli, case
):
    delay, address = app.derive_many(letter, "extract", ["alleges-a-delay", "address-approved"])

    def decided(*candidates):
        return [d.decision for d in app.decide(candidates, "case-memory", *case.scope).decisions]

    assert decided(delay, address) == ["QUARANTINE", "QUARANTINE"]
    why = "it is UNTRUSTED, and the sink needs ASSERTED"
    assert waiting() == {"alleges-a-delay": why, "address-approved": why}

    intake, register = admit(integrity="VERIFIED"), admit(public=True)
    checked = verifier.verify(delay, intake, "intake", "confirmed", integrity="ASSERTED")
    assert list(waiting()) == ["address-approved"]
    verifier.verify(address, register, "signed-register", "refuted")
    assert decided(checked.envelope, address) == ["ALLOW", "QUARANTINE"]
    assert waiting() == {}
    assert waiting(state="refuted") == {"address-approved": "it was refuted"}
    assert "it was refuted" in cli("quarantine", "--refuted", "--sink", "case-memory").stdout
    assert "such a sink" in cli("quarantine", "--sink", "case-memroy").stderr


def test_a_candidate_waits_until_its_confirmation_suffices_and_again_if_that_falls(
    app, admin, admit, verifier, waiting, case
):
    rumour, terms = admit(public=True, integrity="UNTRUSTED"), admit(public=True)
    app.decide(rumour, "semantic-memory", case.purpose)
    verifier.verify(rumour, terms, "lookup", "confirmed", integrity="ASSERTED")
    assert list(waiting()) == [rumour.object_id]
    verifier.verify(rumour, terms, "lookup", "confirmed")
    assert waiting() == {}
    admin.sweep("revoke", object_ids=terms)
    assert list(waiting()) == [rumour.object_id]
    admin.erase(object_ids=rumour)
    assert waiting(state="all") == {}


def test_channels_joins_the_policy_with_what_moved(app, admin, admit, letter, cli, case):
    both = admit(subject_ids=[case.customer, "partner"], integrity="ASSERTED")
    objects = [letter, both, admit(sensitivity="RESTRICTED")]
    locators = {letter.object_id: "a", both.object_id: "b"}
    app.decide(objects, "registry", case.purpose, [case.customer, "partner"], locators=locators)
    app.decide(letter, "semantic-memory", *case.scope, observe_only=True)
    channels = {record["sink"]: record for record in admin.query("channels").records}
    assert channels.keys() == app.policy().policy.sinks.keys()
    expected = {
        **{"flags": [], "operator": "Records Ltd", "region": "EU", "retention_days": 30},
        **{"released": 2, "denied": 1, "subjects": 2, "recall": "a person attests"},
        **{"purposes_seen": [case.purpose], "senders": ["complaints-app"], "view": "full"},
    }
    assert {name: channels["registry"][name] for name in expected} == expected
    assert set(channels["registry"]["integrity_seen"]) == {"UNTRUSTED", "ASSERTED"}
    assert channels["narrow"]["view"] == "redacted, fields: complaint outcome"
    assert channels["model"]["flags"] == ["no operator", "no retention", "no connector"]
    assert "observe-only" in channels["semantic-memory"]["flags"][-1]
    assert not any(
        record["released"] for record in admin.query("channels", since="2999-01-01").records
    )
    assert "Records Ltd" in cli("channels").stdout


@pytest.fixture
def check(cli, policy_text, tmp_path):
    def check(old="", new="", *options):
        assert old in policy_text
        (tmp_path / "policy.toml").write_text(policy_text.replace(old, new, 1))
        return cli("policy", "check", tmp_path / "policy.toml", *options)

    return check


def changes(result):
    names = ("sink", "was", "would_be", "would_be_detail", "decisions")
    return [tuple(change[name] for name in names) for change in result.json()["changes"]]


def test_a_changed_policy_is_replayed_against_the_past(app, admin, admit, letter, check, case):
    objects = [letter, admit(), admit(subject_ids=["someone-else"])]
    for sink in ("model", "judge", "case-memory", "registry"):
        app.decide(objects, sink, *case.scope)
    # What has happened to the objects since is not the policy's doing.
    admin.erase([case.customer, "someone-else"])
    assert changes(check("", "", "--json")) == []
    tighter = ('maximum_sensitivity = "PERSONAL"', 'maximum_sensitivity = "INTERNAL"')
    assert changes(check(*tighter, "--json")) == [("model", "ALLOW", "DENY", "too-sensitive", 2)]
    assert changes(check(*tighter, "--json", "--since", "2999-01-01")) == []
    assert changes(check('= "ASSERTED"', '= "UNTRUSTED"', "--json")) == [
        ("case-memory", "QUARANTINE", "ALLOW", "full", 2)
    ]
    assert changes(check('payload = "redacted"', 'payload = "full"', "--json")) == [
        ("judge", "ALLOW", "ALLOW", "full", 2)
    ]
    assert changes(check("sinks.registry", "sinks.renamed", "--json")) == [
        ("registry", "ALLOW", "DENY", "sink-removed", 2)
    ]
    printed = check(*tighter).stdout
    assert "sinks.model.maximum_sensitivity  PERSONAL  INTERNAL" in printed
    assert "would differ: 2" in printed
