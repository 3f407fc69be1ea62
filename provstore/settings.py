"""Settings, read from `PROVSTORE_*` variables; flags override them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import AfterValidator, Field, HttpUrl, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from provstore.errors import SetupError

PREFIX = "PROVSTORE_"
# These say how this machine runs a local Neo4j; the others say which store is meant.
MACHINE_SETTINGS = {
    "cache_dir",
    "maven_url",
    "java_options",
    "neo4j_version",
    "neo4j_config",
    "neo4j_heap",
    "neo4j_page_cache",
}

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
File = Annotated[Path, AfterValidator(Path.expanduser)]
Size = Annotated[str, Field(pattern=r"^[0-9]+[mMgG]$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, hide_input_in_errors=True
    )

    url: str | None = Field(None, description="The server that clients and commands call")
    token: SecretStr | None = Field(None, description="Their bearer token")

    host: str = Field("127.0.0.1", description="The address that the API listens on")
    port: int = Field(8700, ge=0, le=65535, description="Its port; 0 takes a free one")
    tls_certificate: File | None = Field(None, description="A PEM certificate chain, for HTTPS")
    tls_key: File | None = Field(None, description="Its key, unless the same file holds it")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least that the server logs"
    )
    data_dir: Folder = Field(
        default_factory=lambda: platformdirs.user_data_path("provstore"),
        description="Holds the key, the first token and the local database",
    )
    policy: File | None = Field(None, description="The policy file")
    journal: File | None = Field(
        None, description="The record of sweeps, in place of `journal.jsonl` in `data_dir`"
    )
    new_journal: bool = Field(False, description="Start one if the journal is lost for good")
    secret_key: SecretStr | None = Field(
        None, min_length=32, description="The secret key, in place of `secret.key` in `data_dir`"
    )

    neo4j_uri: str | None = Field(None, description="An outside Neo4j, in place of the local one")
    neo4j_user: str = Field("neo4j", description="Its user")
    neo4j_password: SecretStr | None = Field(None, description="Its password")
    neo4j_database: str = Field("neo4j", description="Its database")
    without_trigger: bool = Field(False, description="Run though the commit trigger is lost")

    neo4j_version: Literal["5.26", "2026.08"] = Field(
        "5.26", description="The local Neo4j's release; 2026.08 has no commit trigger"
    )
    neo4j_heap: Size | None = Field(
        None, description="Its largest Java heap; by default half the memory, from 2g to 8g"
    )
    neo4j_page_cache: Size = Field("1g", description="Its memory for the graph's files")
    neo4j_config: str = Field("", description="More `key=value` settings for it, between spaces")
    java_options: str = Field("", description="More options for its Java")
    cache_dir: Folder = Field(
        default_factory=lambda: platformdirs.user_cache_path("provstore"),
        description="Holds its jars",
    )
    maven_url: HttpUrl | None = Field(None, description="A Maven mirror to download them from")

    write_lease_seconds: float = Field(
        60, gt=0, description="How long a writer has to write and confirm a copy"
    )
    task_lease_seconds: float = Field(
        60, gt=0, description="How long a worker has to delete a batch and report it"
    )
    second_look_seconds: float = Field(
        10, gt=0, description="How long after a first miss a copy is looked for again"
    )
    upkeep_seconds: float = Field(
        30, gt=0, description="How often the server looks for expired data and unfinished sweeps"
    )
    recheck_days: float = Field(
        30, ge=0, description="How long a cleared copy's locator is kept for rechecks"
    )
    record_days: float = Field(
        731, ge=0, description="How long a tombstone keeps its link to the subject's pseudonym"
    )
    queries_dir: Folder | None = Field(None, description="A folder of the team's own saved queries")
    query_seconds: float = Field(30, gt=0, description="How long a saved or ad-hoc query may run")
    max_open_requests: int = Field(
        512, gt=0, description="Requests in progress beyond which the server answers 429"
    )

    @model_validator(mode="after")
    def _key_has_certificate(self) -> Self:
        if self.tls_key and not self.tls_certificate:
            raise ValueError("PROVSTORE_TLS_KEY needs PROVSTORE_TLS_CERTIFICATE")
        return self

    @property
    def journal_path(self) -> Path:
        return self.journal or self.data_dir / "journal.jsonl"

    def with_neo4j(self, uri: str, user: str, password: str) -> Self:
        """These settings, pointed at a local Neo4j."""
        login = {"neo4j_uri": uri, "neo4j_user": user, "neo4j_password": SecretStr(password)}
        return self.model_copy(update=login | {"neo4j_database": "neo4j"})

    def to_environment(self) -> dict[str, str]:
        """This process's environment, changed so that a child reads exactly these settings."""
        values = {variable(name): _as_text(value) for name, value in self}
        return {k: v for k, v in os.environ.items() if k.upper() not in values} | values


def load_settings(overrides: Mapping[str, Any] | None = None, **flags: Any) -> Settings:
    """Read the environment under `overrides` and under those `flags` that were given."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**{**(overrides or {}), **given})
    except ValidationError as error:
        mistakes = "; ".join(map(_by_variable, error.errors()))
        raise SetupError(
            f"A setting is wrong: {mistakes}.", remedy="docs/operation.md lists the settings."
        ) from None


def variable(name: str) -> str:
    return PREFIX + name.upper()


def _as_text(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return "" if value is None else str(value)


def _by_variable(mistake: Any) -> str:
    unknown = mistake["type"] == "extra_forbidden"
    cause = "there is no such setting" if unknown else mistake["msg"].removeprefix("Value error, ")
    return ": ".join([*map(variable, mistake["loc"][:1]), cause])
