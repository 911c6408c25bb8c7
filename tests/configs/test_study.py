import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adgaze.configs.model import parse_toml
from adgaze.configs.study import StudyConfig, load_study
from adgaze.core.errors import UserError
from adgaze.experiment.new_study import init_study


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[video]\nads = "."\nbaselin_s = 3', "unknown key video.baselin_s. Did you mean 'baseline_s'?"),
        ('[video]\nads = "."\nviewings = 3', "video.viewings: should be less than or equal to 2, not 3"),
        ('[video]\nads = [".", "gone.mp4"]', r"video.ads\[2\]: .*gone.mp4 does not exist"),
        ('[video]\nads = "gone"', "video.ads: .*gone does not exist"),
        ("[video]", "video.ads is missing"),
        ('[video]\nads = "."\n[texts]\nconsent_options = ["Ja"]', "texts.consent_options has too few"),
        ('[video]\nads = "."\nbaseline_s = 2,5', "not valid TOML.*line 3"),
        ('[video]\nads = "."\nnext = "Weiter"', r"unknown key video.next. It belongs under \[texts\]"),
        ('[video]\nads\xa0= "."', r"The line is: ads.*\n.*no-break space"),
        ("[texts]\n[texts]", r"The line is: \[texts\]\n.*only once"),
        ('title = "x"', "or one of the tables"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 3_000_000, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_by_file_and_key(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text, "utf-8")
    with pytest.raises(UserError, match=f"study.toml.*{message}"):
        load_study(tmp_path)


def test_the_command_reports_it_with_status_2(tmp_path, adgaze):
    (tmp_path / "study.toml").write_text('titel = "x"')
    assert "Did you mean 'title'?" in adgaze("simulate", tmp_path, "--participants", 1, status=2).stderr


def test_the_commented_texts_of_a_new_study_can_be_switched_on(small_video_study, tmp_path):
    folder = shutil.copytree(small_video_study, tmp_path / "Studie für Käufer")
    settings, texts = (folder / "study.toml").read_text("utf-8").split("# [video.texts]")
    texts = re.sub(r"(?m)^# ", "", texts).replace("Continue", "Weiter →")
    (folder / "study.toml").write_text(f"{settings}[video.texts]{texts}", "utf-8-sig", newline="\r\n")
    config = load_study(folder).config
    assert config.texts.next == "Weiter →"
    assert config.video.texts.model_dump() == load_study(small_video_study).config.video.texts.model_dump()


def test_a_new_web_study_lists_the_words_of_its_site_too(tmp_path, monkeypatch):
    monkeypatch.setattr("adgaze.stimuli.examples.web.write_example", lambda *_: None)
    path = init_study(tmp_path, "web") / "study.toml"
    settings, texts = path.read_text("utf-8").split("above it.\n")
    texts = re.sub(r"(?m)^# ", "", texts).replace('"Advertisement"', '"Anzeige"')
    assert (
        parse_toml(settings + texts, StudyConfig, path, need_files=False).web.site.advertisement == "Anzeige"
    )


@pytest.mark.parametrize("typed", ["Köln", "Ko\u0308ln"])
@pytest.mark.parametrize("stored", ["Köln", "Ko\u0308ln"])
def test_accents_match_however_they_are_stored(tmp_path, typed, stored):
    (tmp_path / stored).mkdir()
    (tmp_path / "study.toml").write_text(f'title = "{typed}"\n[video]\nads = "{typed}"', "utf-8")
    config = load_study(tmp_path).config
    assert config.title == "Köln"
    assert config.video.ads[0].samefile(tmp_path / stored)


def test_other_settings_are_checked_and_leave_the_rest(small_video_study):
    study = load_study(small_video_study)
    changed = study.with_settings(video={"viewings": 1}).config.video
    assert (changed.viewings, changed.ads, changed.baseline_s) == (1, study.config.video.ads, 2)
    with pytest.raises(UserError, match="fixations.method"):
        study.with_settings(fixations={"method": "best"})


keys = st.sampled_from(
    ["video", "ads", "web", "magazine", "blocks", "kind", "texts", "seed", "exclusions", "x"]
)
values = st.recursive(
    st.sampled_from(["1", "-1.5", "nan", "true", '"."', '"\\u0000"', '""', "2027-01-01"]),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(keys, inner, max_size=3).map(
            lambda d: "{" + ", ".join(f"{k} = {v}" for k, v in d.items()) + "}"
        )
    ),
)


@given(st.dictionaries(keys, values, max_size=3))
def test_any_toml_gives_a_study_or_a_clear_error(tmp_path_factory, tables):
    text = "\n".join(f"{key} = {value}" for key, value in tables.items())
    try:
        assert parse_toml(text, StudyConfig, tmp_path_factory.getbasetemp() / "study.toml").kind
    except UserError as error:
        assert "study.toml" in str(error)
