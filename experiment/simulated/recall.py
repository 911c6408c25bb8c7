"""Which brands the simulated participant has seen, which come to mind, and how it spells them."""

import re
from collections.abc import Mapping, Sequence

from numpy.random import Generator
from scipy.special import ndtr

from ...configs.blocks.questions import QuestionsBlock
from ..screen.stage import Stage
from .effects import ad_of, effects_on, log_truth
from .participant import SimulatedParticipant, keyed_rng

# The name of the region that shows an ad's brand.
BRAND = "brand"
# The chance of naming a brand unaided, by whether it was looked at, and what a list of brands adds to that.
_UNAIDED_IF_LOOKED = 0.5
_UNAIDED_OTHERWISE = 0.2
_AIDED = 0.3
# In a list, people also tick brands that they did not see.
_FALSE_ALARM = 0.08
_MISSPELT = 0.25
_SEEN = "simulated sight of brands"


def remember(stage: Stage, stimulus: str, looked: bool) -> None:
    """Note that an ad was shown. It goes into the session's memory, which outlasts an interruption."""
    if stage.study.blocks_of(QuestionsBlock):
        seen = stage.memory.setdefault(_SEEN, {})
        seen[stimulus] = seen.get(stimulus, False) or bool(looked)


def has_seen_ads(stage: Stage) -> bool:
    return _SEEN in stage.memory


def brand_of(stage: Stage, stimulus: str) -> str:
    """As it is marked, or else the ad's name."""
    marking = stage.catalogue.regions.stimuli.get(stimulus)
    return marking.brand if marking and marking.brand else ad_of(stage, stimulus)


def is_brand(stage: Stage, name: str) -> bool:
    return any(_names(name, brand_of(stage, one.id)) for one in stage.catalogue.stimuli if one.ad)


def free_recall(stage: Stage, person: SimulatedParticipant, codes: Mapping[str, Sequence[str]]) -> list[str]:
    """The brands that come to mind, as they are typed."""
    rng = keyed_rng(person.seed, "spelling")
    named = [brand for brand in codes if recalls(stage, person, brand, aided=False)]
    return [_typed(named[at], codes[named[at]], rng) for at in rng.permutation(len(named))]


def recalls(stage: Stage, person: SimulatedParticipant, brand: str, aided: bool) -> bool:
    """Whoever names a brand unaided also knows it in a list."""
    seen = {
        one: attention
        for one, attention in stage.memory.get(_SEEN, {}).items()
        if _names(brand, brand_of(stage, one))
    }
    luck = ndtr(0.5 * person.trait("memory") + 0.75**0.5 * person.trait("recall", brand.casefold()))
    if not seen:
        return aided and luck < _FALSE_ALARM
    stimulus = max(seen, key=seen.__getitem__)
    memorable = 0.06 * max(-2, min(2, person.planted("memorable", brand.casefold())))
    unaided = _UNAIDED_IF_LOOKED if seen[stimulus] else _UNAIDED_OTHERWISE
    baseline = unaided + memorable + (_AIDED if aided else 0)
    chance = min(1, max(0, baseline + sum(one.recall for one in effects_on(stage, stimulus))))
    log_truth(stage, stimulus, "aided recall" if aided else "recall", baseline, chance - baseline)
    return luck < chance


def _names(brand: str, text: str) -> bool:
    """Whether a text such as "velox_spring" has the brand among its words."""
    brand, text = (" ".join(re.findall(r"[^\W_]+", one.casefold())) for one in (brand, text))
    return bool(brand) and f" {brand} " in f" {text} "


def _typed(brand: str, spellings: Sequence[str], rng: Generator) -> str:
    word = brand if rng.random() < 0.5 else brand.lower()
    if rng.random() >= _MISSPELT:
        return word
    if spellings and rng.random() < 0.5:
        return spellings[int(rng.integers(len(spellings)))]
    if len(word) < 6:  # a slip would make another word of it
        return word.upper()
    at = int(rng.integers(2, len(word) - 1))
    dropped = word[:at] + word[at + 1 :]
    doubled = word[: at + 1] + word[at:]
    return dropped if rng.random() < 0.5 else doubled
