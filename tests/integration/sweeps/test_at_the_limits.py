"""The largest requests that the limits allow fit in the memory that Neo4j gives a transaction.

Neo4j counts a list once for each buffered row that can see it, so a careless statement needs
memory by the square of its input.
"""

from provstore.model import limits
from tests.integration.installation import about


def test_a_step_may_have_as_many_parents_as_the_limit_says_each_about_someone_else(app, long_run):
    count = limits.PARENTS if long_run else 2_000
    letters = app.client.record(
        about(f"person-{n}") | {"canary_ids": [f"c{n}"]} for n in range(count)
    )
    total = app.client.derive(letters, "count")
    assert (total.many_subjects, len(total.canary_ids)) == (True, count)
    assert len(app.client.explain(total).edges) == count
    plan = app.client.erase("person-7", dry_run=True)
    assert plan.impact.rebuild_ids == [total.object_id]


def test_a_large_hold_does_not_stop_other_erasures(app, long_run):
    held, count = app.source("held"), limits.BATCH_ROWS if long_run else 600
    for _ in range(5 if long_run else 1):
        app.children(held, count)
    hold = app.hold(subject_ids="held")
    kept, *chunks = app.children(app.source("ann"), count + 1)
    app.keep("index", kept, *chunks)
    app.hold(object_ids=kept)
    (planned,) = app.client.erase("ann", dry_run=True).sinks
    assert (planned.pending, planned.held) == (count, 1)
    items = app.client.access_report("ann").items
    assert [item.object_id for item in items if item.held] == [kept.object_id]
    sweep = app.client.erase("ann")
    assert (app.stall(sweep, "index").verified_absent, len(app.readable())) == (count, 1)
    assert len(app.client.erase("held", dry_run=True).impact.held_ids) > count
    app.client.release(hold)
