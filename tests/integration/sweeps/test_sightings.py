"""Absence needs a reason. Each test reads the store itself."""

import time

import httpx
import pytest

from provstore.errors import Conflict, InvalidRequest
from provstore.model.tasks import TaskReport
from tests.integration.installation import eventually
from tests.integration.sweeps import stores
from tests.integration.sweeps.application import PATIENT, Device, Estate


@pytest.fixture(scope="module")
def estate(tmp_path_factory):
    folder = tmp_path_factory.mktemp
    made = Estate(
        **{role: stores.Folder(folder(role)) for role in ("archive", "brief", "records", "log")},
        index=stores.Sqlite(folder("index")),
        device={"kind": "worker"},
        fleeting={"kind": "worker"},
    )
    made.settings = {
        "brief": "retention_days = 0.00001\n",
        "records": 'on_expiry = "report"\n',
        "log": "appends = true\n",
        "fleeting": "lifetime_seconds = 0.001\n",
    }
    return made


@pytest.fixture(scope="module")
def server(estate, start_module_server):
    return start_module_server(estate.policy, **PATIENT, record_days=0)


def confirmed_but_not_written(app, role, envelope):
    copies = app.register(role, envelope)
    app.client.confirm_copies(copies)
    return copies


def test_a_copy_that_no_store_has_shown_keeps_the_sweep_open_until_attested(app, admin, cli):
    confirmed_but_not_written(app, "index", letter := app.source("ann"))
    app.keep("index", letter)
    [planned] = admin.erase("ann", dry_run=True).sinks
    assert (planned.pending, planned.unaccounted) == (1, 1)
    erased = cli("erase", "ann", "--yes")
    assert (erased.exit_code, "has never shown it" in erased.stdout) == (1, True)
    [sweep] = admin.sweeps(unfinished=True).sweeps
    assert app.reasons(sweep.sweep_id) == ["unaccounted", "verified_absent"]
    assert "not complete" in admin.receipt(sweep.sweep_id).receipt.statement
    for name, column in [("unverified-copies", "state"), ("open-copies", "state")]:
        assert [row[column] for row in admin.query(name).records] == ["unaccounted"]
    assert "1 unaccounted" in admin.query("requests-due").records[0]["open_copies"][0]
    assert admin.attest(sweep.sweep_id, planned.sink, "It was rolled back.").state == "complete"


def test_a_missing_copy_raises_an_alarm_long_before_any_erasure(app, admin, cli):
    sink = app.estate.sink("archive")
    app.keep("archive", app.source("bob"))
    copies = confirmed_but_not_written(app, "archive", app.source("ann@example.test"))
    [spot] = eventually(
        lambda: [x for x in admin.query("blind-spots").records if x["sink"] == sink]
    )
    assert (spot["blind_spot"], spot["copies"]) == ("copies missing", 1)
    assert f'provstore_missing_copies{{sink="{sink}"}}' in httpx.get(f"{admin.url}/metrics").text
    doctor, check = cli("doctor"), cli("connectors", "check")
    assert (doctor.exit_code, f"{sink} has 1 copies missing" in doctor.stdout) == (1, True)
    assert (check.exit_code, "It shows 1 of the 2 newest copies." in check.stdout) == (1, True)
    with httpx.Client(follow_redirects=True) as browser:
        browser.get(admin.sign_in_link())
        assert f"/unaccounted?sink={sink}" in browser.get(f"{admin.url}/console").text
    listed = cli("connectors", "unaccounted", sink, "--json").json()["copies"]
    assert {copy["copy_id"]: copy["locator"] for copy in listed} == copies
    with pytest.raises(InvalidRequest, match="subject's id"):
        admin.attest_unaccounted(sink, "ann@example.test never wrote.")
    assert cli("connectors", "attest", sink, "--statement", "Never sent.").exit_code == 0
    assert cli("connectors", "check").exit_code == 0


def test_a_copy_that_turns_up_ends_its_alarm(app, admin):
    sink = app.estate.sink("archive")
    copies = confirmed_but_not_written(app, "archive", app.source("ann"))
    eventually(lambda: admin.unaccounted(sink))
    app.write("archive", *copies.values())
    eventually(lambda: not admin.unaccounted(sink))


def test_an_application_that_deletes_its_own_rows_sees_its_sweeps_complete(app, admin):
    [own] = app.keep("index", app.source("ann"))
    bystanders = app.keep("index", app.source("bob"))
    app.await_sightings("index")
    app.estate.places["index"].remove(own)
    assert app.reasons(app.finish(admin.erase("ann"))) == ["gone-since-seen"]
    assert app.readable() == bystanders


def test_an_older_copy_is_no_control_but_the_next_write_is(app, admin):
    app.keep("index", app.source("bob"))
    [own] = app.keep("index", app.source("ann"))
    app.await_sightings("index")
    app.estate.places["index"].remove(own)
    sweep = admin.erase("ann")
    assert "stale clone" in app.stall(sweep, "index").last_error
    app.keep("index", app.source("cy"))
    assert app.reasons(app.finish(sweep)) == ["gone-since-seen"]


def test_a_key_that_was_overwritten_is_no_control_for_what_came_after_its_first_write(app, admin):
    sink, device = app.estate.sink("device"), Device()
    device.keys |= app.keep("device", app.source("bob"), locator="profile")
    clone = Device(*device.keys)
    device.keys |= app.keep("device", app.source("ann"))
    app.keep("device", app.source("bob"), locator="profile")
    admin.work(sink, device)
    admin.erase("ann")
    assert admin.work(sink, clone) == {"unaccounted": 1}


def test_a_reported_deletion_is_a_reason_even_after_the_sweep_has_stalled(app, admin):
    copies = confirmed_but_not_written(app, "index", app.source("ann"))
    sweep = admin.erase("ann")
    assert app.stall(sweep, "index").unaccounted == 1
    admin.report_deleted(copies)
    assert app.reasons(app.finish(sweep)) == ["deleted"]


def test_a_caches_entries_lapse_once_the_cache_has_shown_any(app, admin):
    sink, cache = app.estate.sink("fleeting"), Device()
    app.keep("fleeting", app.source("ann"))
    sweep = admin.erase("ann")
    assert admin.work(sink, cache) == {"unaccounted": 1}
    cache.keys |= app.keep("fleeting", app.source("bob"))
    admin.recheck(sweep)
    assert admin.work(sink, cache) == {"never_found": 1}
    assert app.reasons(app.finish(sweep)) == ["lapsed"]


def test_a_worker_that_seldom_runs_looks_and_deletes_in_one_go(app, admin):
    sink = app.estate.sink("device")
    [deleted_itself] = app.keep("device", app.source("ann"))
    admin.work(sink, device := Device(deleted_itself))
    device.keys = app.keep("device", app.source("bob")) | app.keep("device", app.source("cy"))
    sweep = admin.erase(["ann", "cy"])
    admin.work(sink, device)
    assert app.reasons(app.finish(sweep)) == ["gone-since-seen", "verified_absent"]
    assert len(device.keys) == 1


def test_an_older_worker_is_never_handed_a_copy_that_is_only_to_be_looked_for(app, admin):
    sink = app.estate.sink("device")
    admin.work(sink, Device())
    app.keep("device", app.source("bob"))
    assert admin.claim_tasks(sink).tasks == []
    app.keep("device", app.source("ann"))
    sweep, lease = admin.erase("ann"), admin.claim_tasks(sink)
    assert (len(lease.tasks), lease.controls) == (1, [])
    admin.report_tasks(lease, [TaskReport(copy_id=lease.tasks[0].copy_id, outcome="never_found")])
    assert app.reasons(sweep) == ["unaccounted"]


def test_a_cleared_copy_stays_cleared_while_its_store_is_away(app, admin):
    sink = app.estate.sink("device")
    device = Device(*app.keep("device", app.source("ann")))
    sweep = admin.erase("ann")
    admin.work(sink, device)
    for present, outcome in [(None, "failed"), (Device().present, "never_found")]:
        admin.recheck(sweep)
        device.present = present
        assert admin.work(sink, device) == {outcome: 1}
        assert app.reasons(sweep) == ["verified_absent"]
    assert app.finish(sweep).reopened == 0


def test_an_unaccounted_copy_keeps_no_expiry_open_and_erasure_still_finds_it(app, admin):
    sink, letter = app.estate.sink("brief"), app.source("ann", retention_days=0.00003)
    copies = confirmed_but_not_written(app, "brief", letter)
    eventually(lambda: "unaccounted" in [copy.state for copy in admin.unaccounted(sink)])
    eventually(lambda: app.statuses(letter) == ["ERASED"])
    eventually(lambda: not admin.sweeps(unfinished=True).sweeps)
    for expiry in admin.sweeps().sweeps:
        assert admin.receipt(expiry.sweep_id).receipt.state == "complete"
    time.sleep(1)  # upkeep would by now have cut the tombstone from its subject
    app.write("brief", *copies.values())
    assert app.finish(admin.erase("ann")).sinks[0].verified_absent == 1
    assert app.readable() == set()
    assert [each for each in admin.audit().breaches if each.rule == "sweep-edited"] == []


def test_a_system_of_record_reports_expiry_and_erasure_still_takes_the_copy(app, admin):
    kept = app.keep("records", letter := app.source("ann", retention_days=0.00003))
    eventually(lambda: [row["state"] for row in admin.query("expired").records] == ["expired"])
    assert (app.statuses(letter), app.readable()) == (["ERASED"], kept)
    app.finish(admin.erase("ann"))
    assert app.readable() == set()


def test_many_objects_in_one_file_go_with_it(app, admin):
    rows = app.children(app.source("ann"), 400)
    app.keep("archive", *rows, locator=f"{rows[0].object_id}.jsonl")
    assert set(app.reasons(app.finish(admin.erase("ann")))) == {"verified_absent", "deleted"}
    assert app.readable() == set()


def test_a_line_in_a_log_is_not_taken_for_overwritten_by_the_next(app, admin):
    for name in ("ann", "bob"):
        app.keep("log", app.source(name), locator="january.jsonl")
    assert app.reasons(app.finish(admin.erase("ann"))) == ["verified_absent"]
    assert app.readable() == set()
    assert app.reasons(app.finish(admin.erase("bob"))) == ["deleted"]


def test_a_readable_copy_cannot_be_attested_by_sink(app, admin):
    sink = app.estate.sink("device")
    device = Device(*app.keep("device", app.source("ann")))
    device.delete = lambda locators: None
    sweep = admin.erase("ann")
    admin.work(sink, device)
    assert admin.attest_unaccounted(sink, "All gone.") == 0
    with pytest.raises(Conflict, match="read back"):
        admin.attest(sweep, sink, "All gone.")
