"""What all requests and replies are built from."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import uuid_utils
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from provstore.errors import InvalidRequest, LimitExceeded, ProvstoreError
from provstore.model import limits

_PRINTABLE = r"^[^\x00-\x1f\x7f]*$"


def _in_utc(time: datetime) -> datetime:
    if not 1970 <= time.year < 9000:
        raise ValueError("the year must be from 1970 to 8999")
    return time.astimezone(UTC)


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("this is a number of days, not true or false")
    return value


Id = Annotated[
    str, StringConstraints(min_length=1, max_length=limits.ID_LENGTH, pattern=_PRINTABLE)
]
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=limits.NAME_LENGTH, pattern=_PRINTABLE
    ),
]
Text = Annotated[str, StringConstraints(min_length=1, max_length=limits.TEXT_LENGTH)]
# A subject's own id, or the pseudonym that replies show for it.
SubjectId = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.ID_LENGTH)
]
Locator = Annotated[str, StringConstraints(min_length=1, max_length=limits.TEXT_LENGTH)]
Time = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Days = Annotated[float, Field(gt=0, le=limits.RETENTION_DAYS), BeforeValidator(_no_boolean)]
Ids = Annotated[list[Id], Field(max_length=limits.BATCH_ROWS)]
SubjectIds = Annotated[list[SubjectId], Field(max_length=limits.SUBJECTS, fail_fast=True)]


def new_id() -> str:
    return str(uuid_utils.uuid7())


class Request(BaseModel):
    # Input stays out of error text because it may be a subject id or a locator.
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


R = TypeVar("R", bound=BaseModel)


def checked(model: type[R], /, **fields: Any) -> R:
    """Build a request, leaving out what is None, and fail as the server would."""
    try:
        return model.model_validate({k: v for k, v in fields.items() if v is not None})
    except ValidationError as error:
        raise first_mistake(error.errors(include_input=False)) from None


def first_mistake(mistakes: Sequence[Any]) -> ProvstoreError:
    """Turn pydantic's findings into one error that names the row, the field and the cause."""
    mistake = mistakes[0]
    place, row = list(mistake["loc"]), None
    if len(place) > 1 and place[0] in _ROW_LISTS and isinstance(place[1], int):
        row, place = place[1], place[2:]
    field = ".".join(str(step)[: limits.NAME_LENGTH] for step in place) or None
    cause = _CAUSES.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
    if field is None and ": " in cause and cause.split(": ")[0].isidentifier():
        field, cause = cause.split(": ", 1)
    more = f" ({len(mistakes) - 1} more after this.)" if len(mistakes) > 1 else ""
    kind = LimitExceeded if mistake["type"].endswith("too_long") else InvalidRequest
    return kind(f"{cause[0].upper()}{cause[1:].rstrip('.')}.{more}", row=row, field=field)


_ROW_LISTS = {"envelopes", "verifications", "declassifications", "reports"}
_CAUSES = {
    "extra_forbidden": "there is no such field",
    "missing": "this field is required",
    "string_pattern_mismatch": "this holds a character that is not allowed",
}
