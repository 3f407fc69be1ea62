import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from provstore.errors import SetupError
from provstore.evaluation.complaints.writers import KEY_VARIABLE, EndpointWriter


@pytest.fixture
def endpoint():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            known = (self.path, self.headers["Authorization"]) == (
                "/v1/chat/completions",
                "Bearer k",
            )
            self.send_response(200 if known else 401)
            self.end_headers()
            self.wfile.write(json.dumps(server.answer).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/v1/"
        server.answer = {"choices": [{"message": {"content": "£25 for ORD-1."}}]}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_an_endpoint_drafts_each_prompt_once(endpoint, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "k")
    writer = EndpointWriter("small", endpoint.url)
    assert [writer.draft(["We pay £25."], ["Order ORD-1."]) for _ in "ab"] == ["£25 for ORD-1."] * 2
    _, asked = endpoint.asked
    assert asked["model"] == "small"
    assert "We pay £25.\n\nCase:\nOrder ORD-1." in asked["messages"][0]["content"]
    assert writer.record.startswith("1 of the model's 1 drafts")


@pytest.mark.parametrize(
    ("key", "cause"), [("wrong", "status 401"), ("k", "not a chat completion")]
)
def test_an_endpoint_that_does_not_work_fails_at_once(endpoint, monkeypatch, key, cause):
    monkeypatch.setenv(KEY_VARIABLE, key)
    endpoint.answer = {}
    with pytest.raises(SetupError, match=cause):
        EndpointWriter("small", endpoint.url)
