"""The server's settings, each read from an `ITLVIZ_*` variable. docs/deployment.md lists them."""

from pathlib import Path
from typing import Annotated, Literal, Self

import platformdirs
from pydantic import BeforeValidator, Field, HttpUrl, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from itlviz.limits import InputError

PREFIX = "ITLVIZ_"
SHORTEST_SECRET = 32

Megabytes = Annotated[int, Field(ge=1)]


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8050, ge=0, le=65535)
    public_url: HttpUrl | None = None
    frame_ancestors: str = Field(default="", pattern=r"^[\w'*:/. -]*$")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    data_folder: Path = Field(default_factory=lambda: platformdirs.user_data_path("itlviz", appauthor=False))
    shared_megabytes: int = Field(default=1_000, ge=0)
    lessons_folder: Path | None = None

    recent_megabytes: Megabytes = 300
    checkpoint_megabytes: Megabytes = 200
    # The largest upload and the largest separation that the limits allow must fit these two.
    upload_megabytes: Megabytes = 600
    result_megabytes: Megabytes = 1_200
    cache_hours: float = Field(default=12, gt=0, le=24 * 365)

    job_workers: int = Field(default=2, ge=1, le=256)
    most_requests: int = Field(default=120, ge=1, le=500)
    frames_per_second: int = Field(default=200, ge=1)

    redis_url: str = Field(default="", pattern=r"^$|^rediss?://", repr=False)
    secret: SecretStr = SecretStr("")

    @model_validator(mode="after")
    def _redis_needs_a_secret(self) -> Self:
        if self.redis_url and len(self.secret) < SHORTEST_SECRET:
            raise ValueError(
                f"with {PREFIX}REDIS_URL, set {PREFIX}SECRET to at least {SHORTEST_SECRET} random "
                "characters, the same for every replica and worker"
            )
        return self

    @property
    def path_prefix(self) -> str:
        """Begins and ends with a slash."""
        path = self.public_url.path if self.public_url else None
        return (path or "").rstrip("/") + "/"

    @property
    def cache_seconds(self) -> int:
        return max(1, round(3600 * self.cache_hours))


def variable(field: str) -> str:
    return PREFIX + field.upper()


def load_config(**given: object) -> Config:
    """The environment's settings, under those `given`. No message repeats a value: it may be secret."""
    try:
        return Config(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0]) if first["loc"] else ""
        name = f"--{field}" if field in given else variable(field) if field else "The settings"
        reason = _PATTERNS.get(field) or first["msg"].removeprefix("Value error, ")
        raise InputError(f"{name} cannot be used: {reason[0].lower()}{reason[1:]}.") from None


_PATTERNS = {
    "redis_url": "it must begin with redis:// or rediss://",
    "frame_ancestors": "it must be addresses with spaces between, such as https://courses.example.org",
}
