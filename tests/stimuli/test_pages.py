"""Pages from files as people have them."""

import os

import numpy as np
import pypdfium2
import pytest
from first_block import magazine_of
from magazines import MARKER, make_magazine, marked_page
from PIL import Image, ImageCms

from adgaze.core.errors import UserError
from adgaze.stimuli.still.editions import facing
from adgaze.stimuli.still.pages import cache_page, find_pages, load_cached, load_exact, render_page

# What a camera stores, for each EXIF orientation, of an upright picture.
STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
STORED |= {6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}


def shown(path, height_px=400):
    (page,) = find_pages([path])
    return render_page(page, page.size_at(height_px))


def marker(image):
    pixels = np.asarray(image, float)
    y, x = np.nonzero((pixels[..., 0] > 150) & (pixels[..., 1] < 128))
    return (x.mean() + 0.5) / image.width, (y.mean() + 0.5) / image.height


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", STORED)
def test_a_turned_photo_is_shown_upright(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    marked_page().transpose(Image.Transpose[STORED[orientation]]).save(tmp_path / f"a{suffix}", exif=exif)
    image = shown(tmp_path)
    assert image.size == (300, 400)
    assert marker(image) == pytest.approx(MARKER, abs=0.003)


@pytest.mark.parametrize(
    ("mode", "colour", "name", "options", "expected"),
    [
        ("CMYK", (0, 255, 255, 0), "a.jpg", {}, (255, 0, 0)),
        ("CMYK", (255, 0, 0, 0), "a.TIFF", {}, (0, 255, 255)),
        ("RGBA", (0, 0, 0, 0), "a.png", {}, (255, 255, 255)),
        ("RGBA", (0, 0, 255, 128), "a.png", {}, (127, 127, 255)),
        ("LA", (0, 0), "a.png", {}, (255, 255, 255)),
        ("P", 0, "a.gif", {"transparency": 0}, (255, 255, 255)),
        ("I;16", 32896, "a.png", {}, (128, 128, 128)),
        ("1", 0, "a.tif", {}, (0, 0, 0)),
        ("L", 90, "a.jpeg", {}, (90, 90, 90)),
    ],
)
def test_every_kind_of_pixel_looks_as_it_would_on_paper(tmp_path, mode, colour, name, options, expected):
    Image.new(mode, (60, 80), colour).save(tmp_path / name, **options)
    assert shown(tmp_path).getpixel((100, 100)) == pytest.approx(expected, abs=2)


def test_a_colour_profile_is_obeyed(tmp_path):
    """sRGB with its red and blue primaries swapped turns stored red into blue."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    Image.new("RGB", (60, 80), "red").save(tmp_path / "a.png", icc_profile=swapped)
    assert shown(tmp_path).getpixel((5, 5)) == pytest.approx((0, 0, 255), abs=2)


@pytest.mark.filterwarnings("error")
def test_a_very_large_scan_is_shown_and_a_larger_one_refused(tmp_path):
    Image.new("L", (8400, 11200), 200).save(tmp_path / "a.jpg")
    assert shown(tmp_path).getpixel((5, 5)) == (200, 200, 200)
    Image.new("1", (14000, 14000)).save(tmp_path / "b.png")
    with pytest.raises(UserError, match="b.png is over the limit"):
        find_pages([tmp_path])


def test_pages_come_in_natural_order_without_stray_files(tmp_path):
    for name in ("page10.png", "Page2.JPG", "page1.png", "page1b.png", "._page1.png"):
        Image.new("RGB", (6, 8)).save(tmp_path / name)
    (tmp_path / "Thumbs.db").write_bytes(b"")
    assert [page.id for page in find_pages([tmp_path])] == ["page1", "page1b", "Page2", "page10"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("b.pdf", "b.pdf cannot be read"),
        ("b.jpg", "b.jpg cannot be read"),
        ("b.heic", "b.heic cannot be shown"),
    ],
)
def test_a_page_that_cannot_be_shown_is_never_passed_over(tmp_path, name, message):
    marked_page().save(tmp_path / "a.png")
    (tmp_path / name).write_bytes(b"not a picture")
    with pytest.raises(UserError, match=message):
        find_pages([tmp_path])


def test_two_files_cannot_be_the_same_page(tmp_path):
    for name in ("a.png", "a.jpg"):
        marked_page().save(tmp_path / name)
    with pytest.raises(UserError, match="both the page 'a'"):
        find_pages([tmp_path])


def test_a_pdf_page_is_cropped_and_turned_as_a_viewer_shows_it(tmp_path):
    marked_page().transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.pdf", resolution=72)
    pdf = pypdfium2.PdfDocument(tmp_path / "a.pdf")
    page = pdf[0]
    page.set_cropbox(0, 300, 400, 600)  # what becomes the upper right quarter
    page.set_rotation(90)
    pdf.save(tmp_path / "b.pdf")
    assert find_pages([tmp_path / "b.pdf"])[0].height_in == pytest.approx(400 / 72)
    assert marker(shown(tmp_path / "b.pdf")) == pytest.approx((0.4, 0.6), abs=0.003)


@pytest.mark.parametrize("height_px", [1081, 540, 263])
def test_the_cached_copy_puts_things_where_the_page_has_them(tmp_path, height_px):
    marked_page().save(tmp_path / "a.png")
    (page,) = find_pages([tmp_path])
    image = load_cached(cache_page(page, 1081, tmp_path / "cache"), page.size_at(height_px))
    assert marker(image) == pytest.approx(MARKER, abs=0.7 / image.width)


def test_facing_pages(tmp_path):
    for number, width in enumerate([6, 6, 6, 6, 12, 6, 6, 6], 1):
        Image.new("RGB", (width, 8)).save(tmp_path / f"{number}.png")

    def pairs(cover):
        return ["".join(page.id for page in spread) for spread in facing(find_pages([tmp_path]), cover)]

    assert pairs(True) == ["1", "23", "4", "5", "67", "8"]
    assert pairs(False) == ["12", "34", "5", "67", "8"]


@pytest.mark.parametrize(
    ("pdf", "setting", "area_in2"), [(True, "# ", 48), (False, "# ", None), (True, "", 12)]
)
def test_areas_come_from_the_pdf_or_the_setting_and_are_never_guessed(tmp_path, pdf, setting, area_in2):
    magazine = magazine_of(make_magazine(tmp_path, f"{setting}page_height_mm = 101.6", pages=2, pdf=pdf))
    assert magazine.area_in2(magazine.pages[1]) == pytest.approx(area_in2)
    assert magazine.element_shares(magazine.pages[1]) == pytest.approx([np.pi * 0.02, 0.7, 0.16], rel=1e-3)


def test_files_of_one_name_time_and_size_have_cached_copies_of_their_own(tmp_path):
    colours = {"first": (255, 0, 0), "second": (0, 0, 255)}
    for folder, colour in colours.items():
        path = tmp_path / folder / "ad.bmp"
        path.parent.mkdir()
        Image.new("RGB", (8, 8), colour).save(path)
        os.utime(path, (1e9, 1e9))  # as when both are unpacked from one archive
        (page,) = find_pages([path])
        assert load_exact(page, (8, 8), tmp_path / "cache").getpixel((4, 4)) == colour
