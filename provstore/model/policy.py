"""The policy file: sinks, declassification methods and redaction patterns."""

import hashlib
import json
import re
import tomllib
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from provstore.errors import InvalidPolicy, InvalidRequest
from provstore.model.base import Days, Name, Reply, Request, Text
from provstore.model.labels import ANY, Integrity, NameSet, Sensitivity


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
    payload: Literal["full", "redacted", "metadata"]
    fields: NameSet | None = Field(None, description="The fields of a record that it may see")
    groups: NameSet = Field(default_factory=list)
    multi_subject: bool = False
    current_only: bool = Field(False, description="Takes no stale data, as an index or cache")
    retention_days: Days | None = None
    operator: Name | None = None
    region: Name | None = None
    detector: Literal["presidio"] | None = None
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
    anonymises: bool = False

    @model_validator(mode="after")
    def _personal_output_expires(self) -> Self:
        impersonal = self.anonymises and self.sensitivity.rank < Sensitivity.PERSONAL.rank
        if self.retention_days is None and not impersonal:
            raise ValueError("output that may be personal needs `retention_days`")
        return self


class Redaction(Request):
    patterns: dict[Name, Text] = Field(default_factory=dict)

    @field_validator("patterns")
    @classmethod
    def _compile(cls, patterns: dict[str, str]) -> dict[str, str]:
        for name, pattern in patterns.items():
            try:
                if re.fullmatch(pattern, ""):
                    raise ValueError(f"`{name}` matches empty text")
            except re.error as error:
                raise ValueError(f"`{name}` is not a regular expression ({error})") from None
        return patterns


class Policy(Request):
    sinks: dict[Name, Sink] = Field(default_factory=dict)
    declassification: dict[Name, Method] = Field(default_factory=dict)
    redaction: Redaction = Field(default_factory=Redaction)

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
                remedy="Add it to the policy file and restart the server.",
                field="sink",
            )
        return self.sinks[name]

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


def _by_key(mistake: Any) -> str:
    causes = {"extra_forbidden": "there is no such key", "missing": "this key is required"}
    cause = causes.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
    return ": ".join(filter(None, [".".join(map(str, mistake["loc"])), cause]))
