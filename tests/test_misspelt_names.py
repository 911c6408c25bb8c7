"""Slips in the source that the type checker lets through, and that would do nothing without a word."""

import ast
import re
from dataclasses import fields
from functools import cache
from pathlib import Path

import tomli

from adgaze.analysis.study.rows import CommonRows
from adgaze.core.session import _STANDARD_COLUMNS

ROOT = Path(__file__).parents[1]
_BASES = ("BlockProtocol", "BlockAnalysis", "ContextProtocol")
PACKAGES = ("acquisition", "analysis", "cli", "configs", "core", "experiment", "stimuli", "studio")


@cache
def sources(*packages):
    return {path: path.read_text("utf-8") for name in packages for path in (ROOT / name).rglob("*.py")}


def test_a_blocks_public_methods_are_marked_as_overrides():
    """The type checker then refuses any that the runner or the analysis would never call."""
    marks = {
        f"{node.name}.{method.name}": set(map(ast.unparse, method.decorator_list))
        for text in sources("experiment/blocks", "analysis/blocks").values()
        for node in ast.parse(text).body
        if isinstance(node, ast.ClassDef)
        and any(ast.unparse(base).startswith(_BASES) for base in node.bases)
        # What it adds is for the blocks that are built on it.
        and node.name != "ContextProtocol"
        for method in node.body
        if isinstance(method, ast.FunctionDef) and not method.name.startswith("_")
    }
    assert {"WebProtocol.check", "VideoAnalysis.measure"} <= marks.keys()
    allowed = {"override", "property", "cached_property"}
    assert [name for name, decorators in marks.items() if not decorators & allowed] == []


def test_tables_that_are_asked_for_by_name_exist():
    known = {*_STANDARD_COLUMNS, *(field.name for field in fields(CommonRows))}
    for path in (ROOT / "analysis/dictionary").glob("*.toml"):
        known |= tomli.loads(path.read_text("utf-8")).keys()
    by_name = re.compile(r'\b(?:session|tables)(?:\[|\.get\()"(\w+)"(?!\] = )')
    asked = {(path.name, name) for path, text in sources(*PACKAGES).items() for name in by_name.findall(text)}
    assert {"gaze", "people"} <= {name for _, name in asked}
    assert sorted((file, name) for file, name in asked if name not in known) == []
