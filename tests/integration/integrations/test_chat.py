import asyncio
import time

import pytest
from langchain.agents import create_agent
from langchain_core.caches import InMemoryCache
from langchain_core.globals import set_llm_cache
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool
from pydantic import BaseModel

from provstore.errors import InvalidRequest, NotReleased
from provstore.integrations.langchain import (
    GovernedChatModel,
    GovernedTool,
    GovernedVectorStore,
    mark,
    object_id_of,
)
from tests.integration.integrations.doubles import Witness, in_memory

RANDOM_ID = "01a2e17d-ada6-7580-8433-1d8b9c6133eb"
TRUSTED = {
    "sensitivity": "PUBLIC",
    "purposes": ["*"],
    "allowed_sinks": ["*"],
    "integrity": "VERIFIED",
}


@pytest.fixture
def witness():
    return Witness()


@pytest.fixture
def model(witness):
    return GovernedChatModel(witness, "model")


@pytest.fixture
def chat(model, serving):
    """One turn of a conversation whose history outlives each turn's scope."""

    def turn(text, **options):
        with serving(**options):
            turn.history.append(HumanMessage(text))
            turn.history.append(model.invoke(turn.history))
        return turn.history[-1]

    turn.history = [SystemMessage("Be brief.")]
    return turn


def said(messages):
    return [message.text for message in messages]


def calling(name, **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": "call-1"}])


@tool
def look_up(note: str, account: str = "") -> str:
    """Look something up."""
    return f"found {note}|{account}"


def test_an_answer_derives_from_all_it_was_shown_and_is_at_most_asserted(admin, serving, model):
    terms, question = admin.admit(**TRUSTED), admin.admit(**TRUSTED)
    with serving() as scope:
        scope.read(terms)
        trusting = admin.get(object_id_of(model.invoke([mark(HumanMessage("why?"), question)])))
        doubting = admin.get(object_id_of(model.invoke("and anything else")))
    assert set(trusting.parent_ids) == {terms.object_id, question.object_id}
    assert (trusting.integrity, trusting.sensitivity) == ("ASSERTED", "PERSONAL")
    assert doubting.integrity == "UNTRUSTED"


async def _joined(chunks):
    first, *rest = [chunk async for chunk in chunks]
    return sum(rest, first)


FORMS = {
    "batch": lambda model: model.batch(["a", "b"])[1],
    "abatch": lambda model: asyncio.run(model.abatch(["a", "b"]))[1],
    "stream": lambda model: sum(chunks := model.stream("a"), next(chunks)),
    "astream": lambda model: asyncio.run(_joined(model.astream("a"))),
    "events": lambda model: model.stream_events("a", version="v3").output,
    "tools": lambda model: model.bind_tools([look_up]).invoke("a"),
}


@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_call_gives_a_recorded_answer(admin, serving, model, form):
    with serving() as scope:
        letter = scope.admit()
        reply = FORMS[form](model)
    assert reply.text == "an answer"
    assert admin.explain(object_id_of(reply)).source_ids == [letter.object_id]


def test_a_model_that_cannot_stream_still_does_when_wrapped(serving):
    model = GovernedChatModel(FakeMessagesListChatModel(responses=[calling("f", x=1)]), "model")
    with serving():
        reply = FORMS["stream"](model)
    assert (reply.tool_calls[0]["args"], bool(object_id_of(reply))) == ({"x": 1}, True)


def test_structured_output_comes_through_the_gate(serving, witness, model):
    class Verdict(BaseModel):
        upheld: bool

    witness.script.append(calling("Verdict", upheld=True))
    with serving() as scope:
        assert model.with_structured_output(Verdict).invoke("well?") == Verdict(upheld=True)
    assert scope.last.transform == "answer"


def test_a_denied_call_reaches_no_model_and_records_no_answer(admin, serving, witness):
    with serving() as scope, pytest.raises(NotReleased, match="maximum sensitivity"):  # noqa: PT012
        letter = scope.admit()
        GovernedChatModel(witness, "public-model").invoke("a question")
    assert witness.seen == []
    assert [one.transform for one in admin.descendants(letter).envelopes] == ["prompt"]


def test_a_redacting_sink_sees_no_identifier_in_any_part_of_a_message(serving, witness):
    call = calling("look_up", note="ada@example.com")
    call.additional_kwargs["raw"] = "ada@example.com"
    blocks = HumanMessage([{"type": "text", "text": "I am customer-7"}], name="customer-7")
    judge = GovernedChatModel(witness, "judge")
    with serving("customer-7"):
        judge.invoke([SystemMessage("Write to ada@example.com"), call, blocks])
        with pytest.raises(NotReleased, match="type 'image'"):
            judge.invoke(
                [HumanMessage([{"type": "image", "base64": "AA", "mime_type": "image/png"}])]
            )
    [shown] = map(repr, witness.seen)
    assert "I am " in shown
    assert not any(value in shown for value in ("ada@", "customer-7"))


def test_langchain_s_own_cache_never_answers(serving, witness, model):
    set_llm_cache(cache := InMemoryCache())
    try:
        for customer in ("ada", "bob"):
            with serving(customer):
                GovernedChatModel(witness, "model").invoke("my balance?")
    finally:
        set_llm_cache(None)
    assert (len(witness.seen), cache._cache) == (2, {})
    with pytest.raises(InvalidRequest, match="no cache of its own"):
        GovernedChatModel(Witness(cache=cache), "model")


def test_erasure_reaches_caches_and_later_turns(admin, serving, witness, model, chat):
    index, cache = (GovernedVectorStore(in_memory(), sink) for sink in ("index", "answers"))
    chat("hello")
    with serving():
        index.add_texts(["the secret"])
    with serving() as scope:
        [note] = index.similarity_search("x")
        [secret_id] = scope.parent_ids
        chat(f"explain {note.page_content}")
        cached = cache.add_texts(["about the secret"])
    later = chat("thanks")
    admin.erase(object_ids=secret_id)
    assert admin.get(object_id_of(later)).status == "ERASED"
    assert admin.work("answers", cache) == {"verified_absent": 1}
    assert cache.present(cached) == []
    reply = chat("go on")
    assert said(witness.seen[-1]) == ["Be brief.", "hello", "an answer", "thanks", "go on"]
    assert reply.response_metadata["provstore"]["left_out"] == 3
    assert admin.get(object_id_of(reply)).status == "ACTIVE"


def test_an_expired_message_does_not_end_the_conversation(admin, witness, chat):
    first = chat("short-lived", retention_days=2 / 86_400)
    ends = admin.get(object_id_of(first)).expires_at.timestamp()
    time.sleep(max(0, ends - time.time()) + 0.05)
    chat("still here")
    assert said(witness.seen[-1]) == ["Be brief.", "still here"]


@pytest.mark.parametrize("awaited", [False, True])
def test_a_long_scope_goes_on_only_once_it_has_rebuilt(admin, serving, model, awaited):
    with serving():
        history = [HumanMessage("one")]
        history += [model.invoke(history), HumanMessage("two")]
        history += [model.invoke(history), HumanMessage("three")]
        admin.erase(object_ids=object_id_of(history[3]))
        with pytest.raises(NotReleased, match="erased"):
            model.invoke(history)
        history = asyncio.run(model.arebuild(history)) if awaited else model.rebuild(history)
        assert said(history) == ["one", "an answer", "two", "three"]
        assert model.invoke(history).text == "an answer"


def test_another_customer_s_history_is_refused_and_not_dropped(chat):
    chat("I am Ada")
    with pytest.raises(NotReleased, match="outside the request's scope"):
        chat("I am Bob", subject="bob")


def test_a_message_shared_by_customers_is_left_as_it_is(serving, model):
    shared = HumanMessage("Summarise the case.")
    for customer in ("ada", "bob"):
        with serving(customer):
            model.invoke([shared])
    assert shared == HumanMessage("Summarise the case.")


def test_a_long_chat_makes_a_linear_number_of_edges(admin, witness, chat, count, long_run):
    half = 2_500 if long_run else 40
    edges = []
    for turn in range(2 * half):
        last = chat(f"question {turn}")
        del witness.seen[:-1]
        if turn + 1 in (half, 2 * half):
            edges.append(count())
    assert len(witness.seen[-1]) == 4 * half
    assert edges[0] <= 16 * half
    assert edges[1] - edges[0] <= edges[0] + 16
    assert admin.descendants(object_id_of(chat.history[2])).count == 2 * half - 1
    assert len(admin.get(object_id_of(last)).parent_ids) == 2


def test_an_agent_s_tool_call_is_decided_and_its_result_is_untrusted(
    admin, serving, witness, model
):
    witness.script.append(calling("look_up", note="ask ada@example.com", account="12345"))
    agent = create_agent(model, [GovernedTool(look_up, "crm", sensitivity="PERSONAL")])
    with serving():
        _, call, result, answer = agent.invoke({"messages": "help"})["messages"]
    assert result.text.startswith("found ask ")
    assert not any(value in result.text for value in ("ada@", "12345"))
    assert admin.get(object_id_of(result)).integrity == "UNTRUSTED"
    ancestors = {one.object_id for one in admin.explain(object_id_of(answer)).envelopes}
    assert {object_id_of(call), object_id_of(result)} < ancestors


def test_a_denied_tool_is_not_run_and_the_agent_is_told(serving, witness, model):
    witness.script.append(calling("look_up", note="pay"))
    payments = GovernedTool(look_up, "payments")
    with serving():
        state = asyncio.run(create_agent(model, [payments]).ainvoke({"messages": "pay me"}))
        with pytest.raises(NotReleased, match="minimum integrity"):
            payments.invoke({"note": "pay"})
    refusal = state["messages"][2]
    assert (refusal.status, "found" in refusal.text) == ("error", False)


def test_a_tool_call_goes_with_its_erased_result(admin, serving, witness, model):
    witness.script.append(calling("look_up", note="x"))
    with serving():
        history = create_agent(model, [GovernedTool(look_up, "model")]).invoke({"messages": "help"})
    admin.erase(object_ids=object_id_of(history["messages"][2]))
    with serving():
        model.invoke([*history["messages"], HumanMessage("again")])
    assert said(witness.seen[-1]) == ["help", "again"]


@pytest.mark.parametrize(("known", "is_shown"), [("ada", True), (RANDOM_ID, False)])
def test_a_denial_names_a_random_id_whole_or_not_at_all(admin, serving, known, is_shown):
    labels = {"sensitivity": "INTERNAL", "purposes": "*", "allowed_sinks": "index"}
    with serving(known=[known]) as scope:
        scope.read(admin.admit(object_id=RANDOM_ID, **labels))
        with pytest.raises(NotReleased) as denied:
            admin.step(sink="model")(lambda text: text)("hello")
    assert (RANDOM_ID in str(denied.value), RANDOM_ID[:8] in str(denied.value)) == (is_shown,) * 2
