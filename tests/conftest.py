"""Fixtures that tests of several packages use."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Public reference recordings. Their licences forbid shipping them, so they lie beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip(f"the reference data is not in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def adgaze():
    """Run the real command, and check its exit status."""

    def run(*args, status=0, **options):
        command = [sys.executable, "-m", "adgaze.cli", *map(str, args)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
