"""Settings, read from `PROVSTORE_*` variables; flags override them."""

from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PROVSTORE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    url: str | None = Field(None, description="The server that clients and commands call")
    token: SecretStr | None = Field(None, description="Their bearer token")

    host: str = Field("127.0.0.1", description="The address that the API listens on")
    port: int = Field(8700, ge=0, le=65535, description="Its port; 0 takes a free one")
    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("provstore"),
        description="Holds the key, the first token and the local database",
    )
    policy: Path | None = Field(None, description="The policy file")
    secret_key: SecretStr | None = Field(
        None, min_length=32, description="The secret key, in place of `secret.key` in `data_dir`"
    )

    neo4j_uri: str | None = Field(None, description="An outside Neo4j, in place of the local one")
    neo4j_user: str = Field("neo4j", description="Its user")
    neo4j_password: SecretStr | None = Field(None, description="Its password")
    neo4j_database: str = Field("neo4j", description="Its database")

    write_lease_seconds: float = Field(
        60, gt=0, description="How long a writer has to write and confirm a copy"
    )
    task_lease_seconds: float = Field(
        60, gt=0, description="How long a worker has to delete a batch and report it"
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
    max_open_requests: int = Field(
        512, gt=0, description="Requests in progress beyond which the server answers 429"
    )
