"""A small magazine study of plain pages, whose contents are known exactly."""

from PIL import Image, ImageDraw

from adgaze.configs.regions import Marking, Region, Regions, save_regions
from adgaze.configs.study import load_study

PAGE_PX = (600, 800)
# The middle of a red square on every page, in fractions of it.
MARKER = (0.7, 0.3)
REGIONS = [
    Region(name="pictorial", points=[(0, 0), (1, 0.7)]),
    Region(name="text", points=[(0.1, 0.1), (0.9, 0.3)]),
    Region(name="brand", shape="ellipse", points=[(0.3, 0.75), (0.7, 0.95)]),
]


def marked_page():
    page = Image.new("RGB", PAGE_PX, "white")
    x, y = (round(fraction * side) for fraction, side in zip(MARKER, PAGE_PX, strict=True))
    ImageDraw.Draw(page).rectangle((x - 10, y - 10, x + 9, y + 9), "red")
    return page


def make_magazine(folder, settings="", *, pages=9, distractors=0, pdf=False):
    """Pages of 6 by 8 inches. Each even one is an ad with all three elements."""
    for name, count in (("pages", pages), ("unseen", distractors)):
        (folder / name).mkdir(parents=True)
        for number in range(1, 1 + (0 if pdf else count)):
            marked_page().save(folder / name / f"page-p{number}.png")
    if pdf:
        rest = [marked_page()] * (pages - 1)
        marked_page().save(folder / "pages/page.pdf", save_all=True, append_images=rest, resolution=100)
    size = "" if "page_height_mm" in settings else "page_height_mm = 203.2\n"
    head = '[magazine]\npages = "pages"\ndistractors = "unseen"\nbias_adjustment = false\n'
    (folder / "study.toml").write_text(head + size + settings, "utf-8")
    (folder / "rig.toml").write_text('[gaze]\nsource = "simulated"\n[ppg]\nsource = "none"\n', "utf-8")
    ads = {
        f"page-p{number}": Marking(
            ad=f"ad{number}", brand=f"Brand {number}", headline="Buy it - now", regions=REGIONS
        )
        for number in range(2, pages + 1, 2)
    }
    save_regions(folder, Regions(stimuli=ads))
    return load_study(folder, simulated=True)
