"""The example web study's content: four articles, and the creatives of three fictional advertisers."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ...core.copies import first_free
from ...core.errors import UserError
from .brands import BRANDS
from .jobs import run_side_by_side
from .web_creatives import creative_jobs
from .web_illustrations import illustration

# Goods that nearly everyone buys.
_ADVERTISERS = [brand for brand in BRANDS if brand.category in ("coffee", "phone", "toothpaste")]


def add_example(folder: Path) -> dict[str, Any]:
    """Put the example's content into a new folder of a study. Returns settings that show it."""
    place = first_free(folder / "stimuli" / f"web-{number}" for number in count(1))
    within = place.relative_to(folder).as_posix()
    write_example(folder, within=within)
    experiences = ["desktop-inline", "desktop-popup", "desktop-sticky-bottom"]
    return {"experiences": experiences, "articles": f"{within}/articles", "creatives": f"{within}/creatives"}


def write_example(folder: Path, source: Path | None = None, within: str = "stimuli") -> None:
    """Fill the folders `articles` and `creatives`. `source` holds a folder for each advertiser."""
    articles = folder / within / "articles"
    creatives = folder / within / "creatives"
    articles.mkdir(parents=True)
    jobs = []
    if source:
        if not any(path.is_dir() for path in source.glob("*")):
            raise UserError(f"{source} must hold a folder of pictures for each advertiser.")
        shutil.copytree(source, creatives)
    else:
        for seed, brand in enumerate(_ADVERTISERS):
            jobs += creative_jobs(creatives / brand.name.lower(), brand, seed)
    for path in Path(__file__).with_name("web_articles").glob("*.toml"):
        jobs.append(partial(_write_article, path, articles))
    run_side_by_side(jobs, "Drawing the example ads")


def _write_article(source: Path, articles: Path) -> None:
    shutil.copyfile(source, articles / source.name)
    illustration(source.stem).save(articles / f"{source.stem}.jpg", quality=92)
