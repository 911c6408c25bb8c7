"""A small A/B study with six simulated people, whose names and words would be markup if they could."""

from still_studies import RIG, paint, study_of

from adgaze.configs.regions import Marking, Region, Regions, load_regions, save_regions
from adgaze.experiment.cohort import simulate

SETTINGS = """
[conditions]  # the people
version = ["A", "B"]

[results]
segments = ["buyer"]

[[blocks]]
kind = "questions"
name = "about"
questions = [
  { name = "age", type = "number", text = "How old are you?", min = 18, max = 99 },
  { name = "buyer", type = "choice", text = "Do you <b>buy</b>?", options = ["Weekly", "<i>Seldom</i>"] },
]

[[blocks]]
kind = "stills"
name = "posters"
pictures = "ads"
duration_s = 2
versions = { velox = { A = "velox_a", B = "velox_b" } }
questions = [{ name = "intent", type = "scale", text = "Would you?", options = ["No", "Perhaps", "Yes"] }]

[[blocks]]
kind = "questions"
name = "memory"
questions = [{ name = "recall", type = "text", text = "Which brands?", codes = { Velox = [], Orbita = [] } }]
"""


_MADE = []


def poster_study(factory):
    """Shared between tests. Copy it before changing it."""
    if not _MADE:
        _MADE.append(_simulate(factory))
    return _MADE[0]


def _simulate(factory):
    folder, names = factory.mktemp("posters"), ["velox_a", "velox_b", "orbita"]
    paint(folder / "ads", names)
    regions = [
        Region(name="pictorial", points=[(0, 0), (1, 0.7)]),
        Region(name="brand", points=[(0.5, 0.7), (1, 1)]),
    ]
    markings = {name: Marking(brand=name.partition("_")[0].title(), regions=regions) for name in names}
    save_regions(folder, Regions(stimuli=markings))
    study = study_of(folder, SETTINGS, RIG.replace('[gaze]\nsource = "none"', '[gaze]\nsource = "simulated"'))
    simulate(folder, 6)
    return study


def move_region(folder, stimulus, name, points):
    regions = load_regions(folder)
    own = regions.stimuli[stimulus].regions
    own[:] = [one.model_copy(update={"points": points}) if one.name == name else one for one in own]
    save_regions(folder, regions)
