"""Messages in the words of the studio's pages."""

import pytest

from adgaze.studio.wording import in_studio_words


def test_paths_settings_and_commands_get_the_names_that_the_pages_have(tmp_path):
    text = f"{tmp_path / 'study.toml'}: the block 'feed': lower first_ad. Mark it with `adgaze aoi`."
    expected = "The block 'feed': lower “Place of the first ad”. Mark it with the Regions page."
    assert in_studio_words(text, tmp_path) == expected


@pytest.mark.parametrize(
    "text",
    ["The ad 'first_ad'.", "first_ad.png is missing.", "stimuli/first_ad", "Add first_ad = 2", "my_ad"],
)
def test_a_users_own_names_and_lines_of_a_file_stay(text, tmp_path):
    assert in_studio_words(text, tmp_path) == text
