"""Questions and rigs are edited between sessions, and trials do not go as planned."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from edited_studies import SCREEN, edit, new_study, poster, results_of, say_same, sit, words_of, write_spot
from sittings import during, once
from test_edited_stimuli import POSTERS, SPOTS
from test_released_studies import unpack

from adgaze.analysis import UserError, detect_fixations, load_participant, load_study, read_session
from adgaze.analysis.study.epochs import video_epochs
from adgaze.configs.blocks.magazine import MagazineBlock
from adgaze.configs.questions import ChoiceQuestion, ScaleQuestion
from adgaze.stimuli.shown.questions import recoding, with_meaningful_order

ASKING = f"""{SPOTS}texts = {{ liking_options = ["1", "2", "3", "4", "5"], sharing_options = ["No", "Yes"] }}
[[blocks]]
kind = "ratings"
name = "names"
names = ["Velox", "Orbita"]
options = ["Bad", "Fair", "Good"]
[[blocks]]
kind = "questions"
name = "about"
questions = [
  {{ name = "buyer", type = "choice", text = "Coffee?", options = ["Weekly", "Seldom", "Never"] }},
  {{ name = "mood", type = "scale", text = "Mood?", options = ["Sad", "Calm", "Hapy"] }},
]
"""


def with_stimuli(folder, blocks):
    new_study(folder, blocks)
    for name in ("spots", "posters"):
        (folder / name).mkdir()
    write_spot(folder / "spots" / "ad.mp4", 1)
    for seed, name in enumerate("ab"):
        poster(seed).save(folder / "posters" / f"{name}.png")
    return folder


def person(folder, name):
    return load_participant(load_study(folder, simulated=True), name)


def test_answers_pool_by_their_words_and_changed_questions_stand_apart(tmp_path):
    folder = with_stimuli(tmp_path, ASKING)
    paths = [sit(folder, "P1")]
    edit(folder, '"No", "Yes"', '"Yes", "No"')
    edit(folder, '"4", "5"', '"4", "5", "6", "7", "8", "9"')
    edit(folder, '"Bad", "Fair", "Good"', '"Good", "Bad", "Fair"')
    edit(folder, '"Weekly", "Seldom", "Never"', '"Never", "Weekly", "Seldom"')
    edit(folder, "Hapy", "Happy")
    paths += [sit(folder, "P2"), sit(folder, "P3")]
    given = pd.concat([read_session(path)["answers"] for path in paths], ignore_index=True)
    results = results_of(folder)
    answers = results.tables["answers"]
    assert list(answers["label"]) == list(given["label"])
    orders = {"sharing": ["No", "Yes"], "buyer": ["Never", "Weekly", "Seldom"]}
    for question, order in (orders | {"block/names": ["Bad", "Fair", "Good"]}).items():
        own = answers[answers["question"] == question]
        assert set(own["participant"]) == {"P1", "P2", "P3"}
        assert list(own["value"]) == [order.index(label) + 1 for label in own["label"]]
    assert list(results.tables["block_ratings"]["value"]) == list(own["value"])
    shared = given.query("question == 'sharing'")["label"] == "Yes"
    measures = results.tables["measures"]
    assert list(measures.query("measure == 'sharing'")["value"]) == list(shared)
    people = measures.groupby("measure")["participant"].agg(set)
    liking, mood = (
        next(name for name in people.index if name.startswith(f"{q}@")) for q in ("liking", "mood")
    )
    assert people[liking] == people[mood] == {"P1"} and people["liking"] == people["mood"] == {"P2", "P3"}
    assert f'"{mood}" = "mood"' in words_of(results)
    assert f'"{liking}" = "liking"' not in words_of(results) and liking in words_of(results)

    say_same(folder, f'questions = {{ "{mood}" = "mood" }}')
    assert list(person(folder, "P1").answers["question"]).count("mood") == 1
    edit(folder, f'"{mood}" = "mood"', f'"{liking}" = "liking"')
    with pytest.raises(UserError, match="number of options"):
        results_of(folder)


def test_built_in_questions_of_released_studies_follow_their_words(tmp_path):
    folder = unpack("web", tmp_path / "web") / "study"
    before = person(folder, "P01")
    texts = '[web.texts]\nrating_options = ["Extremely", "Very", "Moderately", "Slightly", "Not at all"]\n'
    edit(folder, "[appearance]", f'{texts}creepy = "How scary?"\n[appearance]')
    edit(folder, 'name = "liking"', 'name = "liking"\noptions = ["Bad", "Good"]')
    after = person(folder, "P01")
    assert list(after.answers["value"]) == list(before.answers["value"])
    renamed = set(after.answers["question"]) - set(before.answers["question"])
    assert {re.sub("@.*", "@", name) for name in renamed} == {"creepy@", "block/liking@"}
    assert after.trials("answers", after.study.blocks[2]).empty
    assert len(after.trials("answers", after.study.blocks[3])) == len(
        before.trials("answers", before.study.blocks[2])
    )


def test_yes_stays_second_in_any_language():
    def block(*answers):
        return MagazineBlock.model_validate({"pages": ".", "texts": {"answers": answers}})

    def order(today, first, stated=()):
        return with_meaningful_order(block(*today), [block(*first)], stated).texts.answers

    assert order(["Yes", "No"], ["Yes", "No"]) == ("No", "Yes")
    assert order(["Ja", "Nein"], ["Nein", "Ja"]) == ("Nein", "Ja")
    assert order(["Nein", "Ja"], ["Ja", "Nein"], [["Nein", "Ja"]]) == ("Nein", "Ja")


@pytest.mark.parametrize(
    "kind, old, new, places",
    [
        (ScaleQuestion, "Bad,,,Good", "Good,,,Bad", [4, 3, 2, 1]),
        (ScaleQuestion, "Bad,2,3,Good", "Good,2,3,Bad", [4, 3, 2, 1]),
        (ScaleQuestion, "1,2,3", "1,2,3,4", None),
        (ChoiceQuestion, "Tea,Cofee", "Coffee,Tea", [2, 1]),
        (ChoiceQuestion, "Tea,Coffee", "Milk,Tea,Coffee", [2, 3]),
        (ChoiceQuestion, "Tea,Cofee", "Milk,Tea,Coffee", None),
    ],
)
def test_options_are_paired(kind, old, new, places):
    found = recoding(*(kind(name="q", text="?", options=words.split(",")) for words in (old, new)))
    assert (found and [place for place, _ in found.options]) == places


def test_each_part_has_its_own_screen_and_the_methods_say_so(tmp_path):
    folder = with_stimuli(tmp_path, POSTERS + SPOTS)
    paths = [sit(folder, "P1", once(lambda stage: "viewing1" in stage.trial, "abort", "abort"))]
    far = SCREEN | {"distance_mm": 1300, "width_px": 1920, "height_px": 1080}
    paths.append(sit(folder, "P1", resume=True, screen=far, latency={"display_ms": 20}))
    sit(folder, "P2")
    sit(folder, "P3", latency={"display_ms": 77})
    edit(folder, "[calibration]", '[exclusions]\nparticipants = { P3 = "knew the purpose" }\n[calibration]')

    resumed, parts = person(folder, "P1"), [read_session(path) for path in paths]
    alone = [
        detect_fixations(*(one["gaze"][c] for c in ("time_s", "x_px", "y_px")), one.screen) for one in parts
    ]
    np.testing.assert_allclose(resumed.detected_fixations["x_px"], pd.concat(alone)["x_px"], atol=1)
    assert resumed.repeated == set() and resumed.exclusions.empty
    px_per_deg = video_epochs(resumed.session, resumed.trials("gaze"))["px_per_deg"].item()
    assert px_per_deg == pytest.approx(parts[1].screen.px_per_deg * 384 / 1920)

    words = words_of(results_of(folder))
    assert "1 of them was excluded (knew the purpose: 1), which left 2 participants" in words
    assert "650 mm from the eyes (2 participants: P1, P2) or had 1920" in words
    assert "none (2 participants: P1, P2) or display 20 ms (1 participant: P1)" in words
    assert "77 ms" not in words and "The 3 participants" not in words


def test_a_repeated_viewing_is_no_first_viewing_and_a_lost_file_is_said(tmp_path):
    folder = with_stimuli(tmp_path, POSTERS + SPOTS)
    other = sit(folder, "P2")
    sit(
        folder,
        "P1",
        once(
            lambda stage: "still" in stage.trial and any(one.stimulus for one in stage.layers),
            "abort",
            "abort",
        ),
    )
    sit(
        folder,
        "P1",
        once(lambda stage: "viewing1" in stage.trial and during("")(stage), "abort", "abort"),
        resume=True,
    )
    sit(folder, "P1", resume=True)
    tables = results_of(folder).tables
    left_out = tables["exclusions"].query("measure == 'gaze'")
    assert list(left_out["rule"]) == ["repeated", "repeated"]
    own = tables["measures"].query("participant == 'P1'").dropna(subset="value")
    assert own.query("measure == 'dwell_s'")["stimulus"].nunique() == 1
    assert own.query("measure in ('intent', 'liking')")["stimulus"].nunique() == 3

    for path in other.parent.glob("P1*.h5"):
        path.unlink()
    assert "No data was left out" not in words_of(results_of(folder))


def test_an_ad_that_never_came_is_neither_rated_nor_ranked(tmp_path, monkeypatch):
    from adgaze.configs.rig import load_rig
    from adgaze.experiment.blocks.web import reading
    from adgaze.stimuli.web.virtual import VirtualPage

    folder = unpack("web", tmp_path) / "study"
    shutil.rmtree(folder / "simulated")
    settings = (folder / "study.toml").read_text("utf-8")
    new_study(folder, settings[: settings.index("[appearance]")] + "reading_limit_s = 15")
    is_due = VirtualPage._is_due
    monkeypatch.setattr(
        VirtualPage, "_is_due", lambda page, t: page.experience.place != "popup" and is_due(page, t)
    )
    screen = load_rig(folder / "rig.toml").screen.model_dump()
    live = read_session(sit(folder, "P1", screen=screen))
    assert not live["answers"]["stimulus"].str.contains("popup").any()
    assert "desktop-popup" not in live.events("ranking")["experiences"].item()

    # Release 0.1.0 asked all the same.
    monkeypatch.setattr(reading.Visit, "note_ads", lambda visit, layers: setattr(visit, "showed_ad", True))
    assert (
        "desktop-popup"
        in read_session(sit(folder, "P2", screen=screen)).events("ranking")["experiences"].item()
    )
    tables = results_of(folder).tables
    assert "desktop-popup" not in {*tables["web_ratings"]["experience"], *tables["web_rankings"]["item"]}
    assert set(tables["web_rankings"]["participant"]) == {"P1", "P2"}
    measures = tables["measures"].query("ad == 'desktop-popup'").dropna(subset="value")
    assert not measures["measure"].str.contains("annoying|rank").any()
    assert list(tables["web_pages"].query("experience == 'desktop-popup'")["viewable_ads"]) == [0, 0]
