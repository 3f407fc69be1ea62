from provstore.evaluation.agentleak import MEASURES, read_traces, replay
from provstore.evaluation.page import write_replay


def test_a_replay_reports_over_blocking_beside_the_leaks(site, public_data, long_run, tmp_path):
    traces = read_traces(public_data / "agentleak/traces_benign_180.jsonl")[
        :: 1 if long_run else 30
    ]
    leaks = [bool(message.leaked_fields) for trace in traces for message in trace.channel_messages]
    result = replay(site, traces)
    rates = {name: result.measures[title] for name, title in MEASURES.items()}
    assert (rates["labels-leaks"].count, rates["explained"].count) == (sum(leaks), sum(leaks))
    assert rates["labels-clean"].count == leaks.count(False) > 0
    assert rates["redaction-leaks"].value == rates["erasure-holding"].value == 1
    assert rates["redaction-clean"].value < 0.1
    write_replay(result, tmp_path)
    assert "passes by construction" in (tmp_path / "report.html").read_text("utf-8")
