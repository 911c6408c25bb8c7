from pathlib import Path

import pytest
import tomli

from adgaze.analysis.measures.brands import find_brands
from adgaze.configs.questions import TextQuestion

ANSWERS = tomli.loads((Path(__file__).parents[1] / "data" / "recall_answers.toml").read_text("utf-8"))


def question(*brands, text="Which brands did you see?", **codes):
    return TextQuestion(name="recall", text=text, codes={brand: [] for brand in brands} | codes)


def named(answer, asked):
    return [mention.brand for mention in find_brands(answer, asked) if mention.counts]


@pytest.mark.parametrize(("name", "least"), [("development", 47), ("held_out", 47)])
def test_misspelt_brands_are_found_in_order_and_no_other(name, least):
    asked = question(*ANSWERS[name]["brands"], text=ANSWERS[name]["question"])
    found = 0
    for answer, *meant in ANSWERS[name]["answers"]:
        brands = named(answer, asked)
        assert brands == [brand for brand in meant if brand in brands], answer
        found += len(brands)
    assert found >= least


def test_a_spelling_between_two_brands_counts_for_neither():
    asked = question("Velox", "Velux")
    assert named("velux", asked) == ["Velux"]
    assert find_brands("velax", asked) == [("Velox", "velax", "ambiguous"), ("Velux", "velax", "ambiguous")]


def test_an_ordinary_word_is_pointed_out_and_counts_once_it_is_listed():
    assert find_brands("the Orbit one", question("Orbita")) == [("Orbita", "Orbit", "ordinary word")]
    assert named("the Orbit one", question(Orbita=["orbit"])) == ["Orbita"]
    assert named("orbit, no, orbita", question("Orbita")) == ["Orbita"]


def test_ordinary_words_are_those_of_the_questions_language():
    assert named("una falda", question("Fanda")) == ["Fanda"]
    assert named("una falda", question("Fanda", text="¿Qué marcas recuerda haber visto?")) == []


def test_numbers_commas_and_marks():
    assert named("galaxy s23", question("Galaxy S24")) == []
    assert named("red, bull", question("Red Bull")) == []
    assert named("velox", question("Velox™", "?")) == ["Velox™"]
    assert named("मुझे अमूल याद है", question("अमूल", "अमल")) == ["अमूल"]
