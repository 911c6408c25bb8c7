"""Settings that are changed for someone: the values are exactly theirs, and the comments stay."""

import copy
import random
from pathlib import Path

import pytest
import tomli

from adgaze.configs.editing import change_settings, read_values, revise
from adgaze.configs.editing.merging import merged
from adgaze.configs.editing.toml_text import with_values
from adgaze.configs.study import StudyConfig, load_study
from adgaze.core.errors import UserError

STUDY = """\
title = "Spots"  # for the report

# The spots come first.
[video]
ads = "spots"    # from the agency

[video.texts]
liking = "Like it?"  # shorter

# Then we ask.
[[blocks]]
kind = "questions"
name = "memory"
questions = ["demographics"]

# And rest.
[[blocks]]
kind = "baseline"
duration_s = 30.0  # half a minute

[conditions]
mood = ["calm", "tense"]

# [texts]
# consent = "..."
"""
COMMENTS = [line[line.index("#") :] for line in STUDY.splitlines() if "#" in line]
LAYOUTS = """\
title = "x"
texts.consent = "Yes?"
results = { segments = ["a"], primary = [] }
[[blocks]]
kind = "stills"
questions = [
  { name = "a", options = ["1", "2"] },  # first
  { name = "b" },
]
[blocks.versions.ad]
A = "a"
[appearance]
font = "Arial"
[[blocks]]
kind = "questions"
[[blocks.questions]]
name = "c"
[blocks.questions.codes]
"A b" = []
[[simulation.effects]]
ad = "ad"
"""
KEYS = ["name", "kind", "questions", "versions", "A b", "é.x", '"']
TEMPLATES = Path(__file__).parents[2] / "configs" / "templates"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "spots").mkdir()
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    return tmp_path / "study.toml"


def test_one_change_is_one_line(path):
    change_settings(path, StudyConfig, lambda values: values["blocks"][0].update(ads="."))
    assert path.read_text("utf-8") == STUDY.replace('"spots" ', '"." ')


def test_comments_move_with_their_block_and_a_short_table_is_listed_when_it_must_be(path):
    change_settings(path, StudyConfig, lambda values: values["blocks"].reverse())
    text = path.read_text("utf-8")
    assert [block.name for block in load_study(path).blocks] == ["baseline", "memory", "video"]
    assert [comment for comment in COMMENTS if comment not in text] == []
    assert '# And rest.\n[[blocks]]\nkind = "baseline"' in text
    assert '# The spots come first.\n[[blocks]]\nkind = "video"' in text
    assert 'questions = ["demographics"]' in text


def test_a_mistake_is_placed_and_nothing_is_saved(path):
    base = read_values(path, StudyConfig)
    edited = copy.deepcopy(base)
    edited["blocks"][1]["questions"][1]["options"] = ["One"]
    revision = revise(path, StudyConfig, base, edited)
    (problem,) = revision.problems
    assert (problem.place, problem.at_field) == (
        ("blocks", 1, "questions", 1, "options"),
        "it needs at least 2.",
    )
    with pytest.raises(UserError, match="options"):
        revision.save()
    assert path.read_text("utf-8") == STUDY


def test_changes_made_meanwhile_are_kept_even_in_a_block_that_moved(path):
    base = read_values(path, StudyConfig)
    edited = copy.deepcopy(base)
    edited["blocks"][2]["duration_s"] = 45
    edited["blocks"].append({"kind": "baseline", "name": "mine"})
    edited["title"] = "Mine"

    def meanwhile(values):
        values["blocks"].insert(1, values["blocks"].pop() | {"instructions": "Rest."})
        values["blocks"].append({"kind": "baseline", "name": "theirs"})
        values["title"] = "Theirs"

    change_settings(path, StudyConfig, meanwhile)
    revision = revise(path, StudyConfig, base, edited)
    assert revision.conflicts == [("title",)]
    revision.save()
    blocks = load_study(path).blocks
    assert [block.name for block in blocks] == ["video", "baseline", "mine", "memory", "theirs"]
    assert (blocks[1].duration_s, blocks[1].instructions) == (45, "Rest.")


def test_removing_what_someone_else_changed_is_a_conflict():
    one, other = {"name": "a", "text": "?"}, {"name": "b", "text": "!"}
    base, removed, changed = (
        {"q": listed} for listed in ([one, other], [other], [one | {"text": "??"}, other])
    )
    assert merged(base, removed, changed) == (removed, [("q",)])
    assert merged(base, changed, removed) == (changed, [("q",)])


def any_value(rng, key):
    """As in the settings, a key always holds the same sort of thing."""
    if key == "questions":
        return [any_table(rng) for _ in range(rng.randrange(3))]
    if key == "versions":
        return any_table(rng)
    words = "".join(rng.choices("a #\"\\\n[]='\té", k=rng.randrange(6)))
    return rng.choice([rng.randrange(2, 9), words, [words], []])


def any_table(rng):
    return {key: any_value(rng, key) for key in rng.sample(KEYS, rng.randrange(3))}


def containers(value):
    if isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], dict)):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


def edit_somehow(rng, values):
    target = rng.choice(list(containers(values)))
    if isinstance(target, list):
        target.extend(any_table(rng) for _ in range(rng.randrange(2)))
        target[:] = rng.sample(target, len(target) - rng.randrange(2))
    elif target and rng.random() < 0.4:
        del target[rng.choice(list(target))]
    else:
        key = rng.choice([*target, *KEYS])
        target[key] = any_value(rng, key)


@pytest.mark.parametrize("original", [STUDY, LAYOUTS, (TEMPLATES / "rig.toml").read_text("utf-8")], ids="abc")
def test_any_edit_is_written_exactly(original):
    for seed in range(40):
        rng, text = random.Random(seed), original
        for _ in range(3):
            values = tomli.loads(text)
            edit_somehow(rng, values)
            edit_somehow(rng, values)
            text = with_values(text, values)
            assert tomli.loads(text) == values
