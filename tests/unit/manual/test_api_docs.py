"""docs/api.md must not drift from the errors, roles and limits that it lists."""

import re
from pathlib import Path

from provstore import errors
from provstore.model import limits
from provstore.model.access import Role

PAGE = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")


def test_every_error_is_listed():
    for kind in set(errors.ProvstoreError.__subclasses__()) - {
        errors.SetupError,
        errors.NotReleased,
    }:
        if kind.__module__ == errors.__name__:
            assert re.search(rf"^\| {kind.status} \|.*`{kind.code}`", PAGE, re.M), kind


def test_every_role_is_listed():
    assert [role for role in Role if f"| `{role}` |" not in PAGE] == []


LIMITS = {
    "BODY_BYTES": "A request's body",
    "BODY_VALUES": "JSON values in a body",
    "BODY_PARTS": "Fields, objects and lists in a body",
    "DOCUMENT_BYTES": "A PROV document",
    "WORKBOOK_BYTES": "A workbook that a command reads, unpacked",
    "BATCH_ROWS": "Rows in a batch, or ids in a request",
    "PARENTS": "Parents of one object",
    "SUBJECTS": "Subjects in one list",
    "IDS_OF_A_PERSON": "Linked ids of one person",
    "LABEL_VALUES": "Purposes, sinks or canaries in one list",
    "ID_LENGTH": "Characters in an object's or subject's id",
    "NAME_LENGTH": "Characters in a name: a purpose, sink, transform or principal",
    "TEXT_LENGTH": "Characters in free text or a locator",
    "RETENTION_DAYS": "Days of retention",
}


def test_every_limit_is_listed_in_its_own_row():
    for name, value in vars(limits).items():
        if name.isupper():
            written = f"{value // 2**20} MiB" if name.endswith("BYTES") else f"{value:,}"
            assert f"| {LIMITS[name]} | {written} |" in PAGE
