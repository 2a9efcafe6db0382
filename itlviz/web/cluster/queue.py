"""What replicas and workers agree on: Celery's queue, and the flags in Redis that follow a job.

Every flag expires unless it is renewed, so nothing has to be cleaned up after a process that died.
"""

from dataclasses import dataclass

from celery import Celery

from itlviz.web.cluster.store import TIMEOUT_SECONDS, SharedStore
from itlviz.web.config import Config

TASK = "itlviz.job"
HEARTBEAT_SECONDS = 0.25
# A worker that has been silent for this long is taken for dead.
LEASE_SECONDS = 4
WORKER_ALIVE = "worker"


def celery_app(config: Config, store: SharedStore) -> Celery:
    app = Celery("itlviz", broker=config.redis_url, set_as_current=False)
    app.conf.update(
        task_default_queue=store.namespace,
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,  # Or a worker would exit when Redis is full or read-only.
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": TIMEOUT_SECONDS},
    )
    return app


@dataclass(frozen=True)
class Flags:
    """wanted: a page is asking. queued: a message is on its way. running: a worker's progress."""

    wanted: str
    queued: str
    running: str

    @classmethod
    def of(cls, store: SharedStore, key: str) -> "Flags":
        return cls(*(store.name(f"{flag}/{key}") for flag in ("wanted", "queued", "running")))


def failure_key(key: str) -> str:
    """Holds the `InputError` that a job raised, or `LEFT_TO_REPLICA`."""
    return f"failure/{key}"


LEFT_TO_REPLICA = "left to the replica"
