"""Studies with a video player or a saved page, whose ads are each of one colour."""

from fractions import Fraction

import tomli_w
from PIL import Image

from adgaze.configs.study import load_study
from adgaze.stimuli.video.writer import write_video

MAGENTA, CYAN, YELLOW, GREEN = (255, 0, 255), (0, 255, 255), (255, 255, 0), (0, 255, 0)
RED, BLUE = (255, 0, 0), (0, 0, 255)
# A red header sticks over the banner, and the side column sticks with its slot. The green mark scrolls.
PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="files/site.css.download">
<header>The Harbour Gazette</header><div id="cookies">We use cookies</div><div id="banner">An old ad</div>
<main><article><h1>Ferry returns after winter</h1><p>{text}</p><img src="files/märk.png" loading="lazy">
<p>{text}</p><a href="other.html">More</a></article>
<aside><div class="box"><div id="side"></div></div></aside></main>
"""
STYLE = """body { margin: 0; font: 18px/28px serif; background: #fffdf7 }
header { position: sticky; top: 0; z-index: 5; height: 60px; color: #f00; background: #f00 }
#cookies { position: fixed; inset: 0; background: #8888 }
#banner { max-width: 728px; aspect-ratio: 728 / 90; margin: 100px auto 0; background: #999 }
main { display: flex; flex-wrap: wrap; gap: 30px; margin: 0 20px }
article { flex: 1; min-width: 300px; height: 1500px; overflow: hidden }
article p { height: 420px; margin: 0; overflow: hidden }
article img { display: block }
.box { position: sticky; top: 80px; margin-top: 60px; padding: 10px; background: #eee }
"""
SLOTS = [
    {"name": "banner", "selector": "#banner"},
    {"name": "side", "selector": "#side", "size_px": [300, 250]},
]


def plain_video(path, colour, duration_s, size_px=(160, 90), fps=10):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, iter([Image.new("RGB", size_px, colour)] * round(duration_s * fps)), Fraction(fps))


def write_page(folder):
    """Returns the block."""
    (folder / "site/files").mkdir(parents=True)
    text = "The first crossing of the year left the quay at seven, with forty people aboard. " * 14
    (folder / "site/story.html").write_text(PAGE.replace("{text}", text), "utf-8")
    (folder / "site/files/site.css.download").write_text(STYLE, "utf-8")
    Image.new("RGB", (120, 80), GREEN).save(folder / "site/files/märk.png")
    (folder / "banners").mkdir()
    Image.new("RGB", (728, 90), MAGENTA).save(folder / "banners/wide.png")
    plain_video(folder / "banners/box.mp4", CYAN, 3, (120, 100))
    return {"kind": "page", "page": "site", "ads": "banners", "slots": SLOTS, "hide": ["#cookies"]}


def write_player(folder, programme_s=4, ad_s=4):
    """Returns the block."""
    plain_video(folder / "Harbour life.mp4", BLUE, programme_s)
    plain_video(folder / "spots/first.mp4", YELLOW, ad_s, (120, 90))
    plain_video(folder / "spots/second.mp4", CYAN, ad_s)
    block = {"kind": "player", "programme": "Harbour life.mp4", "ads": "spots", "breaks_s": [0, 2]}
    return block | {"skip_after_s": 1}


def study_of(folder, *blocks, **tables):
    (folder / "study.toml").write_text(tomli_w.dumps({"blocks": list(blocks), **tables}), "utf-8")
    if not (folder / "rig.toml").exists():
        (folder / "rig.toml").write_text("")
    return load_study(folder, simulated=True)
