import pytest

from adgaze.stimuli.typesetting import drawn_lines, syllables


def lines(text, width, hyphenate=True, right_to_left=False):
    return drawn_lines(text, lambda line: len(line) <= width, hyphenate, right_to_left)


# As Duden divides them, but for parts of fewer than three letters at either end.
@pytest.mark.parametrize(
    "divided", ["Ver-si-che-rungs-ge-sell-schaft", "Donau-dampf-schiff", "Ent-wick-lungs-auf-ga-ben"]
)
def test_german_words_divide_at_syllables(divided):
    assert "-".join(syllables(divided.replace("-", ""))) == divided


def test_only_a_word_too_long_for_a_line_is_divided():
    assert lines("Die Versicherungsgesellschaft bezahlte", 14) == [
        *("Die", "Versicherungs-", "gesellschaft", "bezahlte")
    ]
    assert lines("Ur\u00adinstinkt Ur\u00adinstinkt", 10) == ["Urinstinkt"] * 2
    assert lines("Ur\u00adinstinkt", 9) == ["Ur-", "instinkt"]
    assert lines("E-Mail-Adresse\n\n-3", 8) == ["E-Mail-", "Adresse", "", "-3"]


def test_chinese_breaks_anywhere_but_before_a_full_stop():
    assert lines("你好吗。很好", 3) == ["你好", "吗。很", "好"]


def test_right_to_left_lines_come_in_reading_order():
    assert lines("אחת שתיים שלוש", 9, right_to_left=True) == ["אחת שתיים"[::-1], "שלוש"[::-1]]
    assert lines("-3 רע", 9, right_to_left=True) == ["רע"[::-1] + " -3"]
    # Final teh marbuta, medial noon and initial seen, from the left.
    assert lines("سنة", 9, right_to_left=True) == ["\ufe94\ufee8\ufeb3"]
