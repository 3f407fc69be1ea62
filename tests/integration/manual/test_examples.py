"""The README's example, the tutorial and examples/, each pasted into an empty folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import provstore
from provstore.launch.local import local

ROOT = Path(__file__).parents[3]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.fixture
def paste(neo4j_server, tenant, tmp_path, monkeypatch, capsys):
    """Run code and give what it printed. Its server uses a new tenant of the tests' Neo4j."""
    names = {"__name__": "__main__"}

    def on_the_shared_database(*arguments, **options):
        store = stack.enter_context(local(*arguments, **options, **neo4j_server.settings))
        admin = store.client("admin", "admin", tenant=tenant)
        admin.client = lambda name, *roles: store.client(name, *roles, tenant=tenant)
        return admin

    def run(code):
        exec(code, names)
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(provstore, "local", on_the_shared_database, raising=False)
    with ExitStack() as stack:
        yield run


@pytest.fixture
def run_example(paste):
    return lambda name: paste((ROOT / f"examples/{name}.py").read_text()).splitlines()


@pytest.fixture
def readme():
    """The example, and the output that its comments promise."""
    [code] = [text for language, text in blocks("README.md") if language == "python"]
    return code, re.findall(r"print\(.*\)  # (.*)", code)


def test_the_readmes_example_prints_what_it_says(paste, readme):
    code, promised = readme
    assert paste(code).splitlines() == promised == ["PERSONAL", "ERASED"]


@pytest.mark.long_only
def test_the_readmes_example_runs_with_a_neo4j_of_its_own(readme, tmp_path):
    code, promised = readme
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output.splitlines() == promised


def test_the_tutorial_prints_what_it_shows(paste):
    printed = ""
    for language, text in blocks("docs/tutorial.md"):
        if language == "toml":
            Path("policy.toml").write_text(text)
        elif language == "python":
            assert printed == "", "the page does not show this output"
            printed = paste(text)
        else:
            assert re.fullmatch(re.escape(text).replace("…", r"\S+"), printed), printed
            printed = ""
    assert printed == ""
    assert list(Path("case-files").iterdir()) == []


def test_plain(run_example):
    *views, descendant = lines = run_example("plain")
    decisions = [line.split()[1] for line in views]
    assert decisions == ["ALLOW", "ALLOW_METADATA", "QUARANTINE", "DENY"]
    assert "was charged twice" in views[0]
    assert "ada@" not in str(lines)
    assert descendant == "summarise made a PERSONAL, UNTRUSTED descendant"


def test_rag(run_example):
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    except OSError:
        pytest.skip("the embedding model cannot be downloaded")
    assert run_example("rag") == [
        "ada: You wrote: My card was charged twice for the kettle.",
        "bob: You wrote: You billed me two times for one toaster.",
        "Erasure of ada: complete",
        "Points left in Qdrant: 2",
        "The answer to ada is ERASED",
        "The answer to bob is ACTIVE",
    ]


def test_agent(run_example):
    assert run_example("agent") == [
        "Agent: I have noted your new address.",
        "Remembered: None",
        "In quarantine: {'address': '4 Mill Lane'}",
        "Remembered: {'address': '4 Mill Lane'}",
        "Erasure of ada: complete",
        "Checkpoints left: 0",
    ]


def test_service(run_example):
    answer, erasure = run_example("service")
    assert answer.startswith("The model saw: I am [EMAIL_")
    assert erasure == "Erasure of ada: complete; to be told: ['model']"


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl(client_for):
    caller = client_for("curl-example", "writer", "privacy")
    login = {"PROVSTORE_URL": caller.url, "PROVSTORE_TOKEN": caller.token}
    output = subprocess.check_output(["sh", ROOT / "examples/curl.sh"], env=os.environ | login)
    _, summary, before, descendants, _, after = map(json.loads, output.splitlines())
    assert (summary["clamped"], descendants["count"]) == (["sensitivity"], 1)
    assert [one["decisions"][0]["decision"] for one in (before, after)] == ["ALLOW", "DENY"]
