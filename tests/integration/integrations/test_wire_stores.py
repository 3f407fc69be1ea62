"""What an embedding provider receives, and what real stores hold afterwards."""

import asyncio
import shutil
import threading
import uuid
from functools import partial

import chromadb
import psycopg
import pytest
from langchain.agents import create_agent
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_postgres import PGVector
from langchain_qdrant import QdrantVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from qdrant_client.models import FieldCondition, Filter, MatchValue
from sqlalchemy.ext.asyncio import create_async_engine

from provstore import AsyncClient
from provstore.errors import Forbidden, InvalidRequest, NotReleased
from provstore.integrations.langchain import (
    GovernedChatModel,
    GovernedRetriever,
    GovernedTool,
    GovernedVectorStore,
    Labels,
)
from provstore.integrations.langgraph import GovernedCheckpointer, GovernedStore
from provstore.integrations.workers import awork, work
from tests.integration.integrations.doubles import embedding, in_memory
from tests.integration.integrations.endpoint import calls
from tests.integration.sweeps.servers import running_postgres

CANARY = "canary@example.com"
SEARCHES = {
    "similarity": lambda store, _: store.similarity_search(CANARY),
    "by keyword": lambda store, _: asyncio.run(store.asimilarity_search_with_score(query=CANARY)),
    "diverse": lambda store, _: store.as_retriever(search_type="mmr").invoke(CANARY),
    "its embeddings": lambda store, _: store.embeddings.embed_query(CANARY),
    "any retriever": lambda _, retriever: retriever.invoke(CANARY),
}


def chroma(embeddings):
    client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
    return Chroma(uuid.uuid4().hex, embeddings, client=client)


@pytest.mark.parametrize("form", SEARCHES)
def test_a_query_is_content_for_the_sink_that_embeds_it(serving, endpoint, form):
    raw = InMemoryVectorStore(endpoint.embeddings())

    def search(sink, embedder=None, **labels):
        endpoint.reset()
        with serving(**labels):
            SEARCHES[form](
                GovernedVectorStore(raw, sink, embedder=embedder),
                GovernedRetriever(raw.as_retriever(), sink, embedder=embedder),
            )
        return endpoint.embedded

    assert search("index", "model") == search("index") == [CANARY]
    assert search("index", "judge") == search("redacted-index")
    assert endpoint.embedded[0].startswith("[EMAIL_")
    for sinks in (["index", "model"], ["answers"]):
        with pytest.raises(NotReleased, match="`embedder`"):
            search(*sinks, sensitivity="RESTRICTED")
        assert endpoint.received == []


def test_a_retrievers_keyword_arguments_are_reduced_with_its_query(serving):
    received = []
    raw = RunnableLambda(lambda query, **options: received.append((query, options)) or [])
    with serving():
        for sink in ("model", "judge"):
            GovernedRetriever(raw, sink).invoke("refunds", top=3, filter={"author": CANARY})
    whole, (query, reduced) = received
    assert whole == ("refunds", {"top": 3, "filter": {"author": CANARY}})
    assert (query, reduced["top"], reduced["filter"]["author"][:7]) == ("refunds", 3, "[EMAIL_")


class Listening(InMemoryVectorStore):
    def __init__(self):
        super().__init__(embedding())
        self.heard = []

    def similarity_search(self, query, k=4, **options):
        return self.heard.append(options) or []

    similarity_search_by_vector = similarity_search

    def add_documents(self, documents, ids=None, **options):
        return self.heard.append(options) or ids


class ListeningMemory(InMemoryStore):
    heard: list

    def batch(self, ops):
        self.heard += [{"filter": op.filter} for op in ops]
        return super().batch(ops)


def heard_by_store(form, sink, given, **options):
    raw = ListeningMemory() if form == "memory" else Listening()
    raw.heard = []
    store = (GovernedStore if form == "memory" else GovernedVectorStore)(raw, sink, **options)
    calls = {
        "search": lambda: store.similarity_search("refunds", filter=given),
        "by vector": lambda: store.similarity_search_by_vector([0.0] * 6, filter=given),
        "add": lambda: store.add_texts(["refunds"], filter=given),
        "memory": lambda: store.search(("notes",), filter=given),
    }
    try:
        calls[form]()
    except NotReleased as refusal:
        return refusal.reason, raw.heard
    return raw.heard[0]["filter"]


@pytest.mark.parametrize("form", ["search", "by vector", "add", "memory"])
def test_a_filter_is_content_for_the_store_whoever_embeds(serving, form):
    given = {"author": CANARY, "year": {"$gt": 2020}}
    heard = partial(heard_by_store, form, given=given, embedder="index")
    with serving():
        assert heard("index") is given
        reduced = heard("redacted-index")
        assert (reduced["author"][:7], reduced["year"]) == ("[EMAIL_", {"$gt": 2020})
        assert heard("public-model") == ("too-sensitive", [])
        assert heard("crm") == ("field-not-listed", [])
        assert heard("index", filter_sink="judge") == reduced


def test_a_stores_own_kind_of_filter_goes_whole_or_not_at_all(serving):
    def by(author):
        return Filter(must=[FieldCondition(key="author", match=MatchValue(value=author))])

    with serving():
        assert heard_by_store("search", "redacted-index", by("staff")) == by("staff")
        assert heard_by_store("search", "redacted-index", by(CANARY)) == ("unalterable", [])
        assert heard_by_store("search", "redacted-index", bool) is bool


def test_a_filter_costs_no_request_where_the_store_embeds_the_query(admin, serving, requests_of):
    paths = requests_of(admin)
    with serving():
        heard_by_store("search", "index", {"author": CANARY})
    assert paths == ["/v1/steps"]


def test_the_embedder_is_a_recipient_and_its_query_lowers_no_label(admin, serving, cypher, tenant):
    with serving() as scope:
        GovernedVectorStore(in_memory(), "index", embedder="model").similarity_search("x")
    told = "MATCH (d:Disclosure {tenant: $t})-[{released: true}]->(e) RETURN d.sink, e.sensitivity"
    assert cypher(told, t=tenant) == [{"d.sink": "model", "e.sensitivity": "PERSONAL"}]
    assert scope.parent_ids == []


def test_documents_are_decided_for_the_embedder_too(serving, endpoint):
    raw = chroma(endpoint.embeddings())
    restricted = {"provstore": Labels(sensitivity="RESTRICTED")}
    with serving(), pytest.raises(NotReleased, match="1 of 2 were not stored"):
        GovernedVectorStore(raw, "index", embedder="judge").add_texts(
            [f"from {CANARY}", "a diagnosis"], [{"by": CANARY}, restricted]
        )
    assert [text[:12] for text in endpoint.embedded] == ["from [EMAIL_"]
    stored = raw.get()
    assert (stored["documents"], stored["metadatas"][0]["by"]) == (endpoint.embedded, CANARY)


def test_a_sink_that_takes_everything_embeds_the_unwrapped_requests(serving, endpoint):
    def requests(store):
        endpoint.reset()
        store.add_texts(["one", CANARY])
        store.similarity_search("two")
        return [one.body for one in endpoint.received]

    raw = chroma(endpoint.embeddings())
    with serving():
        assert requests(GovernedVectorStore(raw, "index", embedder="model")) == requests(raw)


@pytest.fixture
def states(cypher, tenant):
    query = "MATCH (c:Copy {tenant: $t}) RETURN c.state AS state ORDER BY c.registered_at"
    return lambda: [row["state"] for row in cypher(query, t=tenant)]


def test_langchain_s_index_takes_labels_and_its_clean_up_is_reported(serving, states):
    store, records = GovernedVectorStore(raw := in_memory(), "index"), InMemoryRecordManager("r")

    def night(text, **fields):
        letter = Document(text, metadata={"provstore": Labels(**fields)})
        with serving():
            done = index([letter], records, store, cleanup="full", key_encoder="sha256")
        return done["num_added"], done["num_skipped"], done["num_deleted"]

    assert [night("a"), night("a"), night("a", sensitivity="RESTRICTED")] == [
        (1, 0, 0),
        (0, 1, 0),
        (1, 0, 1),
    ]
    assert (len(raw.store), states()) == (1, ["attested", "stored"])


def test_a_replaced_document_leaves_nothing_in_a_store_that_merges_metadata(serving, states):
    store = GovernedVectorStore(raw := chroma(embedding()), "index")
    with serving():
        store.add_texts(["first"], [{"by": CANARY}], ids=["note"])
        store.add_texts(["second"], ids=["note"])
        asyncio.run(store.aadd_texts(["third"], ids=["note"]))
    assert raw.get()["documents"] == ["third"]
    assert CANARY not in str(raw.get())
    assert states() == ["attested", "overwritten", "stored"]


def test_a_deletion_that_the_store_ignored_is_not_reported(serving, states):
    class Ignoring(InMemoryVectorStore):
        def delete(self, ids=None, **kwargs):
            return True

    store = GovernedVectorStore(Ignoring(embedding()), "index")
    with serving():
        store.delete(store.add_texts(["a letter"]))
    assert states() == ["stored"]


def test_a_store_that_makes_its_own_ids_keeps_nothing(serving):
    class Numbering(InMemoryVectorStore):
        def add_documents(self, documents, ids=None):
            return super().add_documents(documents, ["1"])

    with serving(), pytest.raises(InvalidRequest, match="ids of its own"):
        GovernedVectorStore(raw := Numbering(embedding()), "index").add_texts(["a letter"])
    assert raw.store == {}


@pytest.fixture(scope="module")
def postgres():
    if not shutil.which("initdb"):
        pytest.skip("`initdb` is not on PATH")
    with running_postgres() as url:
        yield url


def awaited_only(postgres, name):
    engine = create_async_engine(postgres.replace("postgresql", "postgresql+psycopg", 1))
    raw = PGVector(embedding(), connection=engine, collection_name=name, async_mode=True)
    return GovernedVectorStore(raw, "index"), engine


@pytest.mark.parametrize("worker", ["awaited", "in a process of its own"])
def test_a_store_that_can_only_be_awaited_is_erased(admin, serving, postgres, tenant, worker):
    async def application():
        store, engine = awaited_only(postgres, tenant)
        async with AsyncClient(admin.url, admin.token) as client:
            for customer in ("ada", "bob"):
                async with serving(customer, client=client):
                    ids = await store.aadd_texts([f"{tenant} {customer}", f"{tenant} draft"])
                    await store.adelete(ids[1:])
            await client.erase("ada")
            outcomes = await awork(client, store) if worker == "awaited" else None
        await engine.dispose()
        return outcomes

    outcomes = asyncio.run(application()) or work(admin, awaited_only(postgres, tenant)[0])
    assert outcomes == {"index": {"verified_absent": 1}}
    with psycopg.connect(postgres) as database:
        rows = "SELECT document FROM langchain_pg_embedding WHERE document LIKE %s"
        assert database.execute(rows, [f"{tenant}%"]).fetchall() == [(f"{tenant} bob",)]


def test_one_call_runs_every_worker_until_it_is_stopped(admin, serving, client_for):
    raws = {sink: in_memory() for sink in ("index", "answers")}
    stores = [GovernedVectorStore(raw, sink) for sink, raw in raws.items()]
    with serving():
        for store in stores:
            store.add_texts(["a letter"])
    sweep, stop = admin.erase("ada"), threading.Event()
    threading.Thread(target=lambda: (admin.wait(sweep), stop.set()), daemon=True).start()
    outcomes = work(admin, *stores, forever=True, stop=stop)
    assert outcomes == {sink: {"verified_absent": 1} for sink in raws}
    assert [raw.store for raw in raws.values()] == [{}, {}]
    with pytest.raises(Forbidden):
        work(client_for("worker", "worker", sinks=["index"]), *stores, forever=True)
    with pytest.raises(InvalidRequest, match="no copies"):
        work(admin, raws["index"])
    with pytest.raises(InvalidRequest, match="sink of its own"):
        work(admin, stores[0], GovernedVectorStore(chroma(embedding()), "index"))


def test_one_call_erases_all_that_an_agent_s_turn_stored(admin, serving, endpoint):
    raw, memories, saver = in_memory(), InMemoryStore(), InMemorySaver()
    store, threads = GovernedVectorStore(raw, "index"), GovernedCheckpointer(saver, "threads")
    memory = GovernedStore(memories, "facts", quarantine="notes")

    @tool
    def remember(text: str) -> str:
        """Remember something."""
        memory.put(("ada",), "said", {"text": text})
        return store.add_texts([text])[0]

    def stored():
        rows = [raw.store, memories.search(()), [*saver.list(None)]]
        return [CANARY in repr(each) for each in rows]

    endpoint.script.append(calls(*[("remember", {"text": CANARY})] * 2))
    model = GovernedChatModel(endpoint.chat_model(), "model")
    agent = create_agent(model, [GovernedTool(remember, "model")], checkpointer=threads)
    with serving():
        agent.invoke({"messages": CANARY}, {"configurable": {"thread_id": "1"}})
    assert stored() == [True] * 3
    admin.erase("ada")
    assert [*work(admin, store, memory, threads)] == ["index", "facts", "notes", "threads"]
    assert stored() == [False] * 3


def test_a_store_names_its_place_and_no_credentials(tmp_path):
    def place(raw):
        return GovernedVectorStore(raw, "index").places[""]

    url = "postgresql+psycopg://app:secret@127.0.0.1:1/shop?password=secret"
    pgvector = PGVector(embedding(), connection=url, collection_name="notes", async_mode=True)
    qdrant = QdrantVectorStore.from_texts([], embedding(), path=str(tmp_path), collection_name="q")
    qdrant.client.close()
    assert place(pgvector) == "PGVector 127.0.0.1:1/shop notes"
    assert place(qdrant) == f"QdrantVectorStore {tmp_path} q"
    assert place(chroma(embedding())) != place(chroma(embedding()))
