"""What a check has found."""

import sys
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ...core.errors import UserError


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    text: str


def require(findings: Iterable[Finding]) -> None:
    """Stop at a problem, and pass on the warnings."""
    for finding in findings:
        if finding.level == "problem":
            raise UserError(finding.text)
        if finding.level == "warning":
            print(f"Warning: {finding.text}", file=sys.stderr)
