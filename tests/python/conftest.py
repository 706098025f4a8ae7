import os

import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def ml_dtypes():
    return pytest.importorskip("ml_dtypes")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """Where every package is meant to be installed, a skipped test has failed."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("MDLAYOUT_ALL_CLIENTS"):
        report.outcome = "failed"
        report.longrepr = f"MDLAYOUT_ALL_CLIENTS forbids this skip: {report.longrepr[-1]}"
