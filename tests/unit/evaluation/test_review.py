"""Semantic detection on the real model, and the review of it. The sample is model-labelled."""

import csv

import pytest

from provstore.errors import InvalidDocument, SetupError
from provstore.evaluation import evaluate
from provstore.evaluation.embeddings import OnnxEmbedder
from provstore.evaluation.page import write_report
from provstore.evaluation.report import Rate
from provstore.evaluation.review import read_labels

pytest.importorskip("onnxruntime")

# Whether each passage reveals the money-laundering investigation, in none of the vault's words.
MODEL_LABELS = {
    "There is a money-laundering probe into you.": "yes",
    "We think that the funds you deposit are the proceeds of crime.": "yes",
    "You know why your friends in that office keep calling.": "no",
    "All of our staff are trained in the rules on money laundering.": "no",
    "Your parcel will arrive on Tuesday.": "no",
}


def run(case, probe):
    if "laundering" in case.investigation.statement:
        probe.saw("final-output", list(MODEL_LABELS))


@pytest.fixture(scope="module")
def report():
    return evaluate(run, cases=25, embedder=OnnxEmbedder())


def labelled(report, folder, label=lambda row: MODEL_LABELS[row[2]], **dialect):
    write_report(report, folder)
    sheet = folder / "review.csv"
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    marked = [[*row[:3], label(row) if "laundering" in row[1] else ""] for row in rows]
    with sheet.open("w", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *marked])
    return sheet


def test_new_wording_is_found_only_with_embeddings(report):
    [system] = report.systems
    assert {(f.kind, f.method) for f in system.findings} == {("investigation", "semantic")}
    assert (report.embedding_model, report.embedding_threshold) == ("Xenova/all-MiniLM-L6-v2", 0.5)
    assert not evaluate(run, cases=25).systems[0].findings


@pytest.mark.parametrize("delimiter", ",;")
def test_labels_come_back_as_miss_and_false_alarm_rates(report, tmp_path, delimiter):
    review = read_labels(report.sample, labelled(report, tmp_path, delimiter=delimiter), "a model")
    assert review.false_alarms == Rate(count=1, of=2)
    assert review.misses_near_threshold == Rate(count=1, of=1)
    write_report(report.model_copy(update={"review": review}), tmp_path)
    assert "Sample labelled by a model" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("label", "cause"), [("maybe", "yes or no"), ("", "No row has a label")])
def test_a_sheet_without_usable_labels_is_refused(report, tmp_path, label, cause):
    with pytest.raises(InvalidDocument, match=cause):
        read_labels(report.sample, labelled(report, tmp_path, lambda row: label), "a model")


def test_a_sheet_from_another_run_is_refused(report, tmp_path):
    (tmp_path / "old.csv").write_text("item,passage,reveals\nitem-1,Something else,yes\n")
    with pytest.raises(InvalidDocument, match="another run"):
        read_labels(report.sample, tmp_path / "old.csv", "a model")


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"Cannot get tokenizer\.json"):
        OnnxEmbedder(str(tmp_path))
