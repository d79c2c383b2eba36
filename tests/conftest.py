"""Fixtures that every suite shares."""

import shutil

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from reslice.main import create_app
from tests.processes import RESLICE, running_server


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any test or module that would be skipped")


def fail_if_skipped(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        _, _, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"--no-skips: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return fail_if_skipped((yield), collector.config)


@pytest.fixture(scope="session")
def client():
    """An in-process client of the app, with its worker pool running."""
    with TestClient(create_app()) as client:
        yield client


@pytest.fixture(scope="session")
def server_url():
    """The address of a real `reslice serve`, with no trailing slash."""
    with running_server([RESLICE, "serve", "--port", "{port}"]) as server:
        yield server.url


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@pytest.fixture(scope="session")
def mlir_opt():
    return program("mlir-opt-22")


@pytest.fixture(scope="session")
def mlir_runner(mlir_opt):
    """Tests that use `tests.support.native` ask for this."""
    return program("mlir-runner-22")


@pytest.fixture(scope="session")
def filecheck():
    return program("FileCheck-22")


@pytest.fixture(scope="session")
def chromium():
    return program("chromium")


@pytest.fixture(scope="session")
def nginx():
    return program("nginx")


@pytest.fixture(scope="module")
def browser(chromium):
    """Not for the whole session: while Playwright runs, its event loop keeps async tests from starting theirs."""
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser
