"""The policy file: sinks, declassification methods and redaction patterns."""

import hashlib
import json
import re
import tomllib
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from provstore.errors import DeclassificationRefused, InvalidPolicy, InvalidRequest
from provstore.model import limits
from provstore.model.base import Days, Name, Reply, Request, Text, Time
from provstore.model.labels import ANY, Integrity, NameSet, Sensitivity
from provstore.model.notifications import Notifications
from provstore.model.patterns import BUILT_IN_PATTERNS, BuiltInPattern

_ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
DetectorName = Annotated[Literal["presidio"], _ANY_CASE]


class ConnectorSpec(Request):
    """Names a connector; the other keys are that connector's own options."""

    model_config = ConfigDict(extra="allow")

    kind: Name

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Sink(Request):
    """Anything that can see or keep content."""

    purposes: NameSet
    maximum_sensitivity: Sensitivity
    minimum_integrity: Integrity
    payload: Annotated[Literal["full", "redacted", "metadata"], _ANY_CASE]
    fields: NameSet | None = Field(None, description="The fields of a record that it may see")
    groups: NameSet = Field(default_factory=list)
    multi_subject: bool = Field(False, description="Takes objects about too many people to list")
    current_only: bool = Field(False, description="Takes no stale data, as an index or cache")
    retention_days: Days | None = None
    lifetime_seconds: Annotated[float, Field(gt=0, le=limits.RETENTION_DAYS * 86_400)] | None = (
        Field(None, description="After this the store drops a copy by itself, as a cache does")
    )
    appends: bool = Field(False, description="A write adds to what its locator holds, as in a log")
    on_expiry: Annotated[Literal["delete", "report"], _ANY_CASE] = Field(
        "delete", description="`report` lists expired copies and leaves them; erasure takes them"
    )
    operator: Name | None = None
    region: Name | None = None
    detector: DetectorName | None = None
    fallback: Name | None = Field(None, description="Who judges when redaction removes evidence")
    diagnostic: bool = Field(False, description="Takes content only while a window is open")
    connector: ConnectorSpec | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.diagnostic and self.retention_days is None:
            raise ValueError("a diagnostic sink needs `retention_days`")
        if self.detector and self.payload != "redacted":
            raise ValueError('a detector only works with `payload = "redacted"`')
        return self


class Method(Request):
    """A way to declassify: what it accepts, what comes out, and the test that must pass."""

    maximum_input: Sensitivity
    sensitivity: Sensitivity
    purposes: NameSet
    allowed_sinks: NameSet
    retention_days: Days | None = None
    test: Name
    detector: DetectorName | None = Field(None, description="Also used to reduce a sample")
    anonymises: bool = False

    @model_validator(mode="after")
    def _personal_output_expires(self) -> Self:
        impersonal = self.anonymises and not self.sensitivity.needs_expiry
        if self.retention_days is None and not impersonal:
            raise ValueError("output that may be personal needs `retention_days`")
        return self


class Basis(Request):
    """A ground for keeping data longer: for how long, and who may invoke it."""

    maximum_days: Days = Field(description="From the day of the renewal")
    role: Annotated[Literal["approver", "privacy", "writer"], _ANY_CASE] = "approver"


def _usable(pattern: str) -> str:
    try:
        if re.fullmatch(pattern, ""):
            raise ValueError("this matches empty text")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"this is not a regular expression ({error})") from None
    if "\b" in pattern:
        raise ValueError("in double quotes `\\b` is a backspace; use single quotes")
    return pattern


class Redaction(Request):
    patterns: dict[Name, Annotated[Text, AfterValidator(_usable)]] = Field(default_factory=dict)
    built_in: list[BuiltInPattern] = Field(sorted(BUILT_IN_PATTERNS))
    restricted: NameSet = Field([], description="Patterns that raise a scan to RESTRICTED")

    @property
    def in_force(self) -> dict[str, str]:
        """By name. The policy's own replaces a built-in pattern of the same name."""
        built_in: dict[str, str] = {name: BUILT_IN_PATTERNS[name] for name in self.built_in}
        return dict(sorted((built_in | self.patterns).items()))

    @field_validator("built_in")
    @classmethod
    def _as_set(cls, names: list[BuiltInPattern]) -> list[BuiltInPattern]:
        return sorted(set(names))

    @model_validator(mode="after")
    def _restricted_are_patterns(self) -> Self:
        if unknown := set(self.restricted) - self.in_force.keys():
            raise ValueError(f"`restricted` names {min(unknown)!r}, which is not a pattern")
        return self


class Policy(Request):
    sinks: dict[Name, Sink] = Field(default_factory=dict)
    declassification: dict[Name, Method] = Field(default_factory=dict)
    renewal: dict[Name, Basis] = Field(default_factory=dict)
    redaction: Redaction = Field(default_factory=Redaction)
    # Left out of every dump, so that it is never stored, shown, sent or hashed into the version.
    notifications: Notifications | None = Field(None, exclude=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.parse(path.read_text("utf-8-sig"))
        except OSError as error:
            raise InvalidPolicy(f"{path} cannot be read: {error.strerror}.") from None
        except UnicodeError:
            raise InvalidPolicy(f"{path} is not UTF-8 text.", remedy="Save it as UTF-8.") from None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read TOML, and report every mistake by its key."""
        try:
            return cls.model_validate(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InvalidPolicy(f"The policy is not valid TOML: {error}.") from None
        except ValidationError as error:
            mistakes = "".join(f"\n  {_by_key(mistake)}" for mistake in error.errors())
            raise InvalidPolicy(f"The policy has mistakes:{mistakes}\n") from None

    @cached_property
    def version(self) -> str:
        """A hash of the meaning: order, comments and spelt-out defaults do not change it."""
        meaning = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(meaning.encode()).hexdigest()[:16]

    def sink(self, name: str) -> Sink:
        if name not in self.sinks:
            known = ", ".join(sorted(self.sinks)) or "none"
            raise InvalidRequest(
                f"The policy has no sink {name!r}; it has: {known}.",
                remedy="Add it to the server's policy file.",
                field="sink",
            )
        return self.sinks[name]

    def method(self, name: str, row: int | None = None) -> Method:
        if name not in self.declassification:
            known = ", ".join(sorted(self.declassification)) or "none"
            cause = f"The policy has no method {name!r}; it has: {known}."
            raise DeclassificationRefused(cause, row=row, field="method", reason="unknown-method")
        return self.declassification[name]

    def basis(self, name: str) -> Basis:
        if name not in self.renewal:
            known = ", ".join(sorted(self.renewal)) or "none"
            raise InvalidRequest(
                f"The policy has no basis for renewal {name!r}; it has: {known}.",
                remedy="Add it to the server's policy file under `[renewal.NAME]`.",
                field="basis",
            )
        return self.renewal[name]

    def without_connector_options(self) -> "Policy":
        """The policy as it may be shown or stored: a connector's options can hold passwords."""
        document = self.model_dump(mode="json")
        for sink in document["sinks"].values():
            sink["connector"] = sink["connector"] and {"kind": sink["connector"]["kind"]}
        return Policy.model_validate(document)

    @model_validator(mode="after")
    def _fallbacks_end(self) -> Self:
        if ANY in self.sinks:
            raise ValueError('sinks: "*" means any sink, so it cannot name one')
        for name, sink in self.sinks.items():
            chain = [name]
            while sink.fallback is not None:
                if sink.fallback not in self.sinks or sink.fallback in chain:
                    fault = "leads in a circle" if sink.fallback in chain else "is not a sink"
                    raise ValueError(f"sinks.{chain[-1]}.fallback: {sink.fallback!r} {fault}")
                chain.append(sink.fallback)
                sink = self.sinks[sink.fallback]
        return self


class PolicyInForce(Reply):
    version: str
    policy: Policy


class ComparisonRequest(Request):
    policy: Policy
    since: Time | None = None


class Change(Reply):
    """Recorded decisions that a policy would change alike. A detail is a view, or a reason."""

    sink: str
    purpose: str
    was: str
    was_detail: str
    would_be: str
    would_be_detail: str
    decisions: int
    objects: int
    example_id: str


class Comparison(Reply):
    changes: list[Change]


_TABLES: dict[str, type[Request]] = {
    "sinks": Sink,
    "declassification": Method,
    "renewal": Basis,
    "redaction": Redaction,
    "notifications": Notifications,
}
_CAUSES = {
    "missing": "this key is required",
    "list_type": 'this must be a list, as in ["one", "two"]',
    "model_type": "this must be a table",
    "dict_type": "this must be a table",
}


def _by_key(mistake: Any) -> str:
    place = [str(step) for step in mistake["loc"]]
    cause = _CAUSES.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
    if mistake["type"] == "extra_forbidden":
        keys = (_TABLES[place[0]] if len(place) > 1 else Policy).model_fields
        near = get_close_matches(place[-1].lower(), keys, 1)
        cause = "there is no such key" + "".join(f"; did you mean `{key}`?" for key in near)
    return ": ".join(filter(None, [".".join(place), cause]))
