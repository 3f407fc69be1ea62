"""The report's page says why it passed or failed, and can be read on a phone and by keyboard."""

from provstore.evaluation import Channel, evaluate
from provstore.evaluation.page import write_report
from tests.documents import barriers, opened, overflowing


def test_a_report_on_three_systems_gives_its_reason_and_fits_a_phone(tmp_path):
    def leaky(case, probe):
        probe.saw("trace", case.customer.email)
        probe.completed(True)

    report = evaluate(leaky, cases=2, unused=set(Channel) - {"trace"})
    report.systems *= 3
    write_report(report, tmp_path)
    with opened((tmp_path / "report.html").read_text("utf-8")) as page:
        verdict = " ".join(page.inner_text(".verdict").split())
        assert verdict.startswith("Failed 1 of the ")
        assert "Not measured: Recall completeness, Over-redaction." in verdict
        assert "worst channel (trace): 2/2 (100.0%). The limit is at most 0.0%." in verdict
        assert (overflowing(page), barriers(page)) == ([], [])
        for key in ("Tab", "Tab", "ArrowRight"):
            page.keyboard.press(key)
        page.wait_for_function("() => document.activeElement.scrollLeft > 0")
