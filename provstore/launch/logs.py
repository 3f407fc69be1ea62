"""The server's log: one JSON object a line, free of ids and content.

provstore's own messages hold neither. Other libraries and exceptions may quote anything that they
were given, so the log says where they spoke and what kind of error it was, and not their words.
"""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

TRUSTED_LOGGERS = {"provstore", "uvicorn"}
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if record.name.partition(".")[0] in TRUSTED_LOGGERS:
            entry["message"] = record.getMessage().strip()
            entry |= {k: v for k, v in vars(record).items() if k not in _STANDARD_FIELDS}
        else:
            entry["source"] = f"{record.pathname}:{record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            entry["error"] = type(error).__name__
            entry["traceback"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
        return json.dumps(entry, default=str)


def log_as_json(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("provstore").setLevel(level.upper())
