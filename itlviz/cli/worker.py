"""`itlviz worker`: long jobs for the replicas that share its Redis."""

import argparse
from typing import Any

from itlviz.limits import InputError


def add_parser(commands: Any) -> None:
    commands.add_parser("worker", help="do long jobs for servers that share a Redis").set_defaults(
        command=run
    )


def run(options: argparse.Namespace) -> None:
    from itlviz.web.cluster import require_extra
    from itlviz.web.config import load_config
    from itlviz.web.hosting.logs import start_log

    config = load_config()
    if not config.redis_url:
        raise InputError("A worker needs ITLVIZ_REDIS_URL. A server without one does its own jobs.")
    require_extra()
    from itlviz.web.cluster.worker import Worker

    start_log(config)
    Worker(config).serve()
