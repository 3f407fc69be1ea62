"""Agent frameworks over governed clients. They are not in `dev`, so only a long check runs this."""

import asyncio

import agents
import pydantic_ai
import pytest
from anthropic import AsyncAnthropic
from llama_index.llms.openai import OpenAI as LlamaIndexModel
from openai import AsyncOpenAI
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from provstore import NotReleased
from provstore.integrations.http import agoverned, http_clients
from tests.integration.integrations.endpoint import calls
from tests.integration.integrations.providers import Providers

SAID = "I am ada@example.com, and was charged twice."
FOUND = "The order of ada@example.com is paid."
agents.set_tracing_disabled(True)  # its exporter has a client of its own


@pytest.fixture
def endpoint():
    with Providers() as providers:
        yield providers


def find_order(number: int) -> str:
    return FOUND


async def pydantic_ai_on_openai(url, sink):
    provider = OpenAIProvider(f"{url}/v1", "none", http_client=agoverned(sink))
    agent = pydantic_ai.Agent(OpenAIChatModel("small", provider=provider), tools=[find_order])
    return (await agent.run(SAID)).output


async def pydantic_ai_on_anthropic(url, sink):
    sdk = AsyncAnthropic(base_url=url, api_key="none", http_client=agoverned(sink))
    model = AnthropicModel("small", provider=AnthropicProvider(anthropic_client=sdk))
    return (await pydantic_ai.Agent(model, tools=[find_order]).run(SAID)).output


async def agents_sdk(url, sink):
    sdk = AsyncOpenAI(base_url=f"{url}/v1", api_key="none", http_client=agoverned(sink))
    model = agents.OpenAIResponsesModel("small", sdk)
    agent = agents.Agent("desk", model=model, tools=[agents.function_tool(find_order)])
    return (await agents.Runner.run(agent, SAID)).final_output


AGENTS = [pydantic_ai_on_openai, pydantic_ai_on_anthropic, agents_sdk]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_run_with_a_tool_is_redacted_and_erased(agent, endpoint, serving, admin):
    endpoint.script = [calls(("find_order", {"number": 7}))]
    with serving() as scope:
        letter = scope.admit()
        assert asyncio.run(agent(endpoint.url, "judge")) == "an answer"
    assert b"is paid" in endpoint.received[1].body
    assert "example.com" not in endpoint.everything
    made = [one.transform for one in admin.descendants(letter).envelopes]
    assert made == ["prompt", "answer"] * 2
    sweep = admin.wait(admin.erase("ada"))
    assert admin.get(scope.last).status == "ERASED"
    assert [one.sink for one in sweep.recipients] == ["judge"]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_denial_ends_the_run_at_once(agent, endpoint, serving, count):
    with serving(), pytest.raises(NotReleased):
        asyncio.run(agent(endpoint.url, "public-model"))
    assert (endpoint.received, count("Disclosure")) == ([], 1)


class Tracer(agents.TracingProcessor):
    """Keeps what the SDK's own exporter would send."""

    def __init__(self):
        self.spans = []

    def on_span_end(self, span):
        self.spans.append(span.export())

    on_trace_start = on_trace_end = on_span_start = shutdown = force_flush = lambda *_: None


@pytest.fixture
def tracer():
    agents.set_trace_processors([tracer := Tracer()])
    agents.set_tracing_disabled(False)
    yield tracer
    agents.set_tracing_disabled(True)


def test_a_run_that_the_agents_sdk_traces_is_refused(endpoint, serving, tracer):
    endpoint.script = [calls(("find_order", {"number": 7}))]
    with serving(), pytest.raises(NotReleased, match="set_tracing_disabled"):
        asyncio.run(agents_sdk(endpoint.url, "judge"))
    assert endpoint.received == []
    assert tracer.spans
    assert "example.com" not in str(tracer.spans)


def test_an_observing_scope_reports_those_traces(endpoint, serving, tracer):
    endpoint.script = [calls(("find_order", {"number": 7}))]
    with serving(observe_only=True) as scope:
        asyncio.run(agents_sdk(endpoint.url, "judge"))
    assert FOUND in str(tracer.spans)
    assert "Agents SDK" in str(scope.report)


def test_llama_index_is_given_both_clients(endpoint, serving):
    clients = http_clients(LlamaIndexModel, "judge")
    model = LlamaIndexModel("gpt-4o", api_base=f"{endpoint.url}/v1", api_key="none", **clients)
    with serving():
        model.complete(SAID)
        asyncio.run(model.acomplete(SAID))
    assert endpoint.everything.count("charged twice") == 2
    assert "example.com" not in endpoint.everything
