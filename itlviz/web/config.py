"""The server's settings, each read from an `ITLVIZ_*` variable."""

from pathlib import Path

import platformdirs
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ITLVIZ_", env_ignore_empty=True, frozen=True)

    data_folder: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("itlviz", appauthor=False),
        description="Where shared scenes are kept",
    )
    shared_megabytes: int = Field(default=1_000, ge=0, description="The room for shared scenes; 0 keeps none")
    lessons_folder: Path | None = Field(default=None, description="A folder of your own lessons")
