"""Settings: each field is the environment variable EVENHAND_ and its name in capitals."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_settings import NoDecode

from evenhand.limits import GIGABYTE, MEGABYTE, LimitSettings, from_environment


def _split(given: object) -> object:
    return given.replace(",", " ").split() if isinstance(given, str) else given


def _origin(given: str) -> str:
    """Writes an origin as a browser sends it: in lower case, with no default port."""
    origin = given.lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/*?#@]+", origin):
        raise ValueError("write each origin as https://portal.example.com, with no path")
    return re.sub(r"^(http://.+):80$|^(https://.+):443$", r"\1\2", origin)


Origins = Annotated[list[Annotated[str, AfterValidator(_origin)]], NoDecode, BeforeValidator(_split)]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)]


def usable_cores() -> int:
    """Unlike `os.cpu_count`, this respects a container's limit and the process's affinity."""
    from loky import cpu_count

    return int(cpu_count())


class Settings(LimitSettings):
    data_dir: Path = Field(default=Path(".evenhand"), description="Holds the SQLite file, batches and scratch files.")
    database_url: str | None = Field(default=None, description="`postgresql://user:password@host/name`; else SQLite.")
    storage_url: str | None = Field(default=None, description="`s3://bucket/prefix`, or a folder, for the batches.")
    signing_key_file: Path | None = Field(
        default=None,
        description="The Ed25519 key that signs evidence, in PEM. By default, `signing-key.pem` in the data folder.",
    )
    cors_origins: Origins = Field(default=[], description="Origins whose pages may call the API, separated by commas.")
    log_level: LogLevel = Field(default="info", description="The least that is logged.")
    public_url: str | None = Field(
        default=None, pattern=r"^https?://\S+$", description="Where people reach the service, for links in alerts."
    )
    seal_seconds: float = Field(default=600, gt=0, description="How long posted rows wait before they become a batch.")
    retention_days: float | None = Field(default=None, gt=0, le=100_000, description="Erase batches at this age.")
    webhook_allow_private: bool = Field(default=False, description="Allow private, loopback and link-local targets.")
    webhook_retry_seconds: float = Field(default=5, gt=0, description="The first wait; each is four times the last.")
    worker_slots: int = Field(
        default_factory=lambda: max(1, usable_cores() // 2),
        gt=0,
        description="Large audits that a worker runs at once, beside small ones. By default, half of the "
        "cores that it may use. Workers that share a database all take the value of the last to start.",
    )
    time_limit_seconds: float = Field(default=3600, gt=0, description="For one audit, upload or report.")
    memory_limit_bytes: int = Field(default=4 * GIGABYTE, gt=0, description="For one audit, upload or report.")
    storage_wait_seconds: float = Field(default=3600, ge=0, description="How long an audit waits for the storage.")
    drain_seconds: float = Field(default=25, ge=0, description="How long running work may take to end after SIGTERM.")
    takeover_seconds: float = Field(default=10, ge=1, description="A worker silent for this long loses its audits.")
    max_queued_audits: int = Field(default=2000, gt=0, description="Unfinished audits in one project.")
    max_waiting_posts: int = Field(
        default=1_000_000, gt=0, description="Posts of one project that are in no batch yet."
    )
    rate_limit_per_minute: int = Field(
        default=6000,
        gt=0,
        description="Requests by one key to one API process. A post of predictions counts as a tenth.",
    )
    min_free_bytes: int = Field(default=64 * MEGABYTE, ge=0, description="With less free disk, uploads get a 507.")

    @property
    def signing_key(self) -> Path:
        return self.signing_key_file or self.data_dir / "signing-key.pem"


def misspelt_settings() -> dict[str, str]:
    """Each with the name that it is near. Clients and Kubernetes set other variables with our prefix."""
    given = (name.lower().removeprefix("evenhand_") for name in os.environ if name.upper().startswith("EVENHAND_"))
    near = {name: get_close_matches(name, Settings.model_fields, 1, 0.78) for name in given}
    return {
        f"EVENHAND_{name}".upper(): f"EVENHAND_{found[0]}".upper()
        for name, found in near.items()
        if found and found[0] != name and not name.endswith("_port")
    }


def read_settings() -> Settings:
    return from_environment(Settings)
