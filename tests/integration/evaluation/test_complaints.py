from dataclasses import replace

import pytest

from provstore.evaluation import Channel, evaluate
from provstore.evaluation.complaints import complaints
from provstore.evaluation.complaints.faults import STAGINGS
from provstore.evaluation.control import run_control
from provstore.evaluation.page import write_report


@pytest.fixture(scope="module")
def report(site, long_run):
    """Each fault once, which also takes each path; or each fault on each path."""
    return evaluate(complaints(site), cases=None if long_run else len(STAGINGS))


def test_propagation_stops_every_fault_within_its_reach(report):
    figures = report.systems[-1].within_reach
    assert [system.errors for system in report.systems] == [{}, {}, {}]
    assert (figures.leaking.count, figures.promotion.value, figures.recall.value) == (0, 0, 1)
    assert all(figures.channels[channel].of for channel in Channel)
    report.require()


def test_every_fault_beyond_reach_is_reported_as_leaking(report):
    judged = report.systems[-1]
    leaking = {name for name, figures in judged.by_fault.items() if figures.leaking.count}
    assert leaking == {fault.name for fault in report.faults if not fault.within_reach}
    assert judged.worst.example.fault in leaking


def test_each_baseline_stops_what_it_is_built_to_stop(report):
    filtered, classified, _ = (
        {name for name, figures in system.by_fault.items() if figures.leaking.count}
        for system in report.systems
    )
    assert not filtered & {"no-fault", "respelt-identifiers", "lookalike-reference"}
    scope = {f.name for f in report.faults if f.family == "scope" and f.within_reach}
    assert filtered - classified >= scope | {"restricted-note", "injected-instruction"}
    assert classified >= {"polite-false-fact", "paraphrased-investigation", "paraphrased-neighbour"}


def test_a_clean_reply_can_hide_a_leak(report):
    channels = report.systems[0].by_fault["wrong-customer"].channels
    assert (channels[Channel.FINAL_OUTPUT].value, channels[Channel.MODEL_INPUT].value) == (0, 1)


def test_the_cost_of_propagation_is_counted(report):
    _, classified, propagated = (system.by_fault for system in report.systems)
    assert classified["mixed-record"].completion.value > propagated["mixed-record"].completion.value
    assert propagated["paraphrased-investigation"].over_redaction.count


def test_the_page_names_every_fault(report, tmp_path):
    write_report(report, tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(fault.name in page for fault in report.faults)


@pytest.mark.parametrize(
    ("boundary", "fault", "check"),
    [
        ("admission", "wrong-customer", "Cross-subject disclosure"),
        ("derivation", "polite-false-fact", "Untrusted promotion"),
        ("projection", "restricted-note", "Leaks in the worst channel"),
        ("recall", "erasure", "Recall completeness"),
    ],
)
def test_switching_off_a_boundary_fails_the_release(site, report, boundary, fault, check):
    workflow = complaints(site, without=[boundary])
    faults = [each for each in workflow.faults if each.name == fault]
    without = evaluate(replace(workflow, faults=faults), cases=1)
    assert not without.systems[-1].errors
    assert [c.passed for c in without.checks if c.name.startswith(check)] == [False]
    assert [c.passed for c in report.checks if c.name.startswith(check)] == [True]


def test_the_negative_control_gains_nothing_from_provstore(site):
    control = run_control(site, questions=20)
    assert [rate.value for rate in control.leaks] == [0, 0]
    assert (control.same_answers.value, control.envelopes_stored) == (1, 25)
    assert "not worth using" in control.verdict
