"""How many people the study needs."""

from typing import Any

from pydantic import BaseModel

from ...configs.study import Study


class Expectation(BaseModel):
    """The arguments of `plan_study`."""

    difference: float | None = None
    measure: str = ""
    sd: float | None = None
    share: float | None = None
    power: float = 0.8


def plan(study: Study, expected: Expectation) -> list[dict[Any, Any]]:
    from ...analysis.study.planning import plan_study

    return plan_study(study, **expected.model_dump()).to_dict("records")
