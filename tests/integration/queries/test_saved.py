"""Each saved query gives exactly the rows that the scenario calls for."""

from datetime import UTC, datetime, timedelta

import pytest

from provstore.errors import Forbidden, InvalidRequest, NotFound
from provstore.server.service.queries.query_library import built_in
from tests.integration.queries.scenario import ANN, BOB, PURPOSE, TODAY


class SomeTime:
    def __eq__(self, text):
        return isinstance(text, str) and datetime.fromisoformat(text).tzinfo == UTC

    def __repr__(self):
        return "TIME"


TIME = SomeTime()


def day(offset):
    return (TODAY + timedelta(offset)).isoformat()


@pytest.fixture
def rows(scenario):
    def run(name, **parameters):
        result = scenario.privacy.query(name, **parameters)
        assert not result.truncated
        return result.rows

    return run


def test_holdings(rows):
    ours = ["summarise", "app", "ACTIVE", "PERSONAL", [PURPOSE]]
    assert rows("holdings", subject_ids=" Ann@Example.TEST ") == [
        ["ann-letter", "source", None, "mailroom", *ours[2:], [], TIME, TIME, False],
        ["ann-summary", "derived", *ours, ["index"], TIME, TIME, False],
        ["joint-report", "derived", *ours, [], TIME, TIME, True],
    ]


def test_several_ids_give_each_object_once(rows):
    found = [row[0] for row in rows("holdings", subject_ids=[ANN, BOB])]
    assert found == ["ann-letter", "bob-letter", "ann-summary", "joint-report"]


def test_the_access_report_agrees_with_holdings(rows, scenario):
    items = scenario.privacy.access_report(ANN).items
    listed = [(row[0], row[-1]) for row in rows("holdings", subject_ids=ANN)]
    assert [(item.object_id, item.held) for item in items] == listed


def test_recipients(rows):
    assert rows("recipients", subject_ids=ANN) == [
        ["index", None, None, PURPOSE, 1, 1, TIME, TIME],
        ["model", "Example Models", "EU", PURPOSE, 2, 2, TIME, TIME],
    ]


def test_recipients_are_known_after_an_erasure(rows):
    assert [row[0] for row in rows("recipients", subject_ids="dora")] == ["index", "model"]


def test_erasure_impact(rows, scenario):
    assert rows("erasure-impact", subject_ids=ANN) == [
        ["ann-letter", "erased", 0, [scenario.eve], False],
        ["ann-summary", "erased", 1, [], False],
        ["statistics", "retained as anonymous", 0, [], False],
        ["joint-report", "retained under a hold", 0, [scenario.bob], False],
    ]


def test_erasure_impact_agrees_with_a_dry_run(rows, scenario):
    impact = scenario.privacy.erase(ANN, dry_run=True).impact
    forecast = [row for row in rows("erasure-impact", subject_ids=ANN) if "anonym" not in row[1]]
    assert {row[0] for row in forecast} == set(impact.object_ids)
    assert [row[0] for row in forecast if "hold" in row[1]] == impact.held_ids
    assert {id_ for row in forecast for id_ in row[3]} == set(impact.other_subject_ids)


def test_requests_due(rows):
    overdue = ["erase-carl", "DSR-c", "erase", "GDPR", day(-10), -10, ["1 failed in index"], 0]
    held = ["erase-hugo", "DSR-h", "erase", "GDPR", day(20), 20, ["1 held in vault"], 1]
    overdue, held = [*overdue, ["model"], "erasure"], [*held, [], "erasure"]
    assert rows("requests-due") == [overdue, held]
    assert rows("requests-due", within_days=19) == [overdue]
    assert rows("requests-due", within_days=0) == [overdue]


def test_requests_answered(rows):
    terms = ["erasure", "GDPR"]
    assert rows("requests-answered") == [
        ["DSR-c", *terms, "open", day(0), day(-10), day(-10), None, None, False, False, []],
        ["DSR-d", *terms, "answered", day(0), day(-5), day(-5), TIME, 0, False, False, []],
    ]
    assert rows("requests-answered", until=day(-1)) == rows("requests-answered", since=day(1)) == []


def test_unverified_copies(rows, scenario):
    assert rows("unverified-copies") == [
        [[scenario.carl], "erase-carl", "DSR-c", "index", "failed", 1, "the store is read-only"],
        [[scenario.carl], "erase-carl", "DSR-c", "vault", "attested", 1, None],
        [[scenario.hugo], "erase-hugo", "DSR-h", "vault", "held", 1, None],
    ]


def test_to_notify(rows):
    assert rows("to-notify") == [
        ["model", "Example Models", "EU", "erase-carl", "erase", "DSR-c", day(-10), TIME]
    ]


def test_expired(rows):
    assert rows("expired") == [
        ["old-scan", "vault", "held", TIME, True],
        ["old-scan", None, None, TIME, True],
    ]


def test_holds(rows, scenario):
    terms = ["Art. 17(3)(e)", "legal", TIME]
    assert rows("holds") == [
        ["hold", "dispute", *terms, day(-1), True, [scenario.hugo], []],
        ["hold", "evidence", *terms, day(0), False, [], ["joint-report"]],
        ["hold", "audit", *terms, day(30), False, [], ["old-scan"]],
        ["restriction", "contested", "Art. 18", "app", TIME, None, False, [], ["draft"]],
    ]


def test_relies_on_revoked(rows, scenario):
    assert rows("relies-on-revoked") == [
        ["comparison", "ACTIVE", "corrected", "fix", []],
        ["old-quote", "REVOKED", "corrected", "fix", ["vault"]],
        ["address-claim", "ACTIVE", "refuted", "no", []],
        ["address-note", "ACTIVE", "refuted", "no", []],
        ["old-answer", "ACTIVE", "superseded", scenario.supersession, []],
    ]


def test_quarantine(scenario):
    waiting = scenario.privacy.query("quarantine").records
    assert [(row["object_id"], row["sink"]) for row in waiting] == [("ann-summary", "case-memory")]


def test_denials(rows, scenario):
    assert rows("denials") == [
        ["judge", "subject-out-of-scope", 2, 1, TIME],
        ["model", "unknown", 1, 0, TIME],
        ["semantic-memory", "too-sensitive", 1, 0, TIME],
    ]
    assert rows("denials", until=scenario.midway) == rows("denials", since=scenario.later) == []


def test_denied_today(rows):
    def denied(object_id, sink, reason="not-active"):
        return [object_id, sink, PURPOSE, "DENY", reason, 1, TIME]

    assert rows("denied-today") == [
        denied("carl-letter", "index"),
        denied("dora-letter", "index"),
        denied("carl-letter", "model"),
        denied("dora-letter", "model"),
        denied("carl-letter", "vault"),
        denied("hugo-letter", "vault"),
        denied("old-quote", "vault"),
        denied("old-scan", "vault", "expired"),
    ]


def test_denied_today_judges_by_a_changed_policy(rows, start_server):
    only_a_stricter_model = """[sinks.model]
        purposes = ["*"]
        maximum_sensitivity = "INTERNAL"
        minimum_integrity = "UNTRUSTED"
        payload = "full"
    """
    version = start_server(only_a_stricter_model, upkeep_seconds=3600).policy().version
    found = {(r[0], r[1]): r[4:6] for r in rows("denied-today", policy_version=version)}
    assert found["ann-summary", "model"] == ["too-sensitive", 2]
    assert found["ann-summary", "index"] == ["sink-removed", 1]


def test_approvals(rows, scenario):
    policy = f"policy {scenario.app.policy().version}"
    checked, released = [TIME, "verification", "dana"], [TIME, "declassification", "dana"]
    assert rows("approvals") == [
        [*checked, "address-claim", "lookup", "register", "refuted", None, None],
        [*checked, "delay-claim", "lookup", "register", "confirmed", "delay-fact", "ACTIVE"],
        [
            *released,
            "joint-report",
            "aggregate",
            policy,
            "k-anonymity passed",
            "statistics",
            "ACTIVE",
        ],
    ]
    assert rows("approvals", since=scenario.midway) == []


def test_exposure(rows, scenario):
    leak = {"since": scenario.midway, "until": scenario.later}

    def exposed(*object_ids):
        details = ["ACTIVE", "PERSONAL", len(object_ids), list(object_ids)]
        return sorted([[scenario.ann, *details], [scenario.eve, *details]])

    assert rows("exposure", sink="model", **leak) == exposed("ann-letter", "ann-summary")
    # The index was given nothing then, but still kept an earlier copy.
    assert rows("exposure", sink="index", **leak) == exposed("ann-summary")
    # The judge had the anonymous statistics, and Bob's letter in spite of a denial.
    assert [row[0] for row in rows("exposure", sink="judge", **leak)] == [scenario.bob]
    assert rows("exposure", sink="trace", **leak) == []


def test_a_date_alone_includes_that_whole_day_and_names_can_be_revealed(rows, scenario):
    today = f"{scenario.midway:%d %B %Y}"
    found = rows("exposure", sink="model", since=today, until=today, reveal=True)
    names = {row[0] for row in found}
    assert names > {ANN, "eve", "anna@example.test", "carl"}
    (erased,) = names - {ANN, "eve", "anna@example.test", "carl"}
    assert erased.startswith("subj_")


def test_canary(rows):
    summary = ["ann-summary", "summarise"]
    assert rows("canary", canary_id="canary-1") == [
        ["ann-letter", None, "model", "ALLOW", True, 1, TIME],
        [*summary, "case-memory", "QUARANTINE", False, 1, TIME],
        [*summary, "index", "ALLOW", True, 1, TIME],
        [*summary, "model", "ALLOW", True, 2, TIME],
        [*summary, "semantic-memory", "DENY", False, 1, TIME],
        [*summary, "trace", "ALLOW_METADATA", False, 1, TIME],
        ["joint-report", "summarise", None, None, None, 0, None],
        ["statistics", "aggregate", "judge", "ALLOW", True, 1, TIME],
    ]


def test_blind_spots(rows):
    unreachable = ["case-memory", "judge", "model", "semantic-memory"]
    assert rows("blind-spots") == [
        *([sink, "no connector", 0, None] for sink in unreachable),
        ["vault", "write never confirmed", 1, TIME],
    ]


def test_open_copies(rows):
    assert rows("open-copies") == [
        ["index", "failed", 1, "the store is read-only"],
        ["vault", "held", 2, None],
        ["vault", "pending", 1, None],
    ]


@pytest.mark.parametrize("name", built_in())
def test_the_file_runs_as_it_is_and_passes_the_guard(name, scenario, cypher):
    query = built_in()[name]
    values = {
        "subjects": [scenario.ann],
        "time": scenario.midway.isoformat(),
        "end": scenario.later.isoformat(),
        "sink": "model",
        "text": "canary-1",
        "policy": scenario.app.policy().version,
    }
    needed = [p for p in query.parameters if not p.optional or p.kind == "policy"]
    given = {p.name: None for p in query.parameters} | {p.name: values[p.kind] for p in needed}
    saved = scenario.privacy.query(name, **given)
    direct = cypher(query.text, tenant=scenario.tenant, **given)
    assert len(direct) == len(saved.rows)
    # The scenario has none of these. The tests of each feature ask its query.
    assert direct or name in ("diagnostic-windows", "links", "renewals", "withdrawals")
    guarded = scenario.app.cypher(query.text, given)
    assert guarded.columns == saved.columns
    # The guarded query is itself logged before it runs.
    assert len(guarded.rows) == len(direct) + (name == "query-log")


def test_a_limit_says_when_it_cut(scenario):
    def cut(limit):
        result = scenario.privacy.query("holdings", subject_ids=ANN, limit=limit)
        return len(result.rows), result.truncated

    assert [cut(2), cut(3)] == [(2, True), (3, False)]


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("holdings", {}, "subject_ids: This parameter is required"),
        ("holdings", {"subject_ids": []}, "subject's id"),
        ("holdings", {"subject_ids": " "}, "subject's id"),
        ("holdings", {"subject_ids": "a", "tenant": "default"}, "no parameter `tenant`"),
        ("denials", {"since": "01/02/2027"}, "such as 2027-01-31"),
        ("denials", {"since": "2027-02-01", "until": "2027-01-01"}, "earlier than"),
        ("requests-due", {"within_days": "soon"}, "whole number"),
        ("exposure", {"sink": "modle", "since": day(0), "until": day(0)}, "never had such a sink"),
        ("denied-today", {"policy_version": "0"}, "never had such a policy"),
    ],
)
def test_a_bad_parameter_is_named(admin, name, parameters, cause):
    with pytest.raises(InvalidRequest, match=cause):
        admin.query(name, **parameters)


def test_an_unknown_name_is_not_a_path(admin):
    with pytest.raises(NotFound):
        admin.query("../access/list_tokens")


def test_saved_queries_need_the_privacy_role(client_for):
    writer = client_for("app", "writer")
    with pytest.raises(Forbidden):
        writer.query("holds")
    with pytest.raises(Forbidden):
        writer.queries()
