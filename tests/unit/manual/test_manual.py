"""The README and the manual say what is so."""

import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from typer import Context
from typer.main import get_command

from provstore.cli import build_app
from provstore.model.policy import Policy, Sink

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_manual_stays_short_enough_to_read():
    assert sum(len(page.read_text().split()) for page in PAGES) < 30_000


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [text for language, text in found if language in languages]


def exists(page, target):
    path, _, anchor = target.partition("#")
    file = page.parent / path if path else page
    if not (file.exists() and anchor):
        return file.exists()
    headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
    return anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    targets = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text())
    assert [target for target in targets if not exists(page, target)] == []


def test_the_pages_that_the_code_names_exist():
    code = "".join(file.read_text() for file in (ROOT / "provstore").rglob("*.py"))
    named = set(re.findall(r"docs/[\w-]+\.md", code))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_every_command_that_is_shown_exists_and_takes_those_options():
    script = "".join(text for page in PAGES for text in blocks(page, "bash", "sh", "console"))
    lines = re.findall(r"^(?:\$ )?provstore (.*)", script.replace("\\\n", ""), re.M)
    assert len(lines) > 30
    root = get_command(build_app())
    for line in lines:
        command, words = root, shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_parser(Context(command)).parse_args(words)


def test_every_policy_that_is_shown_is_valid():
    shown = [text for page in PAGES for text in blocks(page, "toml") if "[project" not in text]
    for text in [*shown, (ROOT / "examples/policy.toml").read_text()]:
        assert Policy.parse(text) != Policy()


def test_the_page_on_the_policy_has_every_key_of_a_sink():
    page = (ROOT / "docs/policy.md").read_text()
    assert [key for key in Sink.model_fields if f"`{key}`" not in page] == []


# What the manual of release 0.1.0 showed. A program that follows it must keep working.
RELEASED = """
    Client AsyncClient Envelope ProvstoreError local errors.NotReleased drawing.svg
    client.views.lay_out_evidence client.views.Item evaluation.evaluate
    integrations.langchain.GovernedChatModel integrations.langchain.GovernedTool
    integrations.langchain.GovernedVectorStore integrations.langchain.GovernedRetriever
    integrations.langchain.Labels integrations.langchain.object_id_of
    integrations.langgraph.GovernedCheckpointer integrations.langgraph.GovernedStore
    integrations.langgraph.Labelled integrations.opentelemetry.GovernedSpanExporter
    recall.connector.ConnectorError recall.connector.StoreFault recall.receipts.verify
    recall.connectors.qdrant.Qdrant recall.connectors.chroma.Chroma recall.connectors.sql.Sql
    recall.connectors.redis.Redis recall.connectors.files.Files recall.connectors.webhook.Webhook
"""
# Dotted names that are a span's attributes, an entry point's group or a file.
NOT_CODE = {"connectors", "decisions", "object_ids", "policy_version"}
NOT_CODE |= {"truncated", "pub"}


def shown_paths():
    text = "".join(page.read_text() for page in PAGES)
    dotted = set(re.findall(r"\bprovstore\.(\w+(?:\.\w+)*)", text)) - NOT_CODE
    for module, names in re.findall(r"from provstore\.?([\w.]*) import ([\w, ]+)", text):
        dotted |= {f"{module}.{name}".lstrip(".") for name in names.split(", ")}
    return dotted


@pytest.mark.parametrize("path", sorted({*RELEASED.split(), *shown_paths()}))
def test_every_path_that_a_manual_has_shown_can_be_imported(path):
    assert pkgutil.resolve_name(f"provstore.{path}")
