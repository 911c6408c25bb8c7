"""Regions proposed from PDFs: one made by matplotlib, and the example magazine."""

import numpy as np
import pypdfium2
import pytest
import shapely
from first_block import magazine_of
from matplotlib import rc_context
from matplotlib.figure import Figure

from adgaze.configs.study import load_study
from adgaze.experiment.new_study import init_study
from adgaze.stimuli.still.magazine import outline
from adgaze.stimuli.still.pages import find_pages
from adgaze.stimuli.still.proposals import propose


def boxes(marking, name):
    return [np.ravel(region.points).tolist() for region in marking.regions if region.name == name]


@pytest.fixture
def ad(tmp_path):
    """A photo, a headline, copy that names the brand, a logo, and a drawing that is cropped by its frame."""
    figure = Figure(figsize=(6, 8), dpi=72)
    photo = figure.add_axes((0.1, 0.5, 0.8, 0.3))
    photo.imshow(np.random.default_rng(0).random((8, 8)), aspect="auto")
    drawing = figure.add_axes((0.6, 0.2, 0.3, 0.1))
    drawing.bar(range(20), 5, width=1.2)
    drawing.set(xlim=(2, 17), ylim=(0, 1))
    for axes in (photo, drawing):
        axes.set_axis_off()
    texts = {
        "headline": figure.text(0.1, 0.88, "Wake up\nslowly", size=26),
        "copy": figure.text(
            0.1, 0.38, "Only Café Sol tastes like this.\nThe Café Solution is near.", size=11
        ),
        "logo": figure.text(0.1, 0.06, "CAFE SOL", size=30),
    }
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(tmp_path / "ad.pdf")
    places = {name: text.get_window_extent().bounds for name, text in texts.items()}
    return tmp_path / "ad.pdf", {
        n: [x / 432, 1 - (y + h) / 576, (x + w) / 432, 1 - y / 576] for n, (x, y, w, h) in places.items()
    }


def test_pictures_text_and_the_brand_are_found(ad):
    path, places = ad
    found = propose(find_pages([path])[0], "café sol")
    assert found.headline == "Wake up slowly"
    assert np.array(boxes(found, "pictorial")) == pytest.approx(
        np.array([[0.1, 0.2, 0.9, 0.5], [0.6, 0.7, 0.9, 0.8]]), abs=0.003
    )
    assert np.array(sorted(boxes(found, "text"), key=lambda box: box[1])) == pytest.approx(
        np.array([places["headline"], places["copy"]]), abs=0.025
    )
    in_copy, logo = boxes(found, "brand")
    assert logo == pytest.approx(places["logo"], abs=0.025)
    assert 0.15 < in_copy[0] < in_copy[2] < 0.3 and in_copy[3] - in_copy[1] < 0.04


def test_placed_artwork_on_a_turned_page(ad, tmp_path):
    """Publishers place an advertiser's PDF on their own page, which wraps it in a form object."""
    source, issue = pypdfium2.PdfDocument(ad[0]), pypdfium2.PdfDocument.new()
    page, placed = issue.new_page(432, 576), source.page_as_xobject(0, issue).as_pageobject()
    placed.transform(pypdfium2.PdfMatrix().scale(0.5, 0.5).translate(216, 0))
    page.insert_obj(placed)
    page.gen_content()
    page.set_rotation(90)
    issue.save(tmp_path / "issue.pdf")
    found = propose(find_pages([tmp_path / "issue.pdf"])[0], "Café Sol")
    assert boxes(found, "pictorial")[0] == pytest.approx([0.25, 0.55, 0.4, 0.95], abs=0.003)
    assert (found.headline, len(boxes(found, "text")), len(boxes(found, "brand"))) == ("Wake up slowly", 2, 2)


def test_the_example_has_its_elements_where_its_regions_say(tmp_path):
    magazine = magazine_of(load_study(init_study(tmp_path / "study", "magazine", ads=12)))
    assert (len(magazine.ads), len(magazine.distractors)) == (12, 6)
    for ad in magazine.ads:
        (page,) = ad.pages
        assert [one in magazine.ad_of for one in (p.id for p in magazine.spread_of(page))].count(False) == 1
        found = propose(page, ad.brand)
        assert found.headline == ad.headline
        for element in ("brand", "pictorial", "text"):
            marked, proposed = (
                shapely.union_all([outline(region, page) for region in one.regions if region.name == element])
                for one in (magazine.marking(page), found)
            )
            assert marked.is_empty == proposed.is_empty
            assert (marked & proposed).area >= 0.75 * min(marked.area, proposed.area)
