"""An agent with a tool and a thread, whose long-term memory takes a fact only once it is verified.

It also needs: pip install langgraph
"""

from pathlib import Path
from tempfile import mkdtemp

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime, tools_condition
from langgraph.store.memory import InMemoryStore

import provstore
from provstore.integrations.langchain import GovernedChatModel, GovernedTool
from provstore.integrations.langgraph import GovernedCheckpointer, GovernedStore
from provstore.integrations.workers import work

POLICY = """
[sinks.model]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"

[sinks.orders]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"

[sinks.threads]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
connector = { kind = "worker" }

[sinks.memory]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "ASSERTED"
payload = "full"
connector = { kind = "worker" }

[sinks.memory-candidates]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
retention_days = 14
connector = { kind = "worker" }
"""

# A script stands in for a hosted model, so that the example needs no key.
CALL = {"name": "change_address", "args": {"address": "4 Mill Lane"}, "id": "call-1"}
SCRIPT = iter([AIMessage("", tool_calls=[CALL]), AIMessage("I have noted your new address.")])


@tool
def change_address(address: str, runtime: ToolRuntime) -> str:
    """Remember where the customer lives."""
    runtime.store.put(("customers", "ada"), "address", {"address": address})
    return "noted"


policy = Path(mkdtemp(), "policy.toml")
policy.write_text(POLICY)
client = provstore.local(policy)
model = GovernedChatModel(GenericFakeChatModel(messages=SCRIPT), sink="model")
memory = GovernedStore(InMemoryStore(), sink="memory", quarantine="memory-candidates")
saver = InMemorySaver()
threads = GovernedCheckpointer(saver, sink="threads")

graph = StateGraph(MessagesState)
graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
graph.add_node("tools", ToolNode([GovernedTool(change_address, sink="orders")]))
graph.add_edge(START, "model").add_edge("tools", "model")
graph.add_conditional_edges("model", tools_condition)
agent = graph.compile(checkpointer=threads, store=memory)

thread = {"configurable": {"thread_id": "chat-1"}}
with client.scope(subject="ada", purpose="support", retention_days=365):
    state = agent.invoke({"messages": "I have moved to 4 Mill Lane."}, thread)
    print(f"Agent: {state['messages'][-1].text}")
    print(f"Remembered: {memory.get(('customers', 'ada'), 'address')}")

    [candidate] = memory.candidates()
    print(f"In quarantine: {candidate.value}")

    # Somebody else checks the claim against a source that does not depend on it.
    clerk = client.client("clerk", "authority", "verifier")
    register = clerk.admit(
        sensitivity="INTERNAL", integrity="VERIFIED", purposes=["*"], allowed_sinks=["*"]
    )
    check = clerk.verify(candidate, register, "address-register", "confirmed")
    memory.promote(candidate, check.envelope)
    print(f"Remembered: {memory.get(('customers', 'ada'), 'address').value}")

sweep = client.erase("ada")
work(client, memory, threads)
print(f"Erasure of ada: {client.wait(sweep).state}")
print(f"Checkpoints left: {len(list(saver.list(thread)))}")
