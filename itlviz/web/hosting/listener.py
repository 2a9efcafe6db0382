"""The production server: it listens, says where, and stops cleanly."""

import ctypes
import gc
import logging
import platform
import signal
import socket
import sys
import webbrowser

import psutil
import waitress
from flask import Flask

from itlviz.limits import MAX_AUDIO_BYTES, InputError
from itlviz.web.backend import Backend
from itlviz.web.config import Config

logger = logging.getLogger("itlviz")
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
# For the health check, static files and refusals, while every admitted request holds a thread.
SPARE_THREADS = 16
M_ARENA_MAX = -8


def serve(server: Flask, open_browser: bool) -> None:
    backend: Backend = server.extensions["itlviz"][0]
    config = backend.config
    if platform.libc_ver()[0] == "glibc":
        # With its default of eight heaps a core, the threads strand hundreds of megabytes between them.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
    try:
        listener = waitress.create_server(
            server,
            host=config.host,
            port=config.port,
            # It is taken off a path that has it, so a proxy may pass the prefix on or strip it.
            url_prefix=config.path_prefix.rstrip("/"),
            threads=config.most_requests + SPARE_THREADS,
            # Windows has only select(), which takes 512 sockets.
            connection_limit=500 if sys.platform == "win32" else _raise_file_limit() // 2,
            asyncore_use_poll=True,
            recv_bytes=2**18,
            max_request_body_size=2 * MAX_AUDIO_BYTES,
            ident="itlviz",
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {config.host} port {config.port}: {error}. Try another --port or --host."
        ) from None
    port = int(getattr(listener, "effective_port", config.port))
    here = _address(EVERYWHERE.get(config.host, config.host), port, config)
    print(f"itlviz is at {here} (Ctrl+C stops it)")
    if addresses := class_addresses(config, port):
        print(f"Give the class {' or '.join(addresses)}")
    sys.stdout.flush()
    if open_browser:
        webbrowser.open(here)
    # On SystemExit and Ctrl+C, Waitress lets the requests under way finish, for up to five seconds.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # A full collection over the libraries' objects would hold up every request.
    gc.freeze()
    # A job or a long request then keeps the GIL from a short one for a millisecond, not five.
    sys.setswitchinterval(0.001)
    try:
        listener.run()
    finally:
        backend.jobs.stop()
    logger.info("itlviz has stopped.")


def class_addresses(config: Config, port: int) -> list[str]:
    if config.public_url:
        return [str(config.public_url)]
    if config.host not in EVERYWHERE:
        return []
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    states = psutil.net_if_stats()
    return [
        _address(each.address, port, config)
        for name, addresses in psutil.net_if_addrs().items()
        if name in states and states[name].isup
        for each in addresses
        if each.family == family and not each.address.startswith(("127.", "169.254.", "::1", "fe80"))
    ]


def _address(host: str, port: int, config: Config) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{config.path_prefix}"


def _raise_file_limit() -> int:
    """A browser opens six connections, and macOS allows a process 256 files unless it asks for more."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 4096 if hard == resource.RLIM_INFINITY else min(4096, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted
