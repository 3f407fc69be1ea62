"""One store is backed up, used further, lost and restored; each test looks at one outcome.

A new Neo4j takes long to plan each statement, so only the long form has every kind of action.
"""

import re
import shutil
import signal
import subprocess
import sys
import tarfile
from datetime import timedelta
from types import SimpleNamespace

import pytest

from provstore.client.sync_client import Client
from provstore.errors import NotFound, SetupError, SubjectBlocked, Unauthenticated
from provstore.launch.backup import back_up, restore
from provstore.launch.login import Login
from provstore.settings import Settings
from tests.integration.admin import mishaps
from tests.integration.installation import PUBLIC, about, eventually

HOLD = {"ground": "litigation", "owner": "legal", "review_on": "2099-01-01"}
SUBJECTS = {
    name: f"{name}.7f3a@example.org"
    for name in ("kept", "erased", "held", "released", "lifted", "newcomer", "readmitted", "added")
}
LOCATOR = "letter-of-case-7f3a.txt"
ROW = "row.txt"
MISHAPS = [mishap.__name__ for mishap in mishaps.MISHAPS]


@pytest.fixture(scope="module")
def story(_installation, tmp_path_factory, long_run):
    installation, archive = _installation, tmp_path_factory.mktemp("backup") / "store.tar.gz"
    settings = Settings(data_dir=installation.data_dir)
    installation.start()
    admin = installation.client()
    before = fill(admin, installation.archive)
    if long_run:
        fill_for_every_other_action(admin, installation.archive, before)
        assert installation.stop() == 0
        back_up(settings, archive)
        installation.start()
    else:
        back_up(as_after_a_power_cut(installation, archive.with_name("copy")), archive)

    admin.admit(object_id="later", **about(SUBJECTS["newcomer"]))
    if long_run:
        take_every_other_action(admin, before)
    erasure, endings = carry_on(admin, before), {}
    # The long form restores after each mishap, and the short one after all of them.
    for some in [[mishap] for mishap in MISHAPS] if long_run else [MISHAPS]:
        endings |= erase_with(some, installation)
        installation.stop()
        restore(settings, archive, replace=True)
        (installation.archive / LOCATOR).write_text("restored along with the database")
        (installation.archive / ROW).write_text("corrected")
        installation.start()
    key = installation.data_dir / "secret.key"
    return SimpleNamespace(
        admin=admin, archive=archive, key=key, erasure=erasure, endings=endings, **vars(before)
    )


def as_after_a_power_cut(installation, folder):
    """A stopped copy of the store, which spares the running one a slow start."""
    (jvm,) = installation.jvms
    jvm.suspend()
    try:
        shutil.copytree(installation.data_dir, folder, symlinks=True)
    finally:
        jvm.resume()
    eventually(installation.is_healthy)
    return Settings(data_dir=folder, journal=installation.data_dir / "journal.jsonl")


def erase_with(names, installation):
    """Each on a second server of the same store. Gives how they ended."""
    login = Login.require(installation.data_dir).credentials
    settings = Settings(data_dir=installation.data_dir, policy=installation.policy)
    environment = settings.with_neo4j(*login).to_environment()
    printed = subprocess.check_output([sys.executable, mishaps.__file__, *names], env=environment)
    return dict(zip(names, map(int, printed.split()), strict=True))


def fill(admin, folder):
    for name in ("kept", "erased", "held", "released", "lifted"):
        admin.admit(object_id=name, source_principal=SUBJECTS[name], **about(SUBJECTS[name]))
    admin.derive("erased", "summarise", object_id="summary", mentioned_ids=[SUBJECTS["kept"]])
    decided = admin.decide(
        "summary", "archive", "x", SUBJECTS["erased"], locators={"summary": LOCATOR}
    )
    (folder / LOCATOR).write_text("a summary")
    admin.confirm_copies(decided.decisions[0].copy_id)
    admin.record(about(mishap) | {"object_id": f"of-{n}"} for n, mishap in enumerate(MISHAPS))
    return SimpleNamespace(
        hold=admin.hold(object_ids="released", **HOLD),
        verifier=admin.create_token("verifier", "verifier"),
    )


def carry_on(admin, before):
    admin.hold(subject_ids=SUBJECTS["held"], **HOLD)
    admin.erase([SUBJECTS[name] for name in ("held", "released", "newcomer")])
    admin.release(before.hold)
    admin.revoke_token(before.verifier.token_id)
    erasure = admin.wait(admin.erase(SUBJECTS["erased"], reference="DSR-1"))
    assert erasure.state == "complete"
    return erasure


def fill_for_every_other_action(admin, folder, before):
    for name in ("withdrawn", "reclassified"):
        admin.admit(object_id=name, **PUBLIC)
    row = {"locator": ROW, "write": lambda *_: (folder / ROW).write_text("wrong")}
    admin.project("withdrawn", "wrong", "archive", "x", **row)
    admin.admit(object_id="chat", **about("visitor"))
    admin.log_request("DSR-2", "portability", regulation="GDPR")
    admin.admit(object_id="claim", integrity="ASSERTED", **PUBLIC)
    admin.admit(object_id="register", integrity="VERIFIED", **PUBLIC)
    before.restriction = admin.sweep("restrict", object_ids="lifted")


def take_every_other_action(admin, before):
    admin.admit(object_id="corrected", **PUBLIC)
    admin.sweep(
        "revoke", object_ids=["withdrawn", "later"], replacement_id="corrected", in_place=True
    )
    labels = {"subject_ids": [SUBJECTS["added"]], "retention_days": 5}
    admin.sweep("reclassify", object_ids="reclassified", labels=labels)
    admin.link("customer", "visitor", "stranger")
    admin.unlink("customer", "stranger")
    admin.sweep("withdraw", subject_ids="customer", purposes="marketing")
    before.renewal = admin.renew("contract", subject_ids="customer")
    admin.lift(before.restriction)
    admin.erase(SUBJECTS["readmitted"])
    admin.readmit(SUBJECTS["readmitted"])
    Client(admin.url, before.verifier.token).verify("claim", "register", "lookup", "refuted")
    before.requests = change_requests(admin)


def change_requests(admin):
    admin.change_request("DSR-2", "correct", "It came by post.", regulation="CCPA")
    for action in ("extend", "refuse", "reopen", "close"):
        admin.change_request("DSR-2", action, f"Grounds to {action}.")
    admin.access_report(SUBJECTS["kept"], reference="DSR-3")
    return [admin.get_request(reference) for reference in ("DSR-2", "DSR-3")]


@pytest.mark.long_only
def test_every_change_to_a_request_is_repeated(story):
    assert [len(request.history) for request in story.requests] == [6, 1]
    assert [story.admin.get_request(each.reference) for each in story.requests] == story.requests


@pytest.mark.long_only
def test_links_withdrawals_and_renewals_are_repeated(story):
    assert len(story.admin.query("links").rows) == 1
    (chat,) = story.admin.access_report("customer").items
    assert chat.withdrawn_purposes == ["marketing"]
    # The entry's time is a moment later than the sweep's.
    assert timedelta(0) <= chat.expires_at - story.renewal.renewed_until < timedelta(minutes=5)


def test_the_store_is_as_backed_up_and_its_key_still_finds_subjects(story):
    plan = story.admin.erase(SUBJECTS["kept"], dry_run=True)
    assert "kept" in plan.impact.object_ids
    with pytest.raises(NotFound):
        story.admin.get("later")
    assert story.admin.audit().breaches == []


def test_nobody_who_was_erased_comes_back(story, installation):
    assert [story.admin.get(id_).status for id_ in ("erased", "summary")] == ["ERASED"] * 2
    again = story.admin.wait(story.erasure.sweep_id)
    assert (again.state, again.reference) == ("complete", "DSR-1")
    assert not (installation.archive / LOCATOR).exists()
    for name in ("erased", "newcomer"):
        with pytest.raises(SubjectBlocked):
            story.admin.admit(**about(SUBJECTS[name]))


@pytest.mark.parametrize(
    ("number", "exit_code", "status"),
    [
        (0, -signal.SIGKILL, "ACTIVE"),
        (1, mishaps.REFUSED, "ACTIVE"),
        (2, -signal.SIGKILL, "ERASED"),
        (3, -signal.SIGKILL, "ERASED"),
    ],
    ids=MISHAPS,
)
def test_an_interrupted_erasure_is_not_begun_or_survives_the_restore(
    story, number, exit_code, status
):
    assert story.endings[MISHAPS[number]] == exit_code
    assert story.admin.get(f"of-{number}").status == status


@pytest.mark.long_only
def test_a_row_that_was_corrected_in_place_is_not_deleted_by_the_replay(story, installation):
    story.admin.wait(story.erasure.sweep_id)
    [correction] = [each for each in story.admin.sweeps().sweeps if each.kind == "revoke"][-1:]
    assert story.admin.wait(correction.sweep_id).sinks == []
    assert (installation.archive / ROW).read_text() == "corrected"


@pytest.mark.long_only
def test_other_sweeps_and_their_ends_are_repeated(story):
    statuses = {id_: story.admin.get(id_).status for id_ in ("withdrawn", "claim", "lifted")}
    assert statuses == {"withdrawn": "REVOKED", "claim": "REVOKED", "lifted": "ACTIVE"}
    assert story.admin.get("reclassified").sensitivity == "PERSONAL"
    assert story.admin.admit(**about(SUBJECTS["readmitted"])).status == "ACTIVE"


def test_a_later_hold_still_guards_against_the_replayed_erasure(story):
    standing = [hold for hold in story.admin.holds() if hold.released_at is None]
    assert [hold.subject_ids for hold in standing] == [story.admin.get("held").subject_ids]
    (unfinished,) = story.admin.sweeps(unfinished=True).sweeps
    assert story.admin.get_sweep(unfinished.sweep_id, impact=True).impact.held_ids == ["held"]


def test_a_revoked_token_stays_revoked(story):
    with pytest.raises(Unauthenticated):
        Client(story.admin.url, story.verifier.token).whoami()


def test_no_raw_subject_id_or_locator_is_in_any_file_or_log(story, installation):
    files = [path for path in installation.data_dir.rglob("*") if path.is_file()]
    content = b"".join(path.read_bytes() for path in [*files, installation.log])
    pseudonym = story.erasure.subject_ids[0]
    assert pseudonym.encode() in content  # the search can see what the store writes
    for secret in [*SUBJECTS.values(), LOCATOR]:
        assert all(secret.encode(code) not in content for code in ("utf-8", "utf-16-le"))
    for identifier in [pseudonym, story.erasure.sweep_id, story.admin.token, "summary"]:
        assert identifier not in installation.log.read_text()


def test_a_running_store_is_neither_backed_up_nor_restored(story, run_cli, tmp_path):
    for command in [("backup", tmp_path / "new.tar.gz"), ("restore", story.archive, "--replace")]:
        result = run_cli(*command)
        assert (result.exit_code, "Another provstore is using" in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


def unpacked(archive):
    with tarfile.open(archive) as tar:
        return b"".join(tar.extractfile(each).read() for each in tar if each.isfile())


def test_the_archive_holds_nothing_that_opens_the_store(story, installation):
    assert story.archive.stat().st_mode & 0o777 == 0o600
    content, password = unpacked(story.archive), Login.require(installation.data_dir).password
    assert story.admin.get("kept").subject_ids[0].encode() in content  # the search can see
    for secret in (story.key.read_text(), story.admin.token, story.verifier.token, password):
        assert secret.strip().encode() not in content
    assert installation.client().whoami().roles == ["admin"]


def test_a_restore_elsewhere_asks_for_the_key_and_takes_todays_journal(
    story, installation, run_cli, tmp_path
):
    (wrong := tmp_path / "wrong.key").write_text("k" * 64)
    command = ("restore", story.archive, "--data-dir", new := tmp_path / "new")
    assert "secret key, which is not in the archive" in run_cli(*command).stderr
    assert "which is not the one given" in run_cli(*command, "--key", wrong).stderr
    assert [path.name for path in new.iterdir()] == ["server.lock"]
    assert run_cli(*command, "--key", story.key).exit_code == 0
    for name in ("secret.key", "journal.jsonl", "neo4j.json"):
        here, there = ((folder / name).read_text() for folder in (new, installation.data_dir))
        assert here.split() == there.split()
    assert "already holds a store" in run_cli(*command).stderr


def test_a_key_that_is_kept_off_the_disk_stays_off_it_unless_asked_for(story, run_cli, tmp_path):
    secret = story.key.read_text().strip()
    folder, variable = ("--data-dir", tmp_path / "new"), {"PROVSTORE_SECRET_KEY": secret}
    assert run_cli("restore", story.archive, *folder, env=variable).exit_code == 0
    assert not (tmp_path / "new/secret.key").exists()
    assert (
        run_cli("backup", tmp_path / "all.tgz", "--with-key", *folder, env=variable).exit_code == 0
    )
    assert run_cli("restore", tmp_path / "all.tgz", "--data-dir", tmp_path / "next").exit_code == 0
    assert (tmp_path / "next/secret.key").read_text().strip() == secret


def test_a_restore_without_todays_journal_must_be_asked_for(story, installation, tmp_path):
    journal = installation.data_dir / "journal.jsonl"
    moved = shutil.move(journal, tmp_path)
    settings = Settings(data_dir=tmp_path / "new")
    try:
        with pytest.raises(SetupError, match="anyone erased since the backup would come back"):
            restore(settings, story.archive, key=story.key)
        assert not (settings.data_dir / "neo4j").exists()
        assert restore(settings, story.archive, key=story.key, without_journal=True).to_replay == 0
    finally:
        shutil.move(moved, journal)


def begun_afresh(lines):
    return [re.sub(r'"journal_id": "[^"]+"', '"journal_id": "new"', lines[0])]


@pytest.mark.parametrize(
    ("harm", "fault"),
    [
        (begun_afresh, "started afresh"),
        (lambda lines: [*lines[:-1], lines[-1][:-20]], "damaged line"),
        (lambda lines: [*lines[:-1], lines[-1].replace("erase", "restrict")], "damaged line"),
        (lambda lines: [*lines[:-3], *lines[-2:]], "lacks the entry of"),
    ],
    ids=["lost and begun afresh", "cut short", "altered", "a line missing"],
)
def test_a_journal_that_is_not_whole_stops_a_restore(story, installation, tmp_path, harm, fault):
    journal = installation.data_dir / "journal.jsonl"
    whole = journal.read_text()
    journal.write_text("\n".join(harm([line for line in whole.splitlines() if line])))
    try:
        with pytest.raises(SetupError, match=fault):
            restore(Settings(data_dir=tmp_path), story.archive, key=story.key)
    finally:
        journal.write_text(whole)
    assert not (tmp_path / "neo4j").exists()


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-100], lambda data: data[:-8] + bytes(8)],
    ids=["empty", "cut short", "wrong checksum"],
)
def test_a_damaged_archive_changes_nothing(story, tmp_path, damage):
    (tmp_path / "damaged").write_bytes(damage(story.archive.read_bytes()))
    with pytest.raises(SetupError, match="not a whole provstore backup"):
        restore(Settings(data_dir=tmp_path / "new"), tmp_path / "damaged")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["server.lock"]
