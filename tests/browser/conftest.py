import pytest
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE_MS, Lab, chromium, running_server

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def address():
    with running_server() as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_lab(browser, address):
    """Opens tabs, and fails the test on any error in their consoles."""
    labs = []

    def new(address=address, **context):
        labs.append(Lab(browser, address, **context))
        return labs[-1]

    yield new
    for lab in labs:
        lab.close()
    assert [error for lab in labs for error in lab.errors] == []


@pytest.fixture
def lab(new_lab):
    return new_lab()
