import os
import subprocess
import sys

import pytest

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
POLICY = """
[declassification.count]
maximum_input = "PERSONAL"
sensitivity = "PUBLIC"
purposes = ["*"]
allowed_sinks = ["archivé-東京"]
test = "k"
anonymises = true
"""


@pytest.mark.parametrize("locale", [ASCII, {"PYTHONIOENCODING": "latin-1"}], ids=str)
def test_arguments_and_output_are_utf_8_in_any_locale(tmp_path, locale):
    file = tmp_path / "règles.toml"
    file.write_text(POLICY, "utf-8")
    command = [sys.executable, "-m", "provstore", "policy", "check", file, "--offline"]
    printed = subprocess.check_output(command, env=os.environ | locale).decode()
    assert ("règles.toml is valid" in printed, "archivé-東京" in printed) == (True, True)


def test_an_argument_that_is_not_utf_8_is_an_error_and_no_traceback(run_cli):
    address = {"PROVSTORE_URL": "http://127.0.0.1:1", "PROVSTORE_TOKEN": "unused"}
    result = run_cli("show", os.fsdecode(b"lettre-\xe9"), env=address)
    assert (result.exit_code, "not UTF-8" in result.stderr) == (2, True)
