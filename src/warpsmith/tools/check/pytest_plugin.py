"""`pytest --warpsmith-check`. Every run of pytest imports this, so the checker itself loads only on demand."""

from collections.abc import Generator

import pytest

import warpsmith
from warpsmith.base.errors import OptionError

_MARKER = "warpsmith_unchecked"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warpsmith")
    group.addoption("--warpsmith-check", action="store_true", help="fail a test whose launches have findings")
    group.addoption("--warpsmith-only", metavar="KINDS", help="the kinds of finding to look for, with commas")
    group.addoption("--warpsmith-allow-same-value", action="store_true", help="let writes of one value race")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{_MARKER}: leaves a test out of --warpsmith-check")
    if config.getoption("warpsmith_check"):
        try:
            warpsmith.check(only=config.getoption("warpsmith_only"))
        except OptionError as error:
            raise pytest.UsageError(f"--warpsmith-only: {error}") from None


def _checked(item: pytest.Item) -> Generator[None, object, object]:
    option = item.config.getoption
    if not option("warpsmith_check") or item.get_closest_marker(_MARKER):
        return (yield)
    report = warpsmith.check(
        only=option("warpsmith_only"), allow_same_value=option("warpsmith_allow_same_value")
    )
    try:
        with report:
            result = yield
    except (Exception, pytest.fail.Exception):
        # The findings may be why the test has failed.
        if report.findings:
            item.add_report_section("call", "warpsmith", report.text())
        raise
    if report.findings:
        pytest.fail(report.text(), pytrace=False)
    return result


# A fixture's launches count too.
pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = pytest.hookimpl(wrapper=True)(_checked)
