"""What someone meets in a first study of their own."""

import pytest
from PIL import Image
from sittings import once, sit, two_ad_study

from adgaze.analysis import analyze
from adgaze.configs.study import load_study
from adgaze.core.session import read_session
from adgaze.experiment.new_study import init_study
from adgaze.experiment.session.brand_checks import brand_findings

STILLS = '[[blocks]]\nkind = "stills"\npictures = "posters"\nduration_s = 1\nquestions = ["liking"]\n'


@pytest.fixture
def posters(tmp_path):
    (folder := tmp_path / "posters").mkdir()
    for name, colour in {"Café A": "tan", "Café B": "red", "Lapin d'été": "blue"}.items():
        Image.new("RGB", (60, 80), colour).save(folder / f"{name}.png")
    return folder


@pytest.mark.parametrize("kind", ["stills", "video"])
def test_questions_at_which_a_session_is_resumed_show_their_ad(kind, tmp_path, posters, request):
    folder = tmp_path
    if kind == "video":
        folder = two_ad_study(request.getfixturevalue("small_video_study"), tmp_path / "video")
    else:
        (folder / "study.toml").write_text(STILLS, "utf-8")
    study = load_study(folder, simulated=True)
    sit(study, "P1", once(lambda stage: "questions" in stage.trial and stage.listening, "abort", "abort"))
    status, path = sit(study, "P1", resume=True)
    assert status == "complete"
    trials, scenes = read_session(path).trials, read_session(path)["scenes"]
    asking = trials[trials["role"] == "questions"]
    reminders = scenes[scenes["trial"].isin(asking["trial"]) & (scenes["stimulus"] != "")]
    first = trials.iloc[0]
    assert len(asking) > 1
    assert set(zip(reminders["trial"], reminders["stimulus"], strict=True)) == {(first.trial, first.stimulus)}
    # The reminder adds nothing to the first viewing, and takes nothing from it.
    measures = analyze(study).tables["measures"]
    shown_s = measures.query("measure == 'shown_s' and region == 'whole'")["value"]
    assert shown_s.tolist() == pytest.approx([1] * 3 if kind == "stills" else [3] * 2, abs=0.05)


def test_every_poster_of_ones_own_is_looked_for_in_recall(tmp_path, posters):
    study = load_study(init_study(tmp_path / "study", "ab", posters))
    assert list(study.blocks[-1].questions[0].codes) == ["Café", "Lapin d'été"]
    assert not list(brand_findings(study))


@pytest.mark.parametrize(
    ("brands", "warns"),
    [(["cafe", "Lapin"], True), (["cafe"], False), (["cafe", "LAPIN D ETE", "Rival"], False)],
)
def test_a_brand_that_misses_its_ad_is_warned_of(tmp_path, posters, brands, warns):
    versions = 'versions = { "Café" = { A = "Café A", B = "Café B" } }\n'
    recall = f'[[blocks]]\nkind = "questions"\nquestions = [{{ set = "unaided_recall", brands = {brands} }}]'
    (tmp_path / "study.toml").write_text(STILLS + versions + recall, "utf-8")
    texts = [finding.text for finding in brand_findings(load_study(tmp_path))]
    assert ["(Lapin)" in text and "(Lapin d'été)" in text for text in texts] == [True] * warns
