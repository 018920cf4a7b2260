"""`--forbid-skips`, with which CI fails when it has not installed what a test needs."""

import os
import re

import pytest

# The reasons for a skip that no install can cure: the user is root, or the system is not Linux.
INCURABLE = re.compile(r"\broot\b|\bLinux\b|/proc\b")

# The tests are of the shipped packs and models, whatever the developer has added to them.
os.environ.pop("STFILTERS_PATH", None)


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail a test that is skipped for want of an install")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _judged((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _judged((yield), collector.config)


def _judged(report, config):
    if report.skipped and config.getoption("--forbid-skips") and not hasattr(report, "wasxfail"):
        *_, reason = report.longrepr
        if not INCURABLE.search(reason):
            report.outcome = "failed"
            report.longrepr = f"{reason}; install it in .ci/run, or add the reason to INCURABLE in tests/conftest.py"
    return report
