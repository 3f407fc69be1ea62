"""A deletion takes what was asked and no more: cascades, shared files, leases and corrections."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from provstore.errors import Conflict, InvalidRequest
from provstore.model.base import new_id
from provstore.model.policy import ConnectorSpec
from provstore.recall.connector import open_connector
from tests.integration.installation import eventually
from tests.integration.sweeps import stores
from tests.integration.sweeps.application import PATIENT, Device, Estate


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = stores.Sqlite(tmp_path_factory.mktemp("shop"))
    shop.run("CREATE TABLE invoices (id TEXT PRIMARY KEY, note REFERENCES notes ON DELETE CASCADE)")
    return shop


@pytest.fixture(scope="module")
def estate(shop, tmp_path_factory):
    return Estate(
        notes=shop,
        invoices=shop.options | {"table": "invoices"},
        archive=stores.Folder(tmp_path_factory.mktemp("files")),
        device={"kind": "worker"},
        gadget={"kind": "worker"},
    )


@pytest.fixture(scope="module")
def server(estate, start_module_server):
    return start_module_server(estate.policy, **PATIENT | {"task_lease_seconds": 4})


def invoices(shop):
    return {id_ for (id_,) in shop.run("SELECT id FROM invoices")}


@pytest.mark.parametrize("by", ["the server", "two workers"])
def test_a_cascade_waits_for_a_hold_on_a_row_that_it_would_take(app, admin, shop, tmp_path, by):
    roles = ("notes", "invoices") if by == "the server" else ("device", "gadget")
    options = zip(roles, (shop.options, shop.options | {"table": "invoices"}), strict=True)
    workers = {app.estate.sink(r): open_connector(ConnectorSpec(**o), tmp_path) for r, o in options}

    def settled():
        for sink, connector in workers.items() if by == "two workers" else ():
            admin.work(sink, connector)
        return not admin.get_sweep(sweep).is_moving

    note, bill, invoice = new_id(), new_id(), app.source("ann")
    shop.write(note)
    shop.run(f"INSERT INTO invoices VALUES ('{bill}', '{note}')")
    app.keep(roles[0], app.source("ann"), locator=note)
    app.keep(roles[1], invoice, locator=bill)
    hold = app.hold(object_ids=invoice)
    if by == "the server":
        assert [sink.held for sink in admin.erase("ann", dry_run=True).sinks] == [1, 1]
    else:
        admin.work(app.estate.sink("gadget"), workers[app.estate.sink("gadget")])
    sweep = admin.erase("ann")
    eventually(settled)
    assert (note in shop.holds(), bill in invoices(shop)) == (True, True)
    eventually(lambda: settled() and "2 kept" in admin.receipt(sweep).receipt.statement)
    assert [each.ground for each in admin.receipt(sweep).receipt.holds] == ["Litigation"]
    admin.release(hold)
    eventually(lambda: settled() and admin.get_sweep(sweep).state == "complete")
    assert (note in shop.holds(), bill in invoices(shop)) == (False, False)


def test_a_row_that_a_cascade_took_has_that_as_its_reason(app, admin, shop):
    [note], bill = app.keep("notes", app.source("ann")), new_id()
    shop.run(f"INSERT INTO invoices VALUES ('{bill}', '{note}')")
    app.keep("invoices", app.source("bob"), locator=bill)
    app.finish(admin.erase("ann"))
    assert app.reasons(app.finish(admin.erase("bob"))) == ["deleted"]


@pytest.mark.parametrize(("held", "erased"), [("{}", "./{}"), ("./{}", "{}"), ("{root}/{}", "{}")])
def test_a_file_that_is_held_under_another_spelling_stays(app, admin, held, erased):
    folder, name = app.estate.places["archive"], new_id()
    folder.write(name)
    app.keep("archive", app.source("ann"), locator=erased.format(name))
    app.keep("archive", app.source("bob"), locator=held.format(name, root=folder.options["root"]))
    hold, sweep = app.hold(subject_ids="bob"), admin.erase("ann")
    eventually(lambda: not admin.get_sweep(sweep).is_moving)
    assert name in folder.holds()
    admin.release(hold)
    eventually(lambda: admin.get_sweep(sweep).state == "complete")
    assert name not in folder.holds()


def test_a_receipt_says_kept_only_of_a_held_copy_that_is_there(app, admin):
    there, lost = app.keep("archive", *app.children(app.source("ann"), 2))
    app.await_sightings("archive")
    app.estate.places["archive"].remove(lost)
    app.hold(subject_ids="ann")
    sweep = admin.erase("ann")
    said = eventually(lambda: "kept" in (s := admin.receipt(sweep).receipt.statement) and s)
    assert "1 kept under a hold; 1 not deleted because of a hold, and not seen" in said
    assert app.readable() == {there}


class Slow(Device):
    """Stops in the method `at` until it is told to go on."""

    def __init__(self, at, *locators):
        super().__init__(*locators)
        self.has_stopped, self.go_on = threading.Event(), threading.Event()
        method = getattr(self, at)

        def slowly(locators):
            self.has_stopped.set()
            self.go_on.wait()
            return method(locators)

        setattr(self, at, slowly)


def test_a_hold_returns_only_after_the_deletion_that_was_under_way(app, admin):
    device = Slow("delete", *app.keep("device", app.source("ann")))
    admin.erase("ann")
    with ThreadPoolExecutor() as threads:
        threads.submit(admin.work, app.estate.sink("device"), device)
        device.has_stopped.wait()
        assert app.hold(object_ids=app.source("bob")).unreported_copy_ids == []
        placing = threads.submit(lambda: (app.hold(subject_ids="ann"), set(device.keys)))
        eventually(lambda: len(admin.holds()) == 2)
        device.go_on.set()
        hold, there_on_return = placing.result()
    assert there_on_return == set() or hold.unreported_copy_ids


def test_a_worker_deletes_nothing_after_its_lease_and_the_hold_lists_what_it_had(app, admin):
    copies = app.register("device", app.source("ann"))
    admin.confirm_copies(copies)
    device = Slow("present", *copies.values())
    admin.erase("ann")
    with ThreadPoolExecutor() as threads:
        threads.submit(admin.work, app.estate.sink("device"), device)
        device.has_stopped.wait()
        hold = app.hold(subject_ids="ann")
        device.go_on.set()
    assert (hold.unreported_copy_ids, device.keys) == ([*copies], {*copies.values()})


def test_a_deletion_whose_report_was_lost_is_still_verified(app, admin):
    class Crash(BaseException):
        pass

    def delete_and_crash(locators):
        device.keys.clear()
        raise Crash

    sink, device = app.estate.sink("device"), Device(*app.keep("device", app.source("ann")))
    sweep, device.delete = admin.erase("ann"), delete_and_crash
    with pytest.raises(Crash):
        admin.work(sink, device)
    eventually(lambda: admin.work(sink, Device()))
    assert app.reasons(app.finish(sweep)) == ["verified_absent"]


def test_a_correction_must_say_whether_it_was_made_in_place(app, admin, cli):
    old, new = app.source("ann"), app.source("ann")
    row, outdated = app.keep("notes", old), app.keep("archive", admin.derive(old, "print"))
    with pytest.raises(InvalidRequest, match="where the replacement has none"):
        admin.sweep("revoke", object_ids=old, replacement_id=new.object_id)
    assert app.readable() == row | outdated
    correction = ("sweep", "revoke", old.object_id, "--replacement", new.object_id, "--yes")
    assert cli(*correction, "--in-place").exit_code == 0
    assert app.readable() == row
    app.finish(admin.erase(object_ids=old))
    assert app.readable() == row
    assert app.reasons(app.finish(admin.erase(object_ids=new))) == ["verified_absent"]
    assert app.readable() == set()


def test_a_correction_in_place_needs_a_replacement_that_the_sink_may_keep(app, admin):
    old, new = app.source("ann"), app.source("ann", allowed_sinks=["elsewhere"])
    row = app.keep("notes", old)
    correction = {"object_ids": old, "replacement_id": new.object_id}
    with pytest.raises(Conflict, match="may not be kept"):
        admin.sweep("revoke", **correction, in_place=True)
    assert (app.statuses(old), app.readable()) == (["ACTIVE"], row)
    app.finish(admin.sweep("revoke", **correction, in_place=False))
    assert app.readable() == set()


def test_a_worker_outlives_its_token(app, admin, client_for, caplog):
    sink, stop = app.estate.sink("device"), threading.Event()
    worker = client_for("eraser", "worker", sinks=[sink])
    admin.revoke_token(worker.whoami().token_id)
    with ThreadPoolExecutor() as threads:
        loop = threads.submit(
            worker.work, sink, Device(), forever=True, stop=stop, idle_seconds=0.05
        )
        eventually(lambda: caplog.text.count("revoked") > 1 or loop.done())
        stop.set()
    assert loop.result() == {}


def test_a_survey_that_is_sent_twice_withholds_the_same_copies(app, admin, http):
    own, other = (app.estate.sink(role) for role in ("device", "gadget"))
    [child] = app.keep("gadget", held := app.source("bob"))
    http.post("/v1/sightings/due", json={"sink": other, "places": {"": "children"}})
    app.hold(object_ids=held)
    app.keep("device", app.source("ann"))
    admin.erase("ann")
    lease = admin.claim_tasks(own)
    copy_id = lease.tasks[0].copy_id
    survey = {"lease_id": lease.lease_id, "sink": own, "takes": {copy_id: {"children": [child]}}}
    answers = [http.post("/v1/tasks/survey", json=survey).json() for _ in range(2)]
    assert answers == [{"withheld_ids": [copy_id]}] * 2


def test_a_report_with_no_survey_or_no_lease_proves_nothing(app, admin, http):
    sink = app.estate.sink("device")
    app.keep("device", app.source("ann"))
    admin.erase("ann")
    lease = admin.claim_tasks(sink)
    reports = [{"copy_id": lease.tasks[0].copy_id, "outcome": "never_found"}]
    body = {"lease_id": lease.lease_id, "sink": sink, "reports": reports}
    answers = [http.post("/v1/tasks/report", json=body).json() for _ in range(2)]
    assert answers == [{"accepted": 1, "unaccounted": 1}, {"accepted": 0, "unaccounted": 0}]
