"""The example web study's content: four articles, and the creatives of three fictional advertisers."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...core.errors import UserError
from ...core.progress import track
from .brands import BRANDS
from .web_creatives import write_creatives
from .web_illustrations import illustration

# Goods that nearly everyone buys.
_ADVERTISERS = [brand for brand in BRANDS if brand.category in ("coffee", "phone", "toothpaste")]


def write_example(folder: Path, source: Path | None = None) -> None:
    """Fill `stimuli/articles` and `stimuli/creatives`. `source` holds a folder for each advertiser."""
    articles, creatives = folder / "stimuli" / "articles", folder / "stimuli" / "creatives"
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
