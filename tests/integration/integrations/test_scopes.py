import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi import BackgroundTasks, Depends, FastAPI
from fastapi.responses import StreamingResponse
from fastapi.testclient import TestClient

from provstore import AsyncClient, Client
from provstore.errors import InactiveParent, InvalidRequest, NotReleased, Unavailable

PUBLIC = {"sensitivity": "PUBLIC", "purposes": ["*"], "allowed_sinks": ["*"]}


def test_a_step_derives_from_what_was_read_and_returns_its_own_result(admin, serving):
    @admin.step("summarise", model="tiny")
    def summarise(text, *, words):
        return text.split()[:words]

    terms = admin.admit(**PUBLIC)
    with serving(agent="summariser", run_id="run-1") as scope:
        letter = scope.admit()
        scope.read(terms)
        assert summarise("a b c", words=2) == ["a", "b"]
    assert set(scope.last.parent_ids) == {letter.object_id, terms.object_id}
    assert (scope.last.transform, scope.last.source_principal) == ("summarise", "summariser")
    assert (scope.last.sensitivity, scope.last.purposes) == ("PERSONAL", ["support"])
    assert scope.last.expires_at == letter.expires_at


def test_one_name_stands_for_a_list_of_one(serving):
    with serving() as scope:
        letter = scope.admit(purposes="support", subject_ids="someone")
    assert (letter.purposes, len(letter.subject_ids)) == (["support"], 1)


def test_what_is_read_inside_a_step_or_a_generator_counts(admin, serving):
    terms = admin.admit(**PUBLIC, integrity="VERIFIED")

    @admin.step
    def lines():
        yield scope.project(terms, "the terms", "model").content
        yield "never asked for"

    with serving() as scope:
        parts = lines()
        assert next(parts) == "the terms"
        parts.close()
    assert (scope.last.parent_ids, scope.last.integrity) == ([terms.object_id], "ASSERTED")


def test_a_call_s_known_values_add_to_those_of_its_scope(serving):
    with serving(known="Okafor") as scope:
        view = scope.project(scope.admit(), "Okafor, ACC-2041", "judge", known="ACC-2041")
    assert view.removed == {"VALUE": 2}


def test_a_step_that_is_a_sink_gets_redacted_arguments_or_is_not_called(admin, serving):
    calls = []

    def send(text, copy_to=None):
        calls.append((text, copy_to))

    with serving("customer-7"):
        admin.step(sink="judge")(send)("from customer-7", copy_to="ada@example.com")
        with pytest.raises(NotReleased, match="maximum sensitivity"):
            admin.step(sink="public-model")(send)("from customer-7")
    [(text, copy_to)] = calls
    assert text.startswith("from ")
    assert "customer-7" not in text
    assert "ada@" not in copy_to


def test_a_governed_call_fails_outside_a_scope_and_after_it(admin, serving):
    step = admin.step("anything")(lambda: None)
    with pytest.raises(NotReleased, match="no scope is open"):
        step()
    with serving():
        step()
    with pytest.raises(NotReleased, match="no scope is open"):
        step()


def test_a_web_server_s_dependencies_streams_and_tasks_have_their_scope(admin, serving):
    app, scopes, tasks = FastAPI(), {}, []
    step = admin.step("part")(lambda text: text)

    def open_scope(who: str):
        with serving(who) as scopes[who]:
            yield scopes[who]

    def parts():
        yield from map(step, "ab")

    async def async_parts():
        for part in parts():
            yield part

    @app.get("/dependency/{who}")
    def dependency(scope=Depends(open_scope)):
        with scope:
            return step("a") + step("b")

    @app.get("/generator/{who}")
    def generator(who: str):
        def own():
            with serving(who) as scopes[who]:
                yield from scopes[who].carry(parts())

        return StreamingResponse(own())

    @app.get("/response/{who}")
    async def response(who: str):
        with serving(who) as scopes[who]:
            stream = async_parts() if who == "async" else parts()
            return StreamingResponse(scopes[who].carry(stream))

    @app.get("/task/{who}")
    async def task(who: str, background: BackgroundTasks):
        async def later():
            step("a")

        with serving(who) as scopes[who]:
            tasks.append(asyncio.create_task(later()))
            background.add_task(scopes[who].carry(step), "b")
        await tasks[0]
        return "ab"

    paths = ["dependency/ann", "generator/bob", "response/async", "response/cy", "task/di"]
    with TestClient(app) as web:
        assert [web.get(path).text.strip('"') for path in paths] == ["ab"] * 5
    lineages = [admin.explain(scope.last).envelopes for scope in scopes.values()]
    assert [[one.transform for one in lineage] for lineage in lineages] == [["part"] * 2] * 5
    assert len({one.subject_ids[0] for lineage in lineages for one in lineage}) == 5


def test_streams_that_take_turns_keep_their_own_scopes(admin, serving):
    step = admin.step("part")(lambda: None)
    ann, bob = serving("ann"), serving("bob")
    list(zip(*(one.carry(step() for _ in range(2)) for one in (ann, bob)), strict=True))
    assert [len(admin.explain(one.last).envelopes) for one in (ann, bob)] == [2, 2]
    assert ann.last.subject_ids != bob.last.subject_ids


def test_a_generator_that_is_closed_elsewhere_leaves_no_scope_behind(admin, serving):
    def stream():
        with serving():
            yield

    next(parts := stream())
    with ThreadPoolExecutor(1) as pool:
        pool.submit(parts.close).result()
    with pytest.raises(NotReleased, match="no scope is open"):
        admin.step("later")(pytest.fail)()


def test_the_report_says_when_something_read_shortens_the_retention(admin, serving):
    memory = admin.admit(**PUBLIC, retention_days=1)
    with serving() as scope:
        scope.admit(retention_days=2)
        assert scope.report.shortened is None
        scope.read(memory)
        answer = scope.derive("answer")
    assert scope.report.shortened.expires_at == memory.expires_at
    assert f"provstore explain {answer.object_id}" in str(scope.report)


def test_nothing_is_released_with_the_server_down(serving):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        client = Client(f"http://127.0.0.1:{closed.getsockname()[1]}", "token", retries=0)
        with serving(client=client), pytest.raises(Unavailable):
            client.step("send", sink="model")(pytest.fail)("it was called")


def test_missing_labels_are_asked_for_in_the_scope_s_terms(admin):
    scope = admin.scope(subject="ada", purpose="support")
    with scope, pytest.raises(InvalidRequest, match=r"`retention_days` to `client\.scope`"):
        scope.admit()
    with admin.scope(purpose="support") as scope, pytest.raises(InvalidRequest, match="no subject"):
        scope.admit()


def test_a_thread_is_in_the_scope_only_when_it_is_carried(admin, serving):
    step = admin.step("part")(lambda number: number)
    with serving() as scope, ThreadPoolExecutor(4) as pool:
        letter = scope.admit()
        with pytest.raises(NotReleased):
            pool.submit(step, 0).result()
        assert list(pool.map(scope.carry(step), range(8))) == list(range(8))
        whole = scope.derive("join")
    ancestors = admin.explain(whole).envelopes
    assert [one.transform for one in ancestors].count("part") == 8
    assert letter.object_id in {one.object_id for one in ancestors}


def _own_lineage(admin, results):
    for letter, product in results:
        explanation = admin.explain(product)
        assert explanation.source_ids == [letter.object_id]
        assert len(explanation.envelopes) == 3
        assert product.subject_ids == letter.subject_ids
    assert len({letter.subject_ids[0] for letter, _ in results}) == 50


def test_fifty_tasks_never_mix_parents(admin, serving):
    async def run():
        async with AsyncClient(admin.url, admin.token) as client:
            everyone = asyncio.Barrier(50)

            @client.step
            async def think():
                await everyone.wait()

            async def serve(number):
                async with serving(f"customer-{number}", client) as scope:
                    letter = await scope.admit()
                    await think()
                    await asyncio.to_thread(client.step("blocking")(lambda: None))
                    return letter, scope.last

            return await asyncio.gather(*map(serve, range(50)))

    _own_lineage(admin, asyncio.run(run()))


def test_fifty_threads_never_mix_parents(admin, serving):
    think = admin.step("think")(threading.Barrier(50, timeout=120).wait)

    def serve(number):
        with serving(f"customer-{number}") as scope:
            letter = scope.admit()
            think()
            return letter, scope.derive("answer")

    with ThreadPoolExecutor(50) as pool:
        _own_lineage(admin, list(pool.map(serve, range(50))))


def test_an_asynchronous_generator_is_a_step_under_a_blocking_client(admin, serving):
    @admin.step
    async def words():
        yield "one"

    async def run():
        with serving() as scope:
            letter = scope.admit()
            assert [word async for word in words()] == ["one"]
        assert scope.last.parent_ids == [letter.object_id]

    asyncio.run(run())


def test_nested_scopes_share_lineage_without_mixing_customers(admin, serving):
    template = admin.admit(**PUBLIC)
    with admin.scope(purpose="support") as job:
        job.read(template)
        for customer in ("ada", "bob"):
            with serving(customer) as scope:
                with serving(customer) as inner:
                    letter = inner.admit()
                assert set(scope.parent_ids) == {template.object_id, letter.object_id}
        assert job.parent_ids == [template.object_id]


def test_a_chat_rebuilds_its_context_from_the_live_messages(admin, serving):
    history = []
    with serving() as scope:
        for turn in range(3):
            history.append((scope.admit(), f"question {turn}"))
            history.append((scope.derive("answer"), f"answer {turn}"))
        admin.erase(object_ids=history[2][0])
        with pytest.raises(InactiveParent):
            scope.derive("answer")
        live = scope.rebuild(history, "model")
        reply = scope.derive("answer")
    assert [text for _, text in live] == ["question 0", "answer 0", "question 2"]
    assert set(reply.parent_ids) == {history[1][0].object_id, history[4][0].object_id}


def test_kept_content_is_a_copy_of_something_derived_from_what_was_read(admin, serving):
    shelf = {}
    with serving() as scope:
        letter = scope.admit()
        assert scope.keep("a note", "notes", "key", shelf.__setitem__, shelf.pop)
        assert not scope.keep("a claim", "facts", "other", shelf.__setitem__)
    assert shelf == {"key": "a note"}
    admin.erase(object_ids=letter)
    assert [task.locator for task in admin.claim_tasks("notes").tasks] == ["key"]


def test_an_observer_withholds_nothing_and_says_what_it_would_have(admin, serving, caplog):
    with serving(observe_only=True) as scope:
        letter = scope.admit()
        assert scope.show("ada@example.com", "judge").content == "ada@example.com"
        assert not scope.project(letter, "a letter", "public-model").allowed
        admin.erase(object_ids=letter)
        assert admin.step("go-on")(lambda: "result")() == "result"
    assert scope.report.denied == {("public-model", "too-sensitive"): 1}
    assert scope.report.unrecorded == {"inactive-parent": 1}
    assert "OBSERVE-ONLY" in caplog.text
    assert "1 would have been withheld" in caplog.text


CASE = ("support", "ada")
HANDING_BACK = {
    "project": lambda client, note: client.project(note, "text", "index", *CASE),
    "project_many": lambda client, note: client.project_many([(note, "text")], "index", *CASE),
    "project_for_judge": lambda client, note: client.project_for_judge(note, "x", "index", *CASE),
    "judge": lambda client, note: client.judge(note, "x", "index", *CASE, judges={"index": len}),
    "cached": lambda client, note: client.cached({}, "why", lambda: "text", note, "index", *CASE),
}


@pytest.fixture
def diagnosis(admin):
    labels = PUBLIC | {"sensitivity": "RESTRICTED", "subject_ids": "ada", "retention_days": 1}
    return admin.admit(**labels)


@pytest.mark.parametrize("call", HANDING_BACK)
def test_what_the_client_hands_back_in_a_scope_counts_as_read(admin, serving, diagnosis, call):
    with serving() as scope:
        assert scope.show("a prompt", "model")
        HANDING_BACK[call](admin, diagnosis)
        assert scope.show("a prompt that quotes it", "model").reason == "too-sensitive"


def test_a_denied_view_and_another_tenants_are_not_read(admin, client_for, serving, diagnosis):
    other = client_for("app", "writer", tenant=f"{admin.whoami().tenant}-b")
    with serving() as scope:
        assert not admin.project(diagnosis, "text", "model", *CASE)
        assert other.project(other.admit(**PUBLIC), "text", "model", *CASE)
        assert scope.parent_ids == []


@pytest.mark.parametrize("form", ["blocking", "async"])
def test_a_cached_answer_derives_from_what_was_read_to_make_it(admin, serving, diagnosis, form):
    terms, cache = admin.admit(**PUBLIC), {}

    def ask(client):
        with serving(client=client) as scope:
            yield client.cached(
                cache, "why", lambda: scope.read(diagnosis) or "asthma", terms, "answers", *CASE
            )

    async def awaited():
        async with AsyncClient(admin.url, admin.token) as client:
            return [await answer for answer in ask(client)]

    [answer] = ask(admin) if form == "blocking" else asyncio.run(awaited())
    assert (answer.content, answer.reason, cache) == ("asthma", "too-sensitive", {})
    assert set(admin.get(answer.object_id).parent_ids) == {terms.object_id, diagnosis.object_id}
