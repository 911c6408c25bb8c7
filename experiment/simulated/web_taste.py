"""What simulated participants think of ad experiences. The numbers are made up, for rehearsals and tests."""

from ...configs.blocks.experience import Experience
from .participant import SimulatedParticipant, keyed_rng

_PLACES = {
    "none": -0.5,
    "popup": 1.7,
    "prestitial": 0.8,
    "postitial": 0.5,
    "fullscreen": 0.6,
    "takeover": 0.4,
}
_MOTIONS = {"still": 0.0, "animated": 0.5, "flashing": 1.4, "video": 0.5}
# How far each rating follows a person's liking of the experience, and where it lies for an average one.
_RATINGS = {
    "satisfied": (0.35, 0.8), "predictable": (0.25, 0.6), "fast": (0.2, 0.7), "useful": (0.1, -0.8),
    "annoying": (-0.7, -0.5), "trustworthy": (0.15, 0.0), "pleasing": (0.2, 0.1), "distracting": (-0.6, -0.4),
    "inappropriate": (-0.2, -1.4), "creepy": (-0.1, -1.7),
}  # fmt: skip


def ability(person: SimulatedParticipant, name: str, experience: Experience) -> float:
    """The log worth that everyone in the study shares."""
    nuisance = _PLACES.get(experience.place, 0.0) + _MOTIONS[experience.motion]
    if experience.place == "sticky_bottom" and experience.device == "desktop":
        nuisance += 1.0
    nuisance += 1.6 * experience.density
    if experience.sound and experience.autoplay:
        nuisance += 0.9
    if experience.jank_fps or experience.lock_s or experience.must_close:
        nuisance += 0.6
    nuisance += 0.07 * (experience.countdown_s + experience.latency_s)
    return 0.15 * person.planted("web", name) - 1.8 * nuisance


def liking(person: SimulatedParticipant, name: str, experience: Experience) -> float:
    """With Gumbel noise, so that rankings by liking follow the Plackett-Luce model."""
    return ability(person, name, experience) + keyed_rng(person.seed, "web", name).gumbel()


def rate(person: SimulatedParticipant, rating: str, name: str, experience: Experience) -> int:
    slope, level = _RATINGS[rating]
    return person.rate(level + slope * liking(person, name, experience) + 0.3 * person.trait(rating), 5)
