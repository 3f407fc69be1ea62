"""Exchange from the command line and over plain HTTP."""

import asyncio
import json

import pytest

from provstore import AsyncClient
from tests.integration.exchange.documents import EX, OPEN, provn

STEP = provn("used(ex:step, ex:in, -)", 'wasGeneratedBy(ex:out, ex:step, -, [ex:note="hi"])')
FLAGS = ["--sensitivity", "internal", "--purpose", "audit", "--sink", "*"]
QUERY = {"sensitivity": "INTERNAL", "purpose": ["audit", "search"], "sink": "*"}
PROVN = {"Content-Type": "text/provenance-notation; charset=utf-8"}


@pytest.fixture
def file(tmp_path):
    (tmp_path / "run.PROVN").write_bytes(STEP)
    return tmp_path / "run.PROVN"


def test_import_then_export(cli, file, tmp_path):
    imported = cli("import", file, *FLAGS)
    cli("export", EX + "in", "--out", tmp_path / "family.ttl")

    assert imported.exit_code == 0
    assert "envelopes created  2" in imported.stdout
    assert EX + "note" in imported.stdout
    assert f"prov:wasDerivedFrom <{EX}in>" in (tmp_path / "family.ttl").read_text()
    assert len(json.loads(cli("export", "--format", "PROV-JSON").stdout)["entity"]) == 2


def test_a_dry_run_from_standard_input(cli, envelopes):
    result = cli("import", "-", "--format", "provn", "--dry-run", "--json", *FLAGS, input=STEP)

    assert result.json()["imports"][0]["edges_created"] == 1
    assert envelopes() == {}


def test_a_refusal_names_the_file_and_the_line(cli, file, tmp_path):
    (tmp_path / "broken.ttl").write_text("\n\n<a> <b> .")

    result = cli("import", file, tmp_path / "broken.ttl", *FLAGS)

    assert result.exit_code == 2
    assert "run.PROVN: imported" in result.stdout
    assert "broken.ttl: Line 3" in result.stderr


def test_a_failed_export_leaves_the_file_as_it_was(cli, tmp_path):
    (tmp_path / "out.json").write_text("earlier")

    assert cli("export", "unknown", "--out", tmp_path / "out.json").exit_code == 2

    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_plain_http(http, admin):
    headers = PROVN | {"Provstore-Subjects": "customer-1, case%2C7"}
    query = QUERY | {"retention_days": 30}

    imported = http.post("/v1/prov", params=query, headers=headers, content=STEP)
    exported = http.get("/v1/prov", params={"format": "turtle", "object_id": EX + "out"})

    assert imported.json()["envelopes_created"] == 2
    assert exported.headers["content-type"].startswith("text/turtle")
    assert admin.get(EX + "out").purposes == ["audit", "search"]
    assert admin.erase("case,7").envelope_count == 2


def test_a_subject_is_never_taken_from_the_url(http, envelopes):
    query = QUERY | {"subject_id": "customer-1"}

    assert http.post("/v1/prov", params=query, headers=PROVN, content=STEP).status_code == 422
    assert http.get("/v1/prov", params={"subject_id": "customer-1"}).status_code == 422
    assert envelopes() == {}


def test_an_unknown_content_type_is_refused(http):
    reply = http.post("/v1/prov", params=QUERY, headers={"Content-Type": "text/csv"}, content=STEP)

    assert (reply.status_code, reply.json()["field"]) == (422, "format")


def test_an_empty_set_of_purposes_means_none(admin):
    admin.import_prov(STEP, format="provn", **OPEN | {"purposes": []})

    assert admin.get(EX + "out").purposes == []


def test_the_async_client(admin, file, tmp_path):
    async def exchange():
        async with AsyncClient(admin.url, admin.token) as client:
            await client.import_prov(file, **OPEN)
            await client.export_to(tmp_path / "all.trig")

    asyncio.run(exchange())

    assert (tmp_path / "all.trig").read_bytes() == admin.export(format="trig")


def test_since_takes_a_date_as_people_type_it(admin, cli):
    admin.admit(object_id="letter", **OPEN)
    assert "letter" in cli("export", "--since", "1 Jan 2020").stdout
    assert "letter" not in cli("export", "--since", "2999-01-01").stdout
    assert "put the year first" in cli("export", "--since", "1/2/2020").stderr
