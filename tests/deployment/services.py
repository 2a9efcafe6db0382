"""Real servers, workers, Redis and nginx on loopback, for the deployment tests and the load benchmark."""

import os
import re
import secrets
import shutil
import socket
import string
import subprocess
import time
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

import psutil
import requests

from tests.browser.driver import ITLVIZ

DEPLOY = Path(__file__).parents[2] / "deploy"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
PREFIX = "/course/itl"


def missing_for_cluster():
    found = {"nginx": NGINX, "celery": find_spec("celery"), "redis": find_spec("redis")}
    found |= {program: shutil.which(program) for program in ("redis-server", "openssl")}
    return [name for name, where in found.items() if not where]


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It did not come about in time."
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def client():
    session = requests.Session()
    session.trust_env = False  # No proxy, and no other certificates.
    return session


class Service:
    """A process that can be killed and started again, with its output in a file."""

    def __init__(self, folder, name, command, settings=None):
        self._command, self._log = [*map(str, command)], folder / f"{name}.log"
        variables = {f"ITLVIZ_{key.upper()}": str(value) for key, value in (settings or {}).items()}
        self._environment = {**os.environ, "TMPDIR": str(folder), **variables}
        self.start()

    def start(self):
        self._log.unlink(missing_ok=True)
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, env=self._environment, stdout=log, stderr=log)
        return self

    @property
    def log(self):
        return self._log.read_text()

    @property
    def cpu_seconds(self):
        process = psutil.Process(self.process.pid)
        return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))

    def until(self, condition):
        def checked():
            assert self.process.poll() is None, self.log
            try:
                return condition()
            except OSError:
                return None

        return eventually(checked)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Service):
    def __init__(self, folder, name="server", **settings):
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        settings = {"port": self.port, "data_folder": folder / "data", **settings}
        super().__init__(folder, name, [*ITLVIZ, "serve", "--no-browser"], settings)

    def health(self):
        return client().get(f"{self.address}/healthz").json()

    def ready(self):
        self.until(lambda: self.health()["kernels"] == "ready")
        return self


class Listener(Service):
    def ready(self):
        self.until(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None)
        return self


class Redis(Listener):
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        where = ["--bind", "127.0.0.1", "--port", self.port, "--dir", folder]
        super().__init__(folder, "redis", ["redis-server", DEPLOY / "redis.conf", *where])


class Nginx(Listener):
    """The site that compose.yaml serves, inside the least that nginx needs around it."""

    def __init__(self, folder, replicas):
        self.port, self.certificate = free_port(), folder / "certificate.pem"
        self.address = f"https://127.0.0.1:{self.port}{PREFIX}"
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", folder / "key.pem", "-out", self.certificate]
        subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
        values = {f"REPLICA_{number}": f"127.0.0.1:{each.port}" for number, each in enumerate(replicas, 1)}
        values |= {"LISTEN": f"127.0.0.1:{self.port}", "CERTIFICATES": folder}
        site = string.Template((DEPLOY / "nginx.conf.template").read_text()).safe_substitute(values)
        assert not re.search(r"^[^#]*\$\{", site, re.MULTILINE)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spools = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/nginx.pid; events {{ worker_connections 1024; }}\n"
            f"http {{ access_log off; {spools}\n{site} }}"
        )
        super().__init__(folder, "nginx", [NGINX, "-e", "stderr", "-c", folder / "nginx.conf"])


class Cluster:
    """The arrangement of compose.yaml, under a path prefix."""

    def __init__(self, folder, enter):
        self.redis = enter(Redis(folder)).ready()
        self.settings = {
            "redis_url": self.redis.url,
            "secret": secrets.token_hex(16),
            "public_url": f"https://127.0.0.1{PREFIX}/",
        }
        self.replicas = [enter(Server(folder, f"replica-{number}", **self.settings)) for number in (1, 2)]
        self.worker = enter(Service(folder, "worker", [*ITLVIZ, "worker"], self.settings))
        self.nginx = enter(Nginx(folder, self.replicas))
        self.address = self.nginx.address
        self.services = [self.redis, *self.replicas, self.worker, self.nginx]

    @property
    def cpu_seconds(self):
        return sum(service.cpu_seconds for service in self.services)

    def ready(self):
        self.nginx.ready()
        for replica in self.replicas:
            replica.ready()
            self.worker.until(lambda replica=replica: replica.health()["workers"] == "ok")
        return self


@contextmanager
def running_cluster(folder):
    with ExitStack() as stack:
        yield Cluster(folder, stack.enter_context).ready()
