"""Messages in the words of the studio's pages."""

import pytest

from adgaze.configs.study import StudyConfig
from adgaze.stimuli.shown.changes import Changes
from adgaze.studio.changed_settings import changes_in_studio_words
from adgaze.studio.wording import beside_its_field, in_studio_words


def test_paths_settings_and_commands_get_the_names_that_the_pages_have(tmp_path):
    text = f"{tmp_path / 'study.toml'}: the block 'feed': lower first_ad. Mark it with `adgaze aoi`."
    expected = "The block 'feed': lower “Place of the first ad”. Mark it with the Regions page."
    assert in_studio_words(text, tmp_path) == expected


@pytest.mark.parametrize(
    "text",
    [
        "study.toml is not valid TOML: see [results] in study.toml.",
        "See screen.png.",
        "The ad 'first_ad'.",
        "first_ad.png is missing.",
        "stimuli/first_ad",
        "Add first_ad = 2",
        "my_ad",
        "It has answers, looked and recall.",
    ],
)
def test_a_users_own_names_and_lines_of_a_file_stay(text, tmp_path):
    assert in_studio_words(text, tmp_path) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Say so under [same] in study.toml.", "Say so under Design › The same."),
        ("Name a device under [sound] in rig.toml.", "Name a device under Room › Sound."),
        ("List it in the rig's [lsl], or under [ecg].", "List it in Room › LSL, or under Room › Devices."),
        ("Correct the path in study.toml.", "Correct the path under Design."),
        ("study.toml excludes P01.", "Design › Exclusions leaves out P01."),
        ("rig.toml: screen.height_mm is wrong.", "“Height (mm)” under Room › Screen is wrong."),
        ("Give answers, gaze_s and looked.", "Give “Answers”, “Gaze” and “Looked at”."),
        ("study.toml: blocks[2].name is missing.", "study.toml: blocks[2].name is missing."),
    ],
)
def test_a_message_sends_people_to_a_page_and_not_to_a_file(text, expected, tmp_path):
    assert in_studio_words(text, tmp_path) == expected


def test_the_line_to_write_under_same_gives_way_to_the_page(tmp_path):
    [sentence] = Changes(questions={"appeal@338ad2": "appeal"}).kept_apart()
    assert in_studio_words(sentence, tmp_path).endswith("as today's, pool them under Design › The same.")


def test_changed_settings_go_by_their_titles_and_a_removed_block_is_named_once(tmp_path):
    config = StudyConfig.model_validate(
        {"blocks": [{"kind": "stills", "name": "ads", "pictures": str(tmp_path)}]}
    )
    changes = {
        "study.toml: ads.duration_s was changed": "ads › Time on the screen (s) was changed",
        "study.toml: texts.age was changed": "Texts › Age was changed",
        "study.toml: old.name was removed": "old was removed",
        "study.toml: old.milk.name was removed": "old was removed",
        "ads/red.png was added": "ads/red.png was added",
    }
    assert changes_in_studio_words(list(changes), config) == list(dict.fromkeys(changes.values()))


def test_a_key_of_several_blocks_gets_its_title_in_the_block_that_is_meant(tmp_path):
    text = beside_its_field("remove least_s, or duration_s. In the file, it is there.", tmp_path)
    assert text.startswith("Remove “") and text.endswith(", or “Time on the screen (s)”.")
