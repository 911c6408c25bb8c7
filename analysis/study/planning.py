"""How many people a study needs, from a pilot's data or from stated assumptions."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...configs.design import cells, is_rotated, versions_by_ad
from ...configs.regions import WHOLE
from ...configs.study import Study, load_study
from ...core.errors import UserError, suggest
from ..measures.kinds import measure_kinds
from ..scores.comparisons import ALPHA, BY_AD
from ..scores.pairs import PAIRED_TESTS, SHARE_TESTS
from ..scores.power import people_needed, power_of_means, power_of_shares
from ..scores.splits import ALL
from ..scores.values import SERIES, matching
from .expected_tests import primary_tests
from .pipeline import study_scores
from .sessions import participants

# Small, medium and large: in SDs (Cohen, 1988), and for shares.
_USUAL_EFFECTS, _USUAL_SHARE_DIFFERENCES = (0.2, 0.5, 0.8), (0.1, 0.2, 0.3)
_FEWEST_IN_PILOT = 6
# How alike one person's values for two ads are taken to be, where no pilot tells.
_ASSUMED_CORRELATION = 0.3


class _Comparison(NamedTuple):
    measure: str
    about: str
    by: str
    # How many separate groups of people it takes. It is 1 where each is compared with themselves.
    groups: float
    is_paired: bool
    sd: float
    # For a share, its value in the lower group.
    share: float
    basis: str


def plan_study(
    study: Study | str | Path,
    difference: float | None = None,
    *,
    measure: str = "",
    sd: float | None = None,
    share: float | None = None,
    power: float = 0.8,
) -> pd.DataFrame:
    """The people needed to find a difference in the primary comparisons, allowing for how many those are.

    Parameters
    ----------
    difference
        In the measure's own unit, or for a share in points, such as 15 or 0.15. By default a small, a
        medium and a large one.
    measure
        Plan for this primary measure alone.
    sd, share
        How much people differ, or the share in the lower group. With neither, the study's sessions so far
        are the pilot. Without those, differences are in standard deviations.
    """
    study = study if isinstance(study, Study) else load_study(study)
    power = _as_share(power, "power")
    share = None if share is None else _as_share(share, "share")
    is_bad_difference = difference is not None and not 0 < abs(difference) < math.inf
    is_bad_sd = sd is not None and not 0 < sd < math.inf
    if is_bad_difference or is_bad_sd:
        raise UserError("The difference must not be 0, and the standard deviation must be above 0.")
    if sd is not None and share is not None:
        raise UserError("Give either a standard deviation or a share.", arguments=["sd", "share"])
    if sd is None and share is None and len(participants(study)) >= _FEWEST_IN_PILOT:
        comparisons, tests = _from_pilot(study, measure)
    else:
        comparisons, tests = _from_settings(study, measure, sd, share)
    if difference is not None and len({one.measure for one in comparisons}) > 1:
        names = ", ".join(dict.fromkeys(one.measure for one in comparisons))
        raise UserError(f"Say which measure the difference is in: {names}.", arguments=["measure"])
    round_size = len(cells(study.config.conditions))
    rows = [row for one in comparisons for row in _rows(one, difference, tests, power, round_size)]
    return pd.DataFrame(rows)


def _as_share(value: float, name: str) -> float:
    share = value / 100 if value >= 1 else value
    if not 0 < share < 1:
        raise UserError(f"The {name} must be between 0 and 100%, such as 80 or 0.8, not {value:g}.")
    return share


def _rows(
    one: _Comparison, difference: float | None, tests: int, power: float, round_size: int
) -> Iterator[dict]:
    is_share = not math.isnan(one.share)
    alpha = ALPHA / tests
    if difference is None:
        differences = _USUAL_SHARE_DIFFERENCES if is_share else [one.sd * size for size in _USUAL_EFFECTS]
    else:
        differences = [_as_share(abs(difference), "difference") if is_share else abs(difference)]
    for size in differences:
        if is_share and not one.is_paired:
            lower = min(one.share, 1 - size)
            power_of = partial(power_of_shares, share_a=lower, share_b=lower + size, alpha=alpha)
        else:
            power_of = partial(power_of_means, effect=size / one.sd, alpha=alpha, paired=one.is_paired)
        each = people_needed(power_of, power)
        people = math.ceil(each * one.groups / round_size - 1e-9) * round_size
        about = {"measure": one.measure, "about": one.about, "by": one.by, "difference": size}
        assumed = {"sd": math.nan if is_share else one.sd, "share": one.share, "basis": one.basis}
        yield about | {"per_group": each, "people": people, "power": power, "tests": tests} | assumed


def _from_pilot(study: Study, measure: str) -> tuple[list[_Comparison], int]:
    pilot = study_scores(study)
    primary = pilot.scores.comparisons[pilot.scores.comparisons["primary"]]
    if measure and measure not in set(primary["measure"]):
        raise UserError(f"'{measure}' is no primary measure. {suggest(measure, primary['measure'].unique())}")
    wanted = primary[primary["measure"] == measure] if measure else primary
    people = len(pilot.measured.common.people)
    basis = f"simulated pilot of {people}" if study.simulated else f"pilot of {people}"
    groups = (pairs for _, pairs in wanted.groupby([*SERIES, "by"], sort=False) if pairs["sd"].max() > 0)
    found = [_piloted(pairs, pilot.scores.scorecards, people, basis) for pairs in groups]
    if not found:
        raise UserError(
            "The pilot has no primary comparison in which people differ. State what you expect of them.",
            arguments=["sd", "share"],
        )
    return found, len(primary)


def _piloted(pairs: pd.DataFrame, scorecards: pd.DataFrame, people: int, basis: str) -> _Comparison:
    """From the pairs of levels of one series."""
    block, ad, region, measure, by = pairs.iloc[0][[*SERIES, "by"]]
    share = math.nan
    if pairs["test"].isin(SHARE_TESTS).any():
        own = matching(scorecards, block=block, region=region, measure=measure)
        compared = matching(own, by=ALL) if by == BY_AD else matching(own, by=by, ad=ad)
        share = compared["mean"].min()
    return _Comparison(
        measure,
        about=", ".join(part for part in (block, ad, region) if part not in ("", WHOLE)),
        by=by,
        # This also allows for those whose data the pilot could not use.
        groups=people / pairs[["people_a", "people_b"]].to_numpy(float).mean(),
        is_paired=bool(pairs["test"].isin(PAIRED_TESTS).all()),
        sd=math.sqrt((pairs["sd"] ** 2).mean()),
        share=share,
        basis=basis,
    )


def _from_settings(
    study: Study, measure: str, sd: float | None, share: float | None
) -> tuple[list[_Comparison], int]:
    known = [name for kinds in measure_kinds(study).values() for name in kinds]
    if measure and measure not in known:
        raise UserError(f"The study has no measure '{measure}'. {suggest(measure, dict.fromkeys(known))}")
    config = study.config
    basis = "no pilot: in standard deviations" if sd is None and share is None else "stated"
    spread = math.sqrt(share * (1 - share)) if share else sd or 1.0
    model = _Comparison(
        measure or "any",
        about="",
        by="",
        groups=1,
        is_paired=False,
        sd=spread,
        share=share or math.nan,
        basis=basis,
    )
    found = [model._replace(by=factor, groups=len(levels)) for factor, levels in config.conditions.items()]
    for ad, versions in versions_by_ad(study.blocks).items():
        if is_rotated(versions, config.factors):
            found.append(model._replace(about=ad, by="version", groups=len(versions)))
    if not found:
        paired_sd = spread * (2 - 2 * _ASSUMED_CORRELATION) ** 0.5
        found = [model._replace(by=BY_AD, is_paired=True, sd=paired_sd)]
    return found, primary_tests(study)
