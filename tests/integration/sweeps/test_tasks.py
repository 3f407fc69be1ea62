"""Workers, leases, attestation, and stores or writers that misbehave."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from provstore.client.async_client import AsyncClient
from provstore.errors import Conflict, Forbidden, InvalidRequest
from provstore.model.tasks import TaskReport
from tests.integration.installation import eventually
from tests.integration.sweeps import stores
from tests.integration.sweeps.application import PATIENT, Application, Device, Estate
from tests.integration.sweeps.servers import free_port, running_redis


@pytest.fixture
def sink(estate):
    return estate.sink("device")


@pytest.fixture
def worker(client_for, sink):
    return client_for("eraser", "worker", sinks=[sink])


def test_an_applications_worker_clears_only_its_own_sinks(app, admin, worker, sink):
    device = Device("bystander", *app.keep("device", *app.children(app.source("ann"), 120)))
    sweep = admin.erase("ann")
    with pytest.raises(Forbidden):
        worker.work(app.estate.sink("paper"), device)
    assert worker.work(sink, device) == {"verified_absent": 120}
    assert device.keys == {"bystander"}
    assert admin.sweeps(unfinished=True).sweeps == []
    app.finish(sweep)


def test_the_worker_loops_in_a_thread_or_under_asyncio(app, admin, worker, sink):
    device, stop = Device(*app.keep("device", app.source("ann"))), threading.Event()
    with ThreadPoolExecutor() as threads:
        loop = threads.submit(worker.work, sink, device, forever=True, stop=stop, idle_seconds=0.05)
        try:
            app.finish(admin.erase("ann"))
        finally:
            stop.set()
    assert loop.result() == {"verified_absent": 1}

    async def work():
        async with AsyncClient(worker.url, worker.token) as client:
            return await client.work(sink, device)

    device.keys = app.keep("device", app.source("bob"))
    admin.erase("bob")
    assert (asyncio.run(work()), device.keys) == ({"verified_absent": 1}, set())


def test_an_accepted_deletion_is_pending_until_it_is_read_back(app, admin, worker, sink):
    device = Device(*app.keep("device", app.source("ann")))
    device.delete = lambda locators: None
    sweep = admin.erase("ann")
    assert set(worker.work(sink, device)) == {"pending"}
    assert admin.get_sweep(sweep).state == "clearing"
    assert "still shows" in app.progress(sweep, "device").last_error
    with pytest.raises(Conflict, match="read back"):
        admin.attest(sweep, sink, "The vendor says so.")
    device.keys.clear()
    eventually(lambda: worker.work(sink, device))
    [progress] = app.finish(sweep).sinks
    assert (progress.verified_absent, progress.last_error) == (1, None)


def test_a_failure_backs_off_ever_longer(app, admin, worker, sink, cypher, tenant):
    app.keep("device", app.source("ann"))
    sweep, waits = admin.erase("ann"), []
    for _ in range(4):
        lease = worker.claim_tasks(sink)
        failure = TaskReport(copy_id=lease.tasks[0].copy_id, outcome="failed", error="Disk full.")
        worker.report_tasks(lease, [failure])
        [times] = cypher("MATCH (c:Copy {tenant: $t}) RETURN c.due_at, c.checked_at", t=tenant)
        waits.append((times["c.due_at"] - times["c.checked_at"]).seconds)
        admin.recheck(sweep)
    assert waits == [1, 2, 4, 8]
    assert app.progress(sweep, "device").last_error == "Disk full."


def test_a_person_attests_a_manual_sink(app, admin):
    paper = app.estate.sink("paper")
    locators = app.keep("paper", *app.children(app.source("ann@example.test"), 2))
    sweep = admin.erase("ann@example.test")
    copies = admin.open_copies(sweep)
    assert {copy.locator for copy in copies} == locators
    with pytest.raises(InvalidRequest, match="subject's id"):
        admin.attest(sweep, paper, "Shredded the file of Ann@example.test.")
    assert admin.attest(sweep, paper, "Shredded.", [copies[0].copy_id]).state == "clearing"
    assert admin.attest(sweep, paper, "Shredded.").state == "complete"
    [signed] = admin.receipt(sweep).receipt.sinks
    assert {(copy.outcome, copy.attested_by) for copy in signed.copies} == {("attested", "admin")}


@pytest.fixture(scope="module")
def hasty_server(estate, start_module_server):
    return start_module_server(estate.policy, **PATIENT | {"write_lease_seconds": 0.5})


@pytest.fixture
def hasty(estate, hasty_server, tenant):
    """An application whose server gives writers half a second."""
    return Application(estate, hasty_server.client("admin", "admin", tenant=tenant))


def test_a_lease_that_runs_out_passes_to_another_worker(app, admin, sink, cypher, tenant):
    app.keep("device", app.source("ann"))
    sweep = admin.erase("ann")
    lost = admin.claim_tasks(sink)
    cypher("MATCH (copy:Copy {tenant: $tenant}) SET copy.due_at = datetime()", tenant=tenant)
    taken = admin.claim_tasks(sink)
    assert (taken.tasks, admin.claim_tasks(sink).tasks) == (lost.tasks, [])
    reports = [TaskReport(copy_id=lost.tasks[0].copy_id, outcome="verified_absent")]
    assert [admin.report_tasks(lease, reports).accepted for lease in (lost, taken, taken)] == [
        0,
        1,
        0,
    ]
    assert app.finish(sweep).sinks[0].total == 1


@pytest.mark.parametrize("confirms", [True, False])
def test_a_writer_that_resumes_after_the_erasure_leaves_nothing(hasty, admin, confirms):
    copies = hasty.register("archive", hasty.source("ann"))
    sweep = hasty.finish(admin.erase("ann"))
    assert sweep.sinks[0].never_found == 1
    hasty.write("archive", *copies.values())
    if confirms:
        admin.confirm_copies(copies)
    eventually(lambda: admin.get_sweep(sweep).reopened)
    assert hasty.finish(sweep).sinks[0].verified_absent == 1
    assert hasty.readable() == set()


@pytest.mark.usefixtures("redis_url")
def test_a_store_that_is_down_leaves_the_sweep_open_until_it_returns(
    start_server, tmp_path, tenant
):
    port = free_port()
    with running_redis(tmp_path, port) as url:
        estate = Estate(cache=stores.Cache(url), archive=stores.Folder(tmp_path))
        admin = start_server(estate.policy, **PATIENT).client("admin", "admin", tenant=tenant)
        app = Application(estate, admin)
        for role in ("cache", "archive"):
            app.keep(role, app.source("ann"))
    sweep = admin.erase("ann")
    eventually(lambda: app.progress(sweep, "cache").failed)
    eventually(lambda: app.progress(sweep, "archive").verified_absent)
    assert "Redis cannot be reached" in app.progress(sweep, "cache").last_error
    assert "not complete" in admin.receipt(sweep).receipt.statement
    with running_redis(tmp_path, port):
        assert [sink.verified_absent for sink in app.finish(sweep).sinks] == [1, 1]
        assert app.readable() == set()


def test_a_sweep_resumes_under_a_changed_policy(start_server, tmp_path_factory, tenant):
    dropped, old, new = (stores.Folder(tmp_path_factory.mktemp("place")) for _ in range(3))
    estate = Estate(dropped=dropped, moved=old)
    with start_server(estate.policy, **PATIENT) as before:
        app = Application(estate, before.client("admin", "admin", tenant=tenant))
        app.keep("dropped", letter := app.source("ann"))
        app.keep("moved", letter)
        new.write(*app.keep("moved", letter))
        hold = app.hold(subject_ids="ann")
        sweep = app.client.erase("ann")
    estate.places = {"moved": new}
    app.client = start_server(estate.policy, **PATIENT).client("admin", "admin", tenant=tenant)
    app.client.release(hold)
    assert [sink.verified_absent for sink in app.finish(sweep).sinks] == [1, 2]
    assert dropped.holds() == old.holds() == new.holds() == set()


def test_a_write_after_a_move_neither_hides_the_old_copy_nor_goes_with_it(
    start_server, tmp_path_factory, tenant
):
    old, new = (stores.Folder(tmp_path_factory.mktemp("place")) for _ in range(2))
    estate = Estate(moved=old)
    with start_server(estate.policy, **PATIENT) as before:
        app = Application(estate, before.client("admin", "admin", tenant=tenant))
        app.keep("moved", app.source("ann"), locator="x.txt")
        app.await_sightings("moved")
    estate.places = {"moved": new}
    app.client = start_server(estate.policy, **PATIENT).client("admin", "admin", tenant=tenant)
    app.keep("moved", app.source("bob"), locator="x.txt")
    assert app.finish(app.client.erase("ann")).sinks[0].verified_absent == 1
    assert (old.holds(), new.holds()) == (set(), {"x.txt"})


def test_corrected_options_for_the_same_place_neither_hide_a_copy_nor_take_a_newer_one(
    start_server, tmp_path, tenant
):
    estate = Estate(notes=(notes := stores.Sqlite(tmp_path)))
    with start_server(estate.policy, **PATIENT) as before:
        app = Application(estate, before.client("admin", "admin", tenant=tenant))
        app.keep("notes", app.source("ann"), locator="row")
        app.await_sightings("notes")
    notes.options["url"] = notes.options["url"].replace("sqlite:", "sqlite+pysqlite:")
    app.client = start_server(estate.policy, **PATIENT).client("admin", "admin", tenant=tenant)
    app.keep("notes", app.source("bob"), locator="row")
    app.finish(app.client.erase("ann"))
    assert notes.holds() == {"row"}
