"""Rows that differ only in their id are written as one group, and behave as if they were not."""

import pytest

from provstore import errors
from tests.integration.envelopes.sources import LETTER, step

IDS = [f"chunk-{number}" for number in range(150)]


def chunks(ids=IDS, **more):
    return [step(id_, "letter") | more for id_ in ids]


@pytest.mark.parametrize(("more", "steps"), [({}, 150), ({"activity_id": "split"}, 1)])
def test_each_gets_its_own_envelope_and_edges(app, letter, cypher, tenant, more, steps):
    recorded = app.record(chunks(sensitivity="PUBLIC", **more))
    assert [one.object_id for one in recorded] == IDS
    for one in (recorded[0], recorded[1], recorded[-1]):
        assert one.model_dump() == app.get(one).model_dump() | {
            "clamped": ["sensitivity"],
            "conflicts": {},
        }
    (found,) = cypher(
        """MATCH (letter:Envelope {tenant: $tenant, object_id: 'letter'}),
          (letter)<-[:WAS_DERIVED_FROM]-(chunk),
          (:Agent)<-[:WAS_ATTRIBUTED_TO]-(chunk)-[:WAS_GENERATED_BY]->(step)-[:USED]->(letter)
        RETURN count(*) AS chunks, count(DISTINCT step) AS steps""",
        tenant=tenant,
    )
    assert found == {"chunks": 150, "steps": steps}


def test_a_step_that_spans_batches_has_its_agent_once(app, letter, cypher, tenant):
    for id_, activity_id in (("a", "first"), ("b", "second"), ("c", "first")):
        app.record(chunks([id_], activity_id=activity_id))
    associations = """MATCH (step:Activity {tenant: $tenant})-[:WAS_ASSOCIATED_WITH]->()
        WHERE step.activity_id IS NOT NULL RETURN step.activity_id AS id ORDER BY id"""
    assert cypher(associations, tenant=tenant) == [{"id": "first"}, {"id": "second"}]


def test_a_batch_that_is_partly_there_is_completed(app, letter, stored_ids):
    (first,) = app.record(chunks(["b"]))
    again = app.record(chunks(["a", "b", "c", "a"]))
    assert [one.object_id for one in again] == ["a", "b", "c", "a"]
    assert again[1] == first
    assert again[0].created_at == again[2].created_at > first.created_at
    assert stored_ids() == {"letter", "a", "b", "c"}


def test_one_mistake_is_named_and_none_of_the_group_is_written(app, stored_ids):
    app.admit(**LETTER | {"object_id": "letter", "subject_ids": ["ann-1042"]})
    app.derive("letter", "something-else", object_id="taken")
    for mistaken, kind in (("taken", errors.Conflict), ("ann-1042", errors.InvalidRequest)):
        with pytest.raises(kind) as raised:
            app.record(chunks(["a", mistaken, "c"]))
        assert (raised.value.row, raised.value.field) == (1, "object_id")
    assert stored_ids() == {"letter", "taken"}


def test_under_a_blocked_parent_only_the_new_ones_are_skipped(app, admin, letter):
    app.record(chunks(["b"]))
    admin.sweep("revoke", object_ids=["letter"])
    recorded = app.record(chunks(["a", "b", "c"]), skip_blocked=True)
    assert [(one.object_id, one.status) for one in recorded] == [("b", "REVOKED")]
    assert [(one.row, one.object_id) for one in recorded.skipped] == [(0, "a"), (2, "c")]
