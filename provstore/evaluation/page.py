"""Writes a report's files. The page is one file, with no script and nothing from other hosts."""

from pathlib import Path
from typing import Any

import jinja2
from pydantic import BaseModel, ValidationError

from provstore.errors import InvalidDocument
from provstore.evaluation.agentleak import Replay
from provstore.evaluation.report import Report
from provstore.evaluation.review import as_sheet

_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("provstore.evaluation"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters["percent"] = lambda share: f"{share:.1%}".replace(".0%", "%")
_PAGES.filters["words"] = lambda name: str(name).replace("-", " ")


def write_report(report: Report, folder: Path) -> None:
    """`report.html`, `report.json` and, until labels have come back, the sheet `review.csv`."""
    _write(folder, report, "report.html", report=report)
    if report.review is None:
        (folder / "review.csv").write_text(as_sheet(report.sample), "utf-8-sig", newline="")


def write_replay(replay: Replay, folder: Path) -> None:
    _write(folder, replay, "replay.html", replay=replay)


def read_report(folder: Path) -> Report:
    remedy = "Give --out the folder that `provstore evaluate` wrote."
    try:
        return Report.model_validate_json((folder / "report.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        raise InvalidDocument(f"{folder} holds no evaluation's report.", remedy=remedy) from None


def _write(folder: Path, data: BaseModel, template: str, **values: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.json").write_text(data.model_dump_json(indent=1), "utf-8")
    (folder / "report.html").write_text(_PAGES.get_template(template).render(values), "utf-8")
