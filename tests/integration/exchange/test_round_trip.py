"""An export, imported into an empty store with the same key and tenant, gives the same graph."""

import json
from concurrent.futures import ThreadPoolExecutor

import neo4j
import pytest

from provstore.errors import LimitExceeded
from provstore.model.exchange import Format
from provstore.server.keys import Keys
from tests.integration.exchange.documents import load
from tests.integration.exchange.histories import History
from tests.integration.exchange.reading import stored_envelopes


@pytest.fixture(scope="module")
def small_store(start_module_server, neo4j_server):
    """Another store, with the same key and little memory."""
    return start_module_server(
        fresh_database=True, secret_key=neo4j_server.secret_key, neo4j_heap="512m"
    )


def connected(store):
    uri, *login = store.neo4j
    return neo4j.GraphDatabase.driver(uri, auth=tuple(login))


def namespace(client):
    return json.loads(client.export())["prefix"]["store"].encode()


@pytest.fixture
def twin(request, long_run, server, admin, tenant):
    """An empty store's client, its envelopes, and a way to address a document to it.

    In the short form it is another tenant, whose fingerprint takes the place of ours.
    """
    store = request.getfixturevalue("small_store") if long_run else server
    name = tenant if long_run else f"{tenant}-twin"
    with store.client("restorer", "admin", tenant=name) as client, connected(store) as driver:
        names = namespace(admin), namespace(client)
        yield client, lambda: stored_envelopes(driver, name), lambda text: text.replace(*names)


def events(client, object_ids):
    found = [client.explain(id_) for id_ in object_ids]
    return [
        (
            sorted(
                (v.model_dump(exclude={"sweep_id", "envelope"}) for v in one.verifications), key=str
            ),
            sorted((d.model_dump(exclude={"envelope"}) for d in one.declassifications), key=str),
            one.envelopes[0].created_at,
        )
        for one in found
    ]


@pytest.mark.parametrize(("seed", "format_"), list(enumerate(Format)))
def test_a_generated_history_survives(seed, format_, twin, client_for, envelopes, long_run):
    history = History(seed, client_for).run(400 if long_run else 24)
    restorer, restored, readdressed = twin
    report = restorer.import_prov(readdressed(history.admin.export(format=format_)), format=format_)

    original = envelopes()
    assert restored() == original
    raised = [id_ for id_, one in original.items() if one["kind"] in ("verified", "declassified")]
    assert events(restorer, raised) == events(history.admin, raised)
    assert {note.kind for note in report.notes} <= {"senders-record"}
    assert report.dropped_attributes == {}
    assert restorer.audit().breaches == []


@pytest.mark.long_only
def test_what_the_heap_cannot_hold_is_refused_and_large_imports_take_turns(small_store, tenant):
    store = small_store

    def entities(count, tenant):
        with store.client("importer", "admin", tenant=tenant) as importer:
            return load(importer, *(f"entity(ex:e{n})" for n in range(count))).envelopes_created

    with pytest.raises(LimitExceeded, match=r"25,000 envelopes.*Neo4j allows 256 MiB"):
        entities(25_000, tenant)
    with connected(store) as driver:
        assert stored_envelopes(driver, tenant) == {}
    # Side by side, these would need more than all transactions have together.
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(entities, [14_000] * 2, [tenant, f"{tenant}-2"])) == [14_000] * 2
    assert entities(25_000, tenant) == 11_000  # What is stored already needs no room.


def test_an_export_coming_home_changes_nothing(admin, client_for, envelopes):
    History(11, client_for).run(12)
    before, document = envelopes(), admin.export()

    report = admin.import_prov(document)

    assert (report.envelopes_created, report.edges_created) == (0, 0)
    assert envelopes() == before
    assert admin.export() == document


def test_restored_envelopes_behave_like_the_originals(admin, twin, neo4j_server):
    labels = {"sensitivity": "PERSONAL", "purposes": ["*"], "allowed_sinks": ["*"]}
    labels |= {"subject_ids": ["customer-1"], "retention_days": 9, "source_key": "letter"}
    admin.admit(object_id="letter", version="1", **labels)
    admin.derive("letter", "ocr", object_id="text")
    admin.sweep("restrict", object_ids=["text"])
    restorer, _, readdressed = twin
    keys = Keys(neo4j_server.secret_key)
    pseudonyms = (
        keys.pseudonym(c.whoami().tenant, "customer-1").encode() for c in (admin, restorer)
    )
    document = readdressed(admin.export()).replace(*pseudonyms)
    (restriction,) = restorer.import_prov(document).sweep_ids

    assert restorer.get("text").status == "RESTRICTED_USE"
    restorer.lift(restriction)
    assert restorer.get("text").status == "ACTIVE"
    restorer.admit(version="2", **labels)
    assert restorer.get("text").stale
    restorer.erase("customer-1")
    assert restorer.get("text").status == "ERASED"


def test_another_stores_ids_never_merge_with_ours(admin, elsewhere):
    labels = {"purposes": ["*"], "allowed_sinks": ["*"], "object_id": "letter"}
    admin.admit(sensitivity="INTERNAL", **labels)
    other = elsewhere()
    other.admit(sensitivity="PUBLIC", **labels)

    report = other.import_prov(admin.export())

    assert (report.envelopes_created, report.envelopes_joined) == (1, 0)
    assert admin.import_prov(other.export()).envelopes_joined == 1
