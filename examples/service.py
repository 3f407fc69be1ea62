"""A FastAPI service on the plain OpenAI SDK, and an erasure that names the provider.

It also needs: pip install openai httpx2
"""

import json
from pathlib import Path
from tempfile import mkdtemp

import httpx2
from fastapi import Body, FastAPI
from fastapi.testclient import TestClient
from openai import OpenAI

import provstore
from provstore.integrations.asgi import ScopeMiddleware
from provstore.integrations.http import governed

POLICY = """
[sinks.model]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "redacted"
"""


def echo(request):
    """Stands in for OpenAI, so that the example needs no key. It repeats what it was sent."""
    said = json.loads(request.content)["messages"][-1]["content"]
    message = {"role": "assistant", "content": f"The model saw: {said}"}
    return httpx2.Response(200, json={"choices": [{"index": 0, "message": message}]})


policy = Path(mkdtemp(), "policy.toml")
policy.write_text(POLICY)
client = provstore.local(policy)
app = FastAPI()
openai = OpenAI(api_key="none", http_client=governed("model", transport=httpx2.MockTransport(echo)))
CASE = {"purpose": "support", "retention_days": 90}
# A real service takes the subject from its login.
app.add_middleware(ScopeMiddleware, lambda r: client.scope(subject=r.headers["user"], **CASE))


@app.post("/ask")
def ask(question: str = Body()):
    asked = [{"role": "user", "content": question}]
    return openai.chat.completions.create(model="small", messages=asked).choices[0].message.content


print(TestClient(app).post("/ask", json="I am ada@example.com.", headers={"user": "ada"}).json())
sweep = client.wait(client.erase("ada"))
print(f"Erasure of ada: {sweep.state}; to be told: {[one.sink for one in sweep.recipients]}")
