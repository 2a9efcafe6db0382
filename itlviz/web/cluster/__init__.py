"""Several replicas and workers as one server. The other modules here need the `cluster` extra."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from flask import Flask

from itlviz.limits import InputError
from itlviz.web.config import Config


class Cluster:
    """What a replica asks of the others. This one is alone, which is also how one acts without its Redis."""

    def get(self, key: str) -> Any:
        return None

    def first(self, keys: Sequence[str]) -> tuple[str, Any] | None:
        """The first key that has a value, and that value."""
        return None

    def keep(self, key: str, value: Any, *, replace: bool = False) -> None:
        """Makes sure that the others can get `value`, for as long as the cache keeps things."""

    def hand_over(self, key: str, value: Any, seconds_computing: float, *, lasting: bool) -> None:
        """Leaves a run's latest step for whichever replica is asked for the next."""

    def job(self, key: str, origin: str) -> tuple[Any] | None:
        """A worker's result, or None if the job is left to this replica. Raises `Pending` meanwhile."""
        return None

    def health(self) -> dict[str, str]:
        return {}


def join_cluster(server: Flask, config: Config) -> Cluster:
    if not config.redis_url:
        return Cluster()
    require_extra()
    from itlviz.web.cluster.replica import RedisCluster

    return RedisCluster(server, config)


def require_extra() -> None:
    if not (find_spec("redis") and find_spec("celery")):
        raise InputError('ITLVIZ_REDIS_URL needs Redis\'s client and Celery: pip install ".[cluster]".')
