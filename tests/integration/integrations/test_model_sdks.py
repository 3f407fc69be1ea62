"""The real SDKs over governed clients, judged by what a local endpoint receives."""

import asyncio
import json
import pickle
import re
import ssl
from functools import partial

import anthropic
import openai
import pytest
from langchain_openai import ChatOpenAI, OpenAIEmbeddings

from provstore import NotReleased
from provstore.client.views.tokens import TOKEN
from provstore.errors import InvalidRequest
from provstore.integrations.http import agoverned, governed, http_clients
from tests.integration.integrations.providers import Providers

EMAIL = "max@example.com"
SAID = f"I am Max, {EMAIL}, and was charged twice."
ASKED = [{"role": "user", "content": SAID}]
MODEL = "model-2024-08"
SCHEMA = {"type": "object", "properties": {"max_age": {"type": "integer", "maximum": 9}}}

# For each API: its SDK, its method and its arguments.
APIS = {
    "chat": (
        "OpenAI",
        lambda sdk: sdk.chat.completions.create,
        {
            "messages": ASKED,
            "max_tokens": 2024,
            "user": EMAIL,
            "tools": [{"type": "function", "function": {"name": "find", "parameters": SCHEMA}}],
        },
    ),
    "responses": (
        "OpenAI",
        lambda sdk: sdk.responses.create,
        {
            "input": ASKED,
            "instructions": f"Write to {EMAIL}.",
            "max_output_tokens": 2024,
            "tools": [{"type": "function", "name": "find", "parameters": SCHEMA}],
        },
    ),
    "messages": (
        "Anthropic",
        lambda sdk: sdk.messages.create,
        {
            "messages": ASKED,
            "system": f"Write to {EMAIL}.",
            "max_tokens": 2024,
            "tools": [{"name": "find", "input_schema": SCHEMA}],
        },
    ),
    "embeddings": ("OpenAI", lambda sdk: sdk.embeddings.create, {"input": [SAID]}),
}
WAYS = [
    pytest.param((api, form), id=f"{api}-{form}")
    for api in APIS
    for form in ("blocking", "async", "streamed", "async-streamed")
    if not (api == "embeddings" and "streamed" in form)
]


@pytest.fixture(scope="module")
def _providers():
    with Providers() as providers:
        yield providers


@pytest.fixture
def endpoint(_providers):
    _providers.reset()
    return _providers


@pytest.fixture(scope="module")
def tls():
    """Loading the certificates anew for each client would take most of these tests' time."""

    return ssl.create_default_context()


@pytest.fixture
def sdk(endpoint, tls):
    def make(sink, name="OpenAI", **options):
        module, path = (openai, "/v1") if name.endswith("OpenAI") else (anthropic, "")
        client = (agoverned if name.startswith("Async") else governed)(sink, verify=tls)
        options = {"base_url": endpoint.url + path, "api_key": "none"} | options
        return getattr(module, name)(http_client=client, **options)

    return make


@pytest.fixture
def ask(sdk):
    """Call one API in one form, and give the answer as JSON text."""

    def ask(way, sink):
        (name, method, arguments), form = APIS[way[0]], way[1]
        arguments = arguments | {"model": MODEL} | ({"stream": True} if "streamed" in form else {})

        async def awaited():
            async with sdk(sink, f"Async{name}") as client:
                answer = await method(client)(**arguments)
                return [part async for part in answer] if "streamed" in form else [answer]

        if "async" in form:
            parts = asyncio.run(awaited())
        else:
            answer = method(sdk(sink, name))(**arguments)
            parts = list(answer) if "streamed" in form else [answer]
        return "".join(part.to_json(warnings=False) for part in parts)

    return ask


@pytest.mark.parametrize("way", WAYS)
def test_a_request_arrives_redacted_and_otherwise_unchanged(way, ask, serving, endpoint):
    with serving("2024", known=["Max"]):
        answer = ask(way, "judge")
    [received] = endpoint.received
    expected = json.dumps(APIS[way[0]][2] | {"model": MODEL})
    expected = json.loads(re.sub(f"{EMAIL}|Max", "*", expected))
    arrived = json.loads(TOKEN.sub("*", received.body.decode()))
    assert arrived.items() >= expected.items()
    assert EMAIL not in endpoint.everything
    assert ("embedding" if way[0] == "embeddings" else "an an") in answer


@pytest.mark.parametrize("way", WAYS)
def test_a_denial_sends_nothing_and_is_not_retried(way, ask, serving, endpoint, count):
    with serving(), pytest.raises(NotReleased, match="takes at most INTERNAL") as denial:
        ask(way, "public-model")
    assert (endpoint.received, count("Disclosure")) == ([], 1)
    copy = pickle.loads(pickle.dumps(denial.value))
    assert (type(copy), copy.reason) == (NotReleased, "too-sensitive")


@pytest.mark.parametrize("api", APIS)
def test_an_erasure_takes_the_answer_and_names_the_provider(api, ask, serving, admin, requests_of):
    with serving() as scope:
        letter, paths = scope.admit(), requests_of(admin)
        ask((api, "blocking"), "model")
    assert paths == ["/v1/steps"]
    prompt, answer = admin.descendants(letter).envelopes
    assert (prompt.transform, answer.transform) == ("prompt", "answer")
    assert scope.parent_ids == [answer.object_id]
    sweep = admin.wait(admin.erase("ada"))
    assert admin.get(answer).status == "ERASED"
    assert [one.sink for one in sweep.recipients] == ["model"]


def test_a_full_sink_gets_the_very_bytes_that_the_sdk_made(ask, serving, endpoint):
    _, method, arguments = APIS["chat"]
    method(openai.OpenAI(base_url=f"{endpoint.url}/v1", api_key="none"))(**arguments, model=MODEL)
    with serving(known=["Max"]):
        ask(("chat", "blocking"), "model")
    plain, through_the_gate = endpoint.received
    assert through_the_gate == plain


def test_an_observer_sends_what_would_be_denied(ask, serving, endpoint):
    with serving(observe_only=True) as scope:
        ask(("messages", "blocking"), "public-model")
    assert endpoint.received[0].json["messages"] == ASKED
    assert scope.report.denied == {("public-model", "too-sensitive"): 1}


def test_headers_and_the_address_are_reduced_but_not_credentials(sdk, serving, endpoint):
    client = sdk("judge", api_key="key-2024", default_query={"api-version": "2024-10-21"})
    with serving("2024"):
        client.chat.completions.create(
            model=MODEL,
            messages=ASKED,
            extra_headers={"Helicone-User-Id": EMAIL, "Helicone-Auth": "2024", "X-Title": "a%2Fb"},
            extra_query={"for": EMAIL},
            extra_body={"new_field": {EMAIL: [EMAIL]}},
        )
        client.get(f"/users/{EMAIL}/2024/{MODEL}", cast_to=object)
    chat, other = endpoint.received
    assert "example.com" not in endpoint.everything
    assert "api-version=2024-10-21" in chat.path
    headers = {name.lower(): value for name, value in chat.headers.items()}
    kept = {"authorization": "Bearer key-2024", "helicone-auth": "2024", "x-title": "a%2Fb"}
    assert headers.items() >= kept.items()
    assert TOKEN.sub("*", other.path).startswith(f"/v1/users/*/*/{MODEL}?")


def test_an_upload_goes_only_to_a_sink_that_takes_full_payloads(sdk, serving, endpoint):
    upload = {"file": ("letter.txt", SAID.encode()), "purpose": "assistants"}
    with serving():
        with pytest.raises(NotReleased) as refusal:
            sdk("judge").files.create(**upload)
        assert (refusal.value.reason, endpoint.received) == ("unreadable", [])
        sdk("model").files.create(**upload)
    assert SAID in endpoint.everything


def test_token_arrays_and_websockets_are_refused(sdk, serving, endpoint):
    with serving():
        with pytest.raises(NotReleased, match="token numbers"):
            sdk("judge").embeddings.create(model=MODEL, input=[[40, 1097]])
        with pytest.raises(NotReleased, match="WebSocket"):
            governed("model").get(endpoint.url, headers={"Upgrade": "websocket"})
    assert endpoint.received == []


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_mistakes_arrive_as_themselves(api, ask, serving, endpoint):
    with pytest.raises(NotReleased, match="no scope is open"):
        ask((api, "blocking"), "model")
    with serving(), pytest.raises(InvalidRequest, match="modle"):
        ask((api, "async"), "modle")
    assert endpoint.received == []


def test_a_proxy_from_the_environment_is_used(sdk, serving, endpoint, monkeypatch):
    monkeypatch.setenv("http_proxy", endpoint.url)
    monkeypatch.setenv("no_proxy", "")
    with Providers() as behind, serving():
        client = sdk("judge", base_url=f"{behind.url}/v1")
        client.chat.completions.create(model=MODEL, messages=ASKED)
    assert [one.path for one in endpoint.received] == [f"{behind.url}/v1/chat/completions"]
    assert EMAIL not in endpoint.everything


def test_both_clients_gate_a_frameworks_blocking_and_async_calls(serving, endpoint, tls):
    model = endpoint.chat_model(**http_clients(ChatOpenAI, "judge", verify=tls))
    embeddings = endpoint.embeddings(**http_clients(OpenAIEmbeddings, "judge", verify=tls))

    async def awaited():
        await model.ainvoke(SAID)
        await embeddings.aembed_query(SAID)

    with serving():
        model.invoke(SAID)
        embeddings.embed_query(SAID)
        asyncio.run(awaited())
    assert endpoint.everything.count("charged twice") == 4
    assert EMAIL not in endpoint.everything


def test_a_class_that_would_ignore_one_client_is_refused():
    with pytest.raises(InvalidRequest, match="OpenAI does not take both"):
        http_clients(openai.OpenAI, "model")


def test_a_turn_that_the_provider_holds_is_continued_only_with_its_lineage(sdk, serving, endpoint):
    create = partial(sdk("model").responses.create, model=MODEL, input=SAID)
    with serving() as scope:
        create(previous_response_id=create().id)
        earlier = scope.headers()
    endpoint.reset()
    with serving() as scope:
        scope.admit()
        for field in ("previous_response_id", "conversation"):
            with pytest.raises(NotReleased, match=f"(?s){field}.*continues="):
                create(**{field: "resp_1"})
    assert endpoint.received == []
    for options in ({"continues": earlier}, {"observe_only": True}):
        with serving(**options):
            create(previous_response_id="resp_1")
    assert [one.json["previous_response_id"] for one in endpoint.received] == ["resp_1"] * 2
