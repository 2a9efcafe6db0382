"""Debian's Firefox and WebKitGTK, which Playwright cannot drive. Both take the commands of W3C WebDriver."""

import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

from tests.deployment.services import client, eventually, free_port

SECONDS = 120
# The routes of the commands that Firefox's Marionette knows by these names.
ROUTES = {
    "Navigate": "url",
    "Refresh": "refresh",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "SetWindowRect": "window/rect",
}


@contextmanager
def _running(command, folder, port):
    """Yields a connection to the program's port. Ends the program with all that it starts."""

    def connection():
        assert process.poll() is None, log.read_text()
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), SECONDS)

    log, environment = folder / "browser.log", {**os.environ, "HOME": str(folder), "TMPDIR": str(folder)}
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        ) as process,
    ):
        try:
            with eventually(connection) as connected:
                yield connected
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(folder):
    """Yields a function that sends a command. A message is JSON, after its length and a colon."""

    def receive():
        length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
        return json.loads(stream.read(int(length)))

    def send(command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = receive()
        assert not error, error
        return result.get("value")

    port = free_port()
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder]
    with _running(command, folder, port) as connection, connection.makefile("rb") as stream:
        receive()
        send("NewSession")
        yield send


@contextmanager
def webkit(folder):
    """Yields a function that sends a command."""

    def post(route, parameters):
        reply = http.post(f"http://127.0.0.1:{port}/{route}", json=parameters, timeout=SECONDS)
        assert reply.ok, reply.text
        return reply.json()["value"]

    port = free_port()
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x900x24"]
    with _running([*screen, "WebKitWebDriver", f"--port={port}"], folder, port), client() as http:
        session = post("session", {"capabilities": {}})["sessionId"]
        yield lambda command, **parameters: post(f"session/{session}/{ROUTES[command]}", parameters)
