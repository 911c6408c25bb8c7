"""The example web study's content: four articles, and the creatives of three fictional advertisers."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

from ...core.copies import first_free
from ...core.errors import UserError
from ...core.progress import track
from .brands import BRANDS
from .web_creatives import write_creatives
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
    articles, creatives = folder / within / "articles", folder / within / "creatives"
    articles.mkdir(parents=True)
    for path in Path(__file__).with_name("web_articles").glob("*.toml"):
        shutil.copyfile(path, articles / path.name)
        illustration(path.stem).save(articles / f"{path.stem}.jpg", quality=92)
    if source:
        if not any(path.is_dir() for path in source.glob("*")):
            raise UserError(f"{source} must hold a folder of pictures for each advertiser.")
        shutil.copytree(source, creatives)
        return
    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(write_creatives, creatives / brand.name.lower(), brand, seed)
            for seed, brand in enumerate(_ADVERTISERS)
        ]
        for job in track(jobs, "Drawing the example ads"):
            job.result()
