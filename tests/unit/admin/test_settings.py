import os
import re
from pathlib import Path
from unittest.mock import patch

import pytest

from provstore.errors import SetupError
from provstore.settings import Settings, load_settings


def test_a_flag_overrides_its_variable_only_when_given(monkeypatch):
    monkeypatch.setenv("PROVSTORE_PORT", "9000")
    assert (load_settings(port=None).port, load_settings(port=0).port) == (9000, 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [("PORT", "eighty"), ("SECRET_KEY", "hunter2"), ("NEO4J_HEAP", "lots"), ("TLS_KEY", "key.pem")],
)
def test_a_wrong_setting_is_named_without_its_value(monkeypatch, name, value):
    monkeypatch.setenv(f"PROVSTORE_{name}", value)
    with pytest.raises(SetupError, match=f"PROVSTORE_{name}") as refusal:
        load_settings()
    assert value not in str(refusal.value)


def test_a_child_reads_exactly_its_parents_settings(monkeypatch):
    settings = Settings(secret_key="k" * 32, upkeep_seconds=0.5, maven_url="http://127.0.0.1/m2")
    monkeypatch.setenv("PROVSTORE_NEO4J_URI", "bolt://127.0.0.1:1")
    with patch.dict(os.environ, settings.to_environment(), clear=True):
        assert Settings().model_dump() == settings.model_dump()


def test_the_manual_lists_every_setting_and_no_other():
    manual = (Path(__file__).parents[3] / "docs" / "operation.md").read_text()
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`.*?) \|", manual, re.MULTILINE)))
    assert sorted(map(str.lower, listed)) == sorted(Settings.model_fields)
