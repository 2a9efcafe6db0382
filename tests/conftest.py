import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.api import Api
from tests.deployment.services import missing_for_cluster, running_cluster

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    """No test, and no server that one starts, may touch the user's own shared scenes."""
    folder = tempfile.TemporaryDirectory(prefix="itlviz-data-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ["ITLVIZ_DATA_FOLDER"] = folder.name


@pytest.fixture(scope="session")
def public_data():
    """The folder of public recordings and tables, which is not part of the project."""
    folder = os.environ.get("ITLVIZ_TEST_DATA")
    if not folder:
        pytest.skip("ITLVIZ_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def api():
    return Api()


def require(missing):
    """CI installs all that the tests need, so there a missing program is a failure."""
    if missing:
        give_up = pytest.fail if os.environ.get("ITLVIZ_TEST_SERVICES") == "required" else pytest.skip
        give_up(f"Not installed: {', '.join(missing)}")


@pytest.fixture
def require_programs():
    return lambda *programs: require([program for program in programs if not shutil.which(program)])


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """nginx, two replicas, a worker and Redis, as in compose.yaml."""
    require(missing_for_cluster())
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
