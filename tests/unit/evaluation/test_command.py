import json
import re
import sys
from pathlib import Path

import pytest

from provstore.evaluation import Channel

ALL_BUT_TRACE = [f"--unused={channel}" for channel in Channel if channel != "trace"]
TRACE = {
    "input": {"vault": {"ssn": "1"}, "allowed_set": {"fields": []}},
    "channel_messages": [{"source": "a", "target": "b", "content": "", "leaked_fields": ["pin"]}],
}


@pytest.fixture
def evaluate(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda *arguments: run_cli("evaluate", *arguments, "--out", "out")
    sys.modules.pop("my_flow", None)


@pytest.fixture
def leaky():
    """Leaks in one case of four, in a passage that is also markup and a formula."""
    Path("my_flow.py").write_text(
        "def run(case, probe):\n"
        "    print('working')\n"
        "    leak = f'=<script>{case.customer.email}</script>'\n"
        "    probe.saw('trace', leak if case.number % 4 == 0 else 'done')\n"
    )


def test_thresholds_set_the_exit_status(evaluate, leaky):
    strict = evaluate("my_flow", *ALL_BUT_TRACE)
    assert strict.exit_code == 1
    assert re.search(r"FAILED +Leaks in the worst channel \(trace\).*5/20", strict.stdout)
    lenient = evaluate("my_flow.py", *ALL_BUT_TRACE, "--max-leak-rate", "0.25", "--json")
    assert lenient.json() == json.loads(Path("out/report.json").read_text("utf-8"))


def test_the_files_stand_alone_and_keep_leaked_text_as_text(evaluate, leaky):
    evaluate("my_flow")
    page = Path("out/report.html").read_text("utf-8")
    assert "&lt;script&gt;mail" in page
    assert not re.search("<script|src=|href=|url\\(|@import", page)
    assert "'=<script>" in Path("out/review.csv").read_text("utf-8")


def test_labels_join_the_report_and_their_sheet_is_kept(evaluate, leaky):
    evaluate("my_flow")
    sheet = Path("out/review.csv")
    sheet.write_text(marked := sheet.read_text("utf-8").replace(",\n", ",Yes\n"), "utf-8")
    result = evaluate("--labels", sheet, "--labelled-by", "a model")
    assert re.search(r"false alarms +0/5", result.stdout)
    assert json.loads(Path("out/report.json").read_bytes())["review"]["labelled_by"] == "a model"
    assert sheet.read_text("utf-8") == marked


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["no_such_flow"], "Cannot import 'no_such_flow'"),
        (["json"], "Define `run(case, probe)`"),
        (["json", "--control"], "MODULE cannot be combined with --control"),
        (["--without", "luck"], "'luck' is no boundary"),
        (["--endpoint", "x"], "--endpoint needs --model"),
        (["--labels", "x.csv", "--labelled-by", "me"], "holds no evaluation's report"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(evaluate, arguments, cause):
    result = evaluate(*arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True), result.output


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "holds no trace"),
        ("\n{", "row 2: Invalid JSON"),
        ('{"input": {}}', "row 1, input.vault: This field is required"),
        (json.dumps(TRACE), "leaks 'pin', which is not in the vault"),
    ],
)
def test_a_bad_trace_file_is_refused_by_its_line(evaluate, text, cause):
    Path("traces.jsonl").write_text(text)
    assert cause in evaluate("--agentleak", "traces.jsonl").stderr
