"""Reads a BIDS dataset as another program would, and puts it before the official validator."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd


def validator_errors(folder):
    program = shutil.which("bids-validator-deno", path=Path(sys.executable).parent)
    offline = os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
    command = [program, folder, "--json", "--max-rows", "-1"]
    report = json.loads(subprocess.run(command, capture_output=True, encoding="utf-8", env=offline).stdout)
    assert report["summary"]["subjects"]
    return [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"]


def read(folder, pattern):
    """The one table that matches, and its sidecar, as a reader that knows only BIDS would get them."""
    (path,) = folder.rglob(f"{pattern}.tsv*")
    sidecar = json.loads(path.with_name(path.name.partition(".")[0] + ".json").read_text("utf-8"))
    options = {"sep": "\t", "na_values": "n/a", "keep_default_na": False, "float_precision": "round_trip"}
    return pd.read_csv(path, names=sidecar.get("Columns"), **options), sidecar
