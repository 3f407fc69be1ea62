"""No page scans the graph: judged by the plan and the work of every statement that it runs."""

import asyncio
import re
from contextvars import ContextVar

import httpx
import neo4j
import pytest

from provstore.server.api.app import create_app
from provstore.server.graph.read_only import steps
from provstore.server.store import open_store
from tests.integration.installation import eventually
from tests.integration.queries.browsing import LABELS
from tests.integration.queries.scenario import ANN, PURPOSE

BYSTANDERS = 1_000
ANSWERED = 30
ABOUT = ["holdings", "recipients", "erasure-impact"]

statements_of_page = ContextVar("statements_of_page", default=None)


def add_letters(client, names):
    """For each: a subject, a letter, a summary, and a release with its copy."""
    client.record(
        [{"object_id": f"{name}-letter", "subject_ids": [f"id-{name}"], **LABELS} for name in names]
        + [
            {"object_id": name, "parent_ids": [f"{name}-letter"], "transform": "t"}
            for name in names
        ]
    )
    decided = client.decide(
        names, "vault", PURPOSE, [f"id-{n}" for n in names], locators={n: n for n in names}
    )
    client.confirm_copies(decision.copy_id for decision in decided.decisions)


@pytest.fixture
def recording(monkeypatch):
    def record(runner):
        run = runner.run

        def recorded(self, query, parameters=None):
            if (statements := statements_of_page.get()) is not None:
                statements.append((query, within_few_rows(parameters or {})))
            return run(self, query, parameters)

        monkeypatch.setattr(runner, "run", recorded)

    record(neo4j.AsyncSession)
    record(neo4j.AsyncTransaction)


async def visit_every_page(settings, token, pseudonym, sweep_id, hold_id):
    async with open_store(settings) as store:
        transport = httpx.ASGITransport(create_app(store))
        options = {"base_url": "http://127.0.0.1/console", "follow_redirects": True}
        async with httpx.AsyncClient(transport=transport, **options) as browser:
            statements_of_page.set(statements := [])
            first = await browser.post("/sign-in", data={"token": token})
            form = {"form_token": re.search(r'"form_token" value="(.*?)"', first.text)[1]}
            lists = (
                "/requests",
                "/requests?all=yes",
                "/sweeps",
                "/holds",
                "/quarantine",
                "/search",
            )
            asked = [
                {"to": "/console/search", "text": "ann"},
                {"to": "/console/search", "text": "2020-01-01"},
                *({"to": f"/console/query?name={name}", "$subject_ids": ANN} for name in ABOUT),
            ]
            pages = [
                first,
                *[await browser.get(path) for path in lists],
                await browser.get("/person", params={"subject_ids": pseudonym}),
                await browser.get("/object", params={"id": "ann-letter"}),
                await browser.get("/request", params={"id": "DSR-1"}),
                await browser.get("/hold", params={"id": hold_id}),
                await browser.get("/sweep", params={"id": sweep_id}),
                await browser.get("/sweep/receipt", params={"id": sweep_id}),
                *[await browser.post("/ask", data=form | fields) for fields in asked],
            ]
            statements_of_page.set(None)
    assert {page.status_code for page in pages} == {200}
    return {text: given for text, given in statements if "apoc.trigger" not in text}


def within_few_rows(given):
    """A list reads until it is full, so it is tried with limits that the small graph reaches."""
    return given | {name: 2 for name in ("limit", "examined") if name in given}


def profile(driver, text, parameters):
    with driver.session(database="neo4j") as session, session.begin_transaction() as transaction:
        plan = transaction.run(f"PROFILE {text}", parameters).consume().profile
        transaction.rollback()
    return plan


def work(plan):
    return plan["dbHits"] + sum(map(work, plan.get("children", ())))


@pytest.mark.usefixtures("recording")
def test_no_page_does_more_work_in_a_larger_graph(server, admin, driver, cypher, tenant):
    letter = admin.admit(object_id="ann-letter", subject_ids=[ANN], **LABELS)
    admin.derive(letter, "summarise", object_id="ann-summary")
    for sink in ("model", "case-memory", "semantic-memory"):
        admin.decide("ann-summary", sink, PURPOSE, ANN)
    add_letters(admin, ["held", "erased", "popular"])
    hold = admin.hold(
        subject_ids="id-held", ground="dispute", owner="legal", review_on="2030-01-01"
    )
    sweep = admin.erase("id-erased", regulation="GDPR", reference="DSR-1")
    ids = letter.subject_ids[0], sweep.sweep_id, hold.hold_id
    visit = visit_every_page(server.settings, admin.token, *ids)
    statements = asyncio.run(visit)
    # Its secret is unique, so it cannot be run again as it was.
    (opening,) = (text for text in statements if "CREATE (session:Session" in text)
    statements[opening] |= {"secret_hash": "another"}
    assert len(statements) > 20

    def grow(group, bystanders, answered):
        add_letters(admin, names := [f"{group}-{n}" for n in range(bystanders)])
        for n, name in enumerate(names[:answered]):
            admin.decide(name, "model", PURPOSE, f"id-{name}")
            done = admin.sweep(
                "restrict", subject_ids=f"id-{name}", reference=f"DONE-{n}/{answered}"
            )
            admin.mark_notified(done.sweep_id, "model")
        # From 50 edges on, Neo4j reads only those of the type that it wants.
        for _ in range(50):
            admin.decide("popular", "case-memory", PURPOSE, "id-popular")
        gone = [admin.admit(subject_ids=f"gone-{group}", **LABELS) for _ in range(answered)]
        assert {
            each.decision
            for each in admin.decide(gone, "case-memory", PURPOSE, f"gone-{group}").decisions
        } == {"QUARANTINE"}
        admin.wait(admin.erase(f"gone-{group}"))
        unsettled = "MATCH (request:Request {unsettled_in: $tenant}) RETURN request.reference"
        eventually(lambda: len(cypher(unsettled, tenant=tenant)) == 1)

    grow("early", 3, 3)
    before = {text: profile(driver, text, given) for text, given in statements.items()}
    grow("late", BYSTANDERS, ANSWERED)
    for text, given in statements.items():
        plan = profile(driver, text, given)
        assert work(plan) - work(before[text]) < ANSWERED, text
        assert not [step for step in steps(plan) if "All" in step and "Scan" in step], text
