"""What the tests of sources and of the recorder share."""

import os
import time

import pandas as pd
import psutil
import pytest


def require_loopback_only():
    networked = any(card.isup and "loopback" not in card.flags for card in psutil.net_if_stats().values())
    if networked and not os.environ.get("ADGAZE_TEST_LSL"):
        pytest.skip("LSL outlets listen on the network; use scripts/test, or set ADGAZE_TEST_LSL=1")


def eventually(condition, wait_s=60):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + wait_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


class MemoryLog:
    """A log that keeps its tables as DataFrames."""

    def __init__(self):
        self.batches, self.attrs, self.units, self.documents = {}, {}, {}, {}

    def append(self, table, columns):
        self.batches.setdefault(table, []).append(pd.DataFrame(columns))

    def set_attrs(self, attrs):
        self.attrs |= attrs

    def set_unit(self, table, column, unit):
        self.units[table, column] = unit

    def add_document(self, name, text):
        self.documents[name] = text

    def __getitem__(self, table):
        batches = [batch for batch in self.batches.get(table, []) if len(batch)]
        return pd.concat(batches, ignore_index=True) if batches else pd.DataFrame()
