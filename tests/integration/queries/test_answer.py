"""The answer to a request for access says what the person is owed, and nothing of anyone else."""

import re

import lxml.html

from tests.documents import barriers, opened, overflowing
from tests.integration.queries.scenario import ANN, PURPOSE, TODAY

LABELS = {"sensitivity": "PERSONAL", "purposes": ["*"], "allowed_sinks": ["*"], "retention_days": 9}


def text_of(element):
    return re.sub(r"\d+ \w{3} \d{4}", "DAY", " ".join(" ".join(element.itertext()).split()))


def read(answer):
    """The text of the whole page, and the rows of each table by its heading."""
    page = lxml.html.fromstring(answer.html)
    return text_of(page.body), {
        table.xpath("preceding::h2")[-1].text: [
            [text_of(cell) for cell in row] for row in table.xpath("tbody/tr")
        ]
        for table in page.xpath("//table")
    }


def test_it_says_what_is_held_where_why_from_whom_until_when_and_who_received_it(admin):
    letter = admin.admit(subject_ids=["ann"], source_principal="ann", **LABELS)
    form = admin.admit(subject_ids=["ann-2"], source_principal="Acme Ltd", **LABELS)
    summary = admin.derive(letter, "summarise", purposes=[PURPOSE, "billing"], retention_days=2)
    admin.link("ann", "ann-2")
    admin.decide([letter, summary], "model", PURPOSE, "ann")
    admin.decide(summary, "vault", PURPOSE, "ann", locators={summary.object_id: "row-1"})
    admin.sweep("withdraw", subject_ids="ann", purposes=["billing"])
    admin.sweep("restrict", object_ids=form.object_id)

    answer = admin.access_answer(["ann", "ann-3"], addressee="Ann <b>Li", reference="DSR-1")
    text, tables = read(answer)
    assert "For Ann <b>Li Known to us as ann , ann-3 , ann-2 Reference DSR-1" in text
    assert "3 records that we hold about you. It shows nothing under ann-3." in text
    restricted = "Stored, but not used while a restriction lasts."
    assert {heading: [row[:3] for row in rows] for heading, rows in tables.items()} == {
        "What we hold, and why": [
            ["1 record from you", "any purpose except billing", "No store on record"],
            ["1 record from Acme Ltd", restricted, "No store on record"],
            ["1 record that we made from other records, by: summarise", PURPOSE, "vault"],
        ],
        "Where it is stored": [["vault", "Not on record", PURPOSE]],
        "Who received it": [
            ["model Run by Example Models", "EU", PURPOSE],
            ["vault", "Not on record", PURPOSE],
        ],
    }
    assert [row[3] for row in tables["Who received it"]] == ["2", "1"]
    for day in (letter.expires_at, summary.expires_at):
        assert f"<time>{day.day} {day:%b %Y}</time>" in answer.html


def test_it_leaves_out_other_people_and_whatever_locates_a_record(admin, cypher, tenant):
    about = {"subject_ids": ["zed-1"], "mentioned_ids": ["ann"], **LABELS}
    admin.admit(object_id="zed-letter", source_principal="zed-1", **about)
    admin.admit(source_principal="Zed Jones", **about | {"sensitivity": "RESTRICTED"})
    admin.admit(subject_ids=["ann"], **LABELS)
    admin.derive("zed-letter", "assess-zed", object_id="zed-risk")
    admin.decide("zed-risk", "vault", PURPOSE, "zed-1", locators={"zed-risk": "customers/zed"})
    admin.hold(subject_ids="zed-1", ground="zed's fraud", owner="zed's lawyer", review_on=TODAY)
    for supplier in ("zed-1", "zed@example.test"):
        admin.admit(subject_ids=["ann"], source_principal=supplier, **LABELS)
    admin.admit(subject_ids=["ann"], source_principal="Zed Clerk", agent_kind="person", **LABELS)

    answer = admin.access_answer("ann", addressee="Annabel", sender="Example Bank")
    assert not re.search("zed|subj_|sensitive|[0-9a-f]{8}-", answer.html, re.IGNORECASE)
    assert [sorted(row[0] for row in rows) for rows in read(answer)[1].values()][:2] == [
        ["1 record from our own staff or systems", "3 records from another person"],
        ["1 record that we made from other records", "2 records from someone else"],
    ]
    assert "Annabel" not in str(cypher("MATCH (r:AccessReport {tenant: $t}) RETURN r", t=tenant))


def test_an_erased_person_learns_who_had_it_and_what_is_still_stored(scenario):
    text, tables = read(scenario.privacy.access_answer("dora"))
    assert "For dora" in text
    assert "no records that we hold about you. We have erased 1 record." in text
    assert [row[0].split()[0] for row in tables.pop("Who received it")] == ["index", "model"]
    assert not tables
    ((*_, stores, _, until),) = read(scenario.privacy.access_answer("hugo"))[1][
        "What we hold, and why"
    ]
    assert (stores, until) == ("vault", "Not deleted while we have a ground to keep it.")


def test_the_api_the_client_and_the_command_give_the_same_bytes(admin, http, cli, tmp_path):
    admin.admit(subject_ids=["zoë"], **LABELS)
    document = admin.access_answer("zoë", reference="DSR-2").html.encode()
    asked = {"subject_ids": ["zoë"], "reference": "DSR-2"}
    reply = http.post("/v1/access-answers", json=asked, headers={"Accept": "text/html"})
    command = ("subject", "answer", "zoë", "--reference", "DSR-2")
    assert cli(*command, "--out", tmp_path / "a.html").exit_code == 0
    assert reply.content == (tmp_path / "a.html").read_bytes() == document
    assert cli(*command).stdout.encode() == document

    nobody = cli("subject", "answer", "nobody")
    assert (nobody.exit_code, "shows no records" in nobody.stdout) == (1, True)
    for mistake in ("a.pdf", "no-folder/a.html"):
        assert cli(*command[:3], "--reference", "DSR-3", "-o", tmp_path / mistake).exit_code == 2
    assert [request.reference for request in admin.requests().requests] == ["DSR-2"]


def test_many_records_print_whole_on_a_few_pages(admin, long_run):
    size, long_name = 10_000 if long_run else 300, "W" * 100
    root = {"object_id": "root", "subject_ids": [ANN], "source_principal": long_name, **LABELS}
    admin.record([root, *({"parent_ids": ["root"], "transform": f"s{n}"} for n in range(size - 1))])
    answer = admin.access_answer(ANN, addressee=long_name)
    assert f"shows {size:,} records" in read(answer)[0]

    with opened(answer.html) as page:
        assert (overflowing(page), barriers(page)) == ([], [])
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 672, "height": 800})  # between A4's margins
        assert overflowing(page) == []
        sheets = re.findall(rb"/MediaBox \[0 0 (\d+)\S* (\d+)", page.pdf(prefer_css_page_size=True))
    assert sheets == [(b"594", b"841")]
