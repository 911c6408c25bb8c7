"""Draws docs/images/web-experiences.jpg: every built-in web ad experience, as the browser shows it."""

import io
import sys
import tempfile
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from adgaze.configs.blocks.web import WebBlock
from adgaze.configs.rig import ScreenSettings
from adgaze.configs.study import load_study
from adgaze.core.progress import track
from adgaze.experiment.new_study import init_study
from adgaze.stimuli.browser import launch
from adgaze.stimuli.examples.brands import font
from adgaze.stimuli.web.content import WebPage, article_files, creative_folders
from adgaze.stimuli.web.experiences import WebContent, built_in
from adgaze.stimuli.web.site_server import SiteServer, page_request, view_of

SHEET = Path(__file__).parents[1] / "docs" / "images" / "web-experiences.jpg"
WIDTH_PX, GAP_PX, LABEL_PX = 1600, 10, 32
COLUMNS = {"desktop": 5, "mobile": 13}
# Scrolls to the first ad in the text, and stops at a moment that is typical of the experience.
POSE = """({ place, latency_s, refresh_s }) => {
  site.step(0);
  const ad = document.querySelector("#trigger, #column .ad");
  const view = document.querySelector("#view").getBoundingClientRect();
  const { y, height } = ad?.getBoundingClientRect() ?? { y: 0, height: 0 };
  if (ad) document.querySelector("#scroller").scrollTop = y - view.y - (view.height - height) / 2;
  if (place === "postitial") document.querySelector("#end .button").click();
  site.step(0.5);
  const usual_s = place.endsWith("stitial") || latency_s ? 1 : 5.1;
  site.step(refresh_s || usual_s);
}"""


def screenshots(folder: Path) -> dict[str, Image.Image]:
    study, screen, shots = load_study(init_study(folder, "web")), ScreenSettings().geometry, {}
    web = WebContent(study, study.blocks_of(WebBlock)[0])
    articles, creatives = list(article_files(web)), list(creative_folders(web))
    with sync_playwright() as playwright:
        tab = launch(playwright).new_page(viewport={"width": screen.width_px, "height": screen.height_px})
        site = SiteServer(tab)
        site.open()
        for index, (name, experience) in enumerate(track(built_in().items(), "Showing the experiences")):
            view = view_of(web, screen, experience.device)
            page = WebPage(name, articles[index % len(articles)], creatives[index % len(creatives)])
            site.build(page_request(web, view, page, experience))
            tab.evaluate(POSE, experience.model_dump())
            shots[name] = Image.open(io.BytesIO(tab.screenshot(type="jpeg", clip=view.viewport._asdict())))
    return shots


def contact_sheet(shots: dict[str, Image.Image]) -> Image.Image:
    sheet, top = Image.new("RGB", (WIDTH_PX, 5000), "#e9edf0"), GAP_PX
    for device, columns in COLUMNS.items():
        own = {name: shot for name, shot in shots.items() if name.startswith(device)}
        step = (WIDTH_PX - GAP_PX) // columns
        for index, (name, shot) in enumerate(own.items()):
            width = step - GAP_PX
            small = shot.resize((width, width * shot.height // shot.width), Image.Resampling.LANCZOS)
            x, y = (
                GAP_PX + step * (index % columns),
                top + (small.height + LABEL_PX + GAP_PX) * (index // columns),
            )
            sheet.paste(small, (x, y))
            lines = textwrap.wrap(name, width // 6)
            ImageDraw.Draw(sheet).text(
                (x, y + small.height + 2), "\n".join(lines), "#14202b", font(11, "DejaVuSans"), spacing=0
            )
            bottom = y + small.height + LABEL_PX + 2 * GAP_PX
        top = bottom
    return sheet.crop((0, 0, WIDTH_PX, top))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        picture = contact_sheet(screenshots(Path(scratch) / "study"))
    picture.save(sys.argv[1] if sys.argv[1:] else SHEET, quality=62, optimize=True)
