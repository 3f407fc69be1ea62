"""What keeps a label, a kind of sweep or a fragment from being half added."""

import inspect
import re
from pathlib import Path

import pytest

from provstore import AsyncClient, Client, Scope
from provstore.areas import AREAS, SMALL_API
from provstore.errors import SetupError
from provstore.model.envelopes import Envelope, LabelRequest
from provstore.model.labels import LABELS
from provstore.model.sweep_kinds import KINDS, kind_of
from provstore.model.sweeps import SweepRequest
from provstore.server.api.app import create_app
from provstore.server.graph.statements import expanded
from tests.integration.envelopes.breaches import BREACHES

CYPHER = Path(__file__).parents[3] / "cypher"
FILES = {
    str(file.relative_to(CYPHER).with_suffix("")): file.read_text()
    for file in CYPHER.rglob("*.cypher")
}
NOT_LABELS = {
    *("object_id", "kind", "parent_ids", "transform", "source_principal", "mentioned_ids"),
    *("status", "created_at", "source_key", "version", "retention_days"),
}
RULES = {
    "rules/_meet": r"\.{0}\b|{0}:",
    "rules/_loosened": r"parent\.{0}\b",
    "invariants/_unlabelled": r"THEN '{0}' END",
    "invariants/trigger": r"{0}: CASE key WHEN '{0}' THEN change.old END",
    "envelopes/_create_envelopes": r"{0}: labels\.{0}\b",
}


def test_every_field_of_an_envelope_is_a_label_or_known_not_to_be():
    assert Envelope.model_fields.keys() - NOT_LABELS == LABELS.keys()
    assert LabelRequest.model_fields.keys() - NOT_LABELS <= LABELS.keys()


@pytest.mark.parametrize("label", LABELS)
def test_each_label_is_in_every_rule_and_has_a_breach_that_the_trigger_refuses(label):
    missing = [name for name, use in RULES.items() if not re.search(use.format(label), FILES[name])]
    assert missing == []
    assert any(label in breach.text for breach in BREACHES)


def test_a_kind_that_is_not_in_the_table_is_refused():
    with pytest.raises(SetupError, match="no kind of sweep 'shred'"):
        kind_of("shred")
    for kind in ("shred", "expire"):
        with pytest.raises(ValueError, match="must be one of erase, revoke"):
            SweepRequest(kind=kind, object_ids=["a"])


def test_no_statement_acts_on_a_sweep_because_of_what_it_is_not():
    excluding = re.compile(r"sweep\.kind <>|NOT sweep\.kind IN \[")
    assert [name for name, text in FILES.items() if excluding.search(text)] == []
    named = re.findall(r"(?:sweep\.kind = |:Sweep \{[^}]*kind: )'(\w+)'", "".join(FILES.values()))
    assert set() < set(named) <= KINDS.keys()


def test_a_file_is_a_fragment_if_and_only_if_its_name_says_so():
    marked = {name for name in FILES if "/_" in name}
    assert marked == {name for name in FILES if re.match("// (Clause|Expression)", FILES[name])}
    included = set(re.findall(r"(?:\{\{|// <)(\w+/[\w/]+)", "".join(FILES.values())))
    assert {name for name in included if not name.startswith("queries/")} == marked
    assert [name for name in FILES if "{{" in expanded(name)] == []


@pytest.mark.parametrize("owner", [Client, AsyncClient, Scope])
def test_every_public_method_says_what_it_does_and_takes(owner):
    for name, method in inspect.getmembers(owner, inspect.isfunction):
        if not name.startswith("_"):
            assert method.__doc__, name
            signature = str(inspect.signature(method))
            # A saved query's parameters are its own. A scope is blocking or awaiting by subclass.
            assert name == "query" or owner is Scope or "**" not in signature, name
            assert owner is Scope or "Generator" not in signature, name


def test_the_small_api_comes_first_in_each_interface(run_cli):
    methods, commands, routes = ([*dict.fromkeys(names)] for names in zip(*SMALL_API, strict=True))
    assert re.findall(r"^    (\w+)  ", Client.__doc__, re.MULTILINE) == methods
    listing = run_cli("--help").stdout.partition("Start here:\n")[2]
    assert re.findall(r"^  (\w+(?: \w+)?)  ", listing, re.MULTILINE)[: len(commands)] == commands
    paths = create_app(None).openapi()["paths"]
    assert [*paths][: len(routes)] == routes
    tags = {tag for path in paths.values() for call in path.values() for tag in call["tags"]}
    assert tags == AREAS.keys()
