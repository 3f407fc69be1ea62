"""Small documents for the tests, in PROV-N."""

EX = "http://example.org/"
OPEN = {"sensitivity": "INTERNAL", "purposes": ["*"], "allowed_sinks": ["*"]}
PERSONAL = OPEN | {"sensitivity": "PERSONAL", "subject_ids": ["customer-1"], "retention_days": 30}


def provn(*statements):
    return "\n".join(["document", f"prefix ex <{EX}>", *statements, "endDocument"]).encode()


def load(client, *statements, labels=OPEN, **options):
    return client.import_prov(provn(*statements), format="provn", **labels | options)


def below(client, name):
    """The descendants of `ex:NAME`, by their local names, junctions left out."""
    found = client.descendants(EX + name).envelopes
    return {one.object_id.removeprefix(EX) for one in found if one.kind != "junction"}


def noted(report):
    return {note.kind for note in report.notes}
