"""Stimuli and blocks are edited after people have seen them. Nobody's data may go to another ad."""

import pickle
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from edited_studies import edit, new_study, poster, results_of, say_same, sit, words_of, write_pdf, write_spot
from PIL import Image
from sittings import once
from test_released_studies import unpack

from adgaze.analysis import UserError, load_participant, load_study, stimulus_image
from adgaze.stimuli.catalogue import Catalogue
from adgaze.stimuli.shown.likeness import same_picture, same_video
from adgaze.stimuli.still.pages import find_pages
from adgaze.stimuli.video import open_video

POSTERS = """
[[blocks]]
kind = "stills"
name = "posters"
pictures = "posters"
duration_s = 2
questions = [{ name = "intent", type = "scale", text = "Would you?", options = ["No", "Maybe", "Yes"] }]
"""
SPOTS = '[[blocks]]\nkind = "video"\nname = "spots"\nads = "spots"\nviewings = 1\nbaseline_s = 0\n'
KEY = ["participant", "block", "stimulus", "region", "measure"]


def mark(folder, **tops):
    """Each stimulus has a brand in a band of its own."""
    tables = [
        f'[[stimuli.{name}.regions]]\nname = "brand"\npoints = [[0, {top}], [1, {top + 0.4}]]\n'
        for name, top in tops.items()
    ]
    (folder / "regions.toml").write_text("".join(tables), "utf-8")


def values(results, blocks=(), **stimuli):
    """Every measure, with blocks and stimuli renamed."""
    table = results.tables["measures"].replace({"stimulus": stimuli, "block": dict(blocks)})
    return table.set_index(KEY)["value"].sort_index()


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = new_study(tmp_path_factory.mktemp("posters"), POSTERS)
    (folder / "posters").mkdir()
    for seed, name in enumerate("abc"):
        poster(seed).save(folder / "posters" / f"{name}.png")
    mark(folder, a=0, b=0.3, c=0.6)
    sit(folder, "P1")
    return folder, results_of(folder)


@pytest.fixture
def posters(seen, tmp_path):
    return shutil.copytree(seen[0], tmp_path / "study"), seen[1]


def test_renamed_and_swapped_files_keep_their_data_and_regions(posters):
    folder, before = posters
    for old, new in ("cx", "ac", "ba", "cb"):
        (folder / "posters" / f"{old}.png").rename(folder / "posters" / f"{new}.png")
    with pytest.raises(UserError, match="is now 'b'.*Mark the stimuli again"):
        results_of(folder)
    mark(folder, b=0, a=0.3, c=0.6)
    pd.testing.assert_series_equal(values(results_of(folder)), values(before, a="b", b="a", c="x"))


def test_replaced_and_deleted_pictures_stand_apart_with_their_own_regions(posters):
    folder, before = posters
    poster(0, "$8.99").save(folder / "posters" / "a.png")
    (folder / "posters" / "b.png").unlink()
    mark(folder, a=0.5, c=0.6)
    sit(folder, "P2")
    shutil.rmtree(folder / "cache", ignore_errors=True)
    results = results_of(folder)
    (earlier,) = {name for name in results.tables["measures"]["stimulus"] if "@" in name}
    pd.testing.assert_series_equal(values(results).loc[["P1"]], values(before, a=earlier))
    assert set(results.tables["measures"].query("participant == 'P2'")["ad"]) - {""} == {"a", "c"}
    assert "no longer in the study" in words_of(results)
    study = load_study(folder, simulated=True)
    assert np.array_equal(stimulus_image(study, earlier), poster(0))
    assert np.array_equal(stimulus_image(study, "b"), poster(1))
    assert len(list((folder / "shown").iterdir())) == 4

    say_same(folder, re.search(r"stimuli = \{.*?\}", words_of(results))[0])
    pooled = results_of(folder).tables["measures"].query("ad == 'a'")
    assert set(pooled["participant"]) == {"P1", "P2"}
    edit(folder, '= "a" }', '= "c" }')
    with pytest.raises(UserError, match="held both at once"):
        results_of(folder)


def test_a_block_may_be_renamed_lose_its_ids_or_be_removed(posters):
    folder, before = posters
    (folder / "spots").mkdir()
    write_spot(folder / "spots" / "a.mp4", 7)
    edit(folder, 'name = "posters"', 'name = "prints"')
    edit(folder, "[[blocks]]", f"{SPOTS}[[blocks]]")
    edit(folder, "stimuli.a.", 'stimuli."block/prints/a".', "regions.toml")
    pd.testing.assert_series_equal(values(results_of(folder)), values(before, {"posters": "prints"}))

    new_study(folder, SPOTS)
    shutil.rmtree(folder / "posters")
    results = results_of(folder)
    (earlier,) = {name for name in results.tables["measures"]["stimulus"] if "@" in name}
    pd.testing.assert_series_equal(values(results), values(before, a=earlier))
    assert "blocks are no longer in the study" in words_of(results)


def test_a_session_is_not_resumed_among_moved_stimuli(posters):
    folder, _ = posters
    sit(folder, "P2", once(lambda stage: "posters" in stage.trial, "abort", "abort"))
    (folder / "posters" / "a.png").rename(folder / "posters" / "z.png")
    with pytest.raises(UserError, match="was 'a' when P2 began is now 'z'"):
        sit(folder, "P2", resume=True)


def mark_issue(folder, **pages):
    tables = [
        f'[stimuli.issue-{page}]\nad = "{ad}"\nbrand = "{ad}"\n'
        f'regions = [{{ name = "brand", points = [[0, 0], [1, {0.1 * len(ad)}]] }}]\n'
        for page, ad in pages.items()
    ]
    (folder / "regions.toml").write_text("".join(tables), "utf-8")


def test_pages_inserted_into_the_pdf_take_nobodys_gaze(tmp_path):
    folder = new_study(
        tmp_path, '[magazine]\npages = "issue.pdf"\nbias_adjustment = false\ndemographics = false'
    )
    write_pdf(folder / "issue.pdf", [1, 2, 3, 4, 5])
    mark_issue(folder, p2="Velox", p4="Orbitals", p5="Orbitals")
    sit(folder, "P1")
    before = results_of(folder).tables["exposures"].set_index("ad")
    assert before["fixations_brand"].sum() > 0

    write_pdf(folder / "issue.pdf", [1, 8, 9, 2, 3, 4, 5])
    with pytest.raises(UserError, match="Mark the stimuli again"):
        results_of(folder)
    mark_issue(folder, p4="Velox", p6="Orbitals", p7="Orbitals")
    pd.testing.assert_frame_equal(results_of(folder).tables["exposures"].set_index("ad"), before)

    write_pdf(folder / "issue.pdf", [1, 8, 9, 2, 3, 4, 6])
    after = results_of(folder).tables["exposures"].dropna(subset="fixations_brand").set_index("ad")
    assert [name.partition("@")[1] for name in after.index] == ["", "@"]
    pd.testing.assert_frame_equal(after.set_axis(before.index), before, check_dtype=False)


def test_a_reexported_video_is_pooled_and_another_is_not(tmp_path):
    folders = [new_study(tmp_path / name, SPOTS) for name in ("same", "resized")]
    (folders[0] / "spots").mkdir()
    write_spot(folders[0] / "spots" / "ad.mp4", 1)
    for name in ("P1", "P2"):
        sit(folders[0], name)
    shutil.copytree(*folders, dirs_exist_ok=True)
    write_spot(folders[1] / "spots" / "ad.mp4", 1, shrink=2)
    for folder in folders:
        sit(folder, "P3")
    same, resized = (results_of(folder).tables["igdi"] for folder in folders)
    columns = ["viewers_within_1", "mean_dispersion_within_1_deg", "igdi_within_1"]
    assert same["viewers_within_1"].item() == 3
    np.testing.assert_allclose(resized[columns], same[columns], rtol=1e-3)

    write_spot(folders[0] / "spots" / "ad.mp4", 1, price="$8.99")
    sit(folders[0], "P4")
    igdi = results_of(folders[0]).tables["igdi"].set_index("video")
    np.testing.assert_allclose(igdi.drop("ad")[columns], same[columns])


@pytest.mark.parametrize(
    "change, suffix, is_same",
    [
        ({}, "png", True),
        ({}, "jpg", True),
        ({"price": "$8.99"}, "png", False),
        ({"logo": "black"}, "png", False),
    ],
)
def test_a_picture_is_the_same_only_if_all_of_it_is(tmp_path, change, suffix, is_same):
    paths = tmp_path / "large.png", tmp_path / f"small.{suffix}"
    poster(3).save(paths[0])
    poster(3, **change).resize((200, 280), Image.Resampling.BICUBIC).save(paths[1], quality=90)
    assert same_picture(*find_pages(paths)) == is_same


def test_a_video_with_another_price_or_sound_is_another(tmp_path):
    time_s = np.arange(88200) / 44100
    tune, other = (0.3 * np.sin(2 * np.pi * np.where(time_s < 1.5, 440, hz) * time_s) for hz in (440, 550))
    made = {"first": {"sound": tune}, "small": {"sound": tune, "shrink": 2}, "dubbed": {"sound": other}}
    made["dearer"] = made["small"] | {"price": "$8.99"}
    for name, options in made.items():
        write_spot(tmp_path / f"{name}.mp4", 1, **options)
    first, *others = (open_video(tmp_path / f"{name}.mp4") for name in made)
    assert [same_video(first, one) for one in others] == [True, False, False]


def test_a_released_study_refuses_a_changed_file_until_it_is_put_back(tmp_path):
    folder = unpack("video", tmp_path) / "study"
    ad = folder / "stimuli" / "ads" / "zestavo.mp4"
    original = ad.read_bytes()
    write_spot(ad, 1)
    with pytest.raises(UserError, match=r"zestavo.mp4' changed.*Copy each file as it was"):
        results_of(folder)
    (folder / "shown" / "old one.mp4").write_bytes(original)
    shown = set(load_participant(load_study(folder, simulated=True), "P03").attention()["stimulus"])
    assert "zestavo" not in shown and any(name.startswith("zestavo@") for name in shown)


def test_released_web_pages_outlive_the_cache_and_an_edit(tmp_path):
    folder = unpack("web", tmp_path) / "study"
    page, study = "desktop-inline/orchard/quillora", load_study(folder, simulated=True)
    as_read = stimulus_image(study, page)
    shutil.rmtree(folder / "cache")
    assert np.array_equal(stimulus_image(study, page), as_read)

    edit(folder, 'headline = "', 'headline = "New: ', "stimuli/articles/orchard.toml")
    for path in (folder / "stimuli" / "creatives" / "quillora").iterdir():
        with Image.open(path) as creative:
            size_px = creative.size
        Image.new("RGB", size_px).save(path)
    trials = load_participant(study, "P03").session.trials.set_index("trial")
    assert re.fullmatch(r"desktop-inline/orchard@\w+/quillora@\w+", earlier := trials.at["page2", "stimulus"])
    assert np.array_equal(stimulus_image(study, earlier), as_read)

    # A deleted picture's scrambled copy is still no ad. Workers get the study by pickle.
    (folder / "stimuli" / "logos" / "east.png").unlink()
    shown = pickle.loads(pickle.dumps(load_participant(study, "P01").study))
    assert Catalogue(shown)["block/glance/scrambled/east"].use == "extra"
