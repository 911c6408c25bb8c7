"""An edition: a study's settings, stimuli and markings as they were for one session file."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...configs.blocks import Block
from ...configs.blocks.judgments import JudgmentBlock
from ...configs.blocks.web import WebBlock
from ...configs.model import parse_toml
from ...configs.regions import Regions
from ...configs.study import Study, StudyConfig
from ...core.errors import UserError
from ..catalogue import Catalogue
from ..ids import DISTRACTOR, WARM_UP, block_prefix
from ..names import file_id
from ..still.pages import find_pages, pdf_page_id
from ..stimulus import Use
from .store import digest, find_kept

# The document of a session file that lists its stimuli. Format 1 has only the hashes of their files.
SHOWN = "shown.json"
HASHES = "stimulus_hashes.json"
_DOCUMENTS = (SHOWN, HASHES, "study.toml", "regions.toml")
# What each list of files was for in format 1, and what stood before their names.
_FORMAT_1_LISTS: dict[str, tuple[Use, str]] = {
    "ads": ("ad", ""),
    "fillers": ("extra", ""),
    "pictures": ("ad", ""),
    "pages": ("page", ""),
    "warm_up": ("extra", WARM_UP),
    "distractors": ("distractor", DISTRACTOR),
}


class ShownStimulus(NamedTuple):
    id: str
    name: str
    block: str
    use: Use
    # Its file, as the hashes name it, and its place in a PDF.
    file: str
    page: int | None
    # What regions.toml called it.
    marked_as: str
    ad: str = ""
    version: str = ""
    place_in_version: int = 0
    carousel: str = ""


class ShownWeb(NamedTuple):
    # By article: its files.
    articles: dict[str, list[str]]
    # By advertiser: the files that were used.
    creatives: dict[str, list[str]]
    # Experience, article, and the names in the store of the page's measurements and picture.
    layouts: list[list[str]]


@dataclass(frozen=True)
class Edition:
    study: Study
    regions: Regions
    hashes: dict[str, str]
    # Where each of those files is now. One that is lost is absent.
    files: dict[str, Path]
    stimuli: list[ShownStimulus]
    # By block.
    web: dict[str, ShownWeb]


def file_name(study: Study, path: Path) -> str:
    return (path.relative_to(study.folder) if path.is_relative_to(study.folder) else path).as_posix()


def edition_key(documents: Mapping[str, str]) -> str:
    """Empty for an import, which says nothing of what it showed."""
    return digest([documents.get(name) for name in _DOCUMENTS]) if HASHES in documents else ""


@lru_cache(maxsize=256)
def recorded_config(text: str, path: Path) -> StudyConfig | None:
    try:
        return parse_toml(text, StudyConfig, path, need_files=False)
    except UserError:
        return None


def read_edition(study: Study, documents: Mapping[str, str], present: list[Path]) -> Edition:
    """`present` are the study's files today, among which one that was renamed may be found."""
    config = recorded_config(documents.get("study.toml", ""), study.settings_path) or study.config
    then = Study(study.folder, config, study.simulated)
    regions = parse_toml(documents.get("regions.toml", ""), Regions, study.folder / "regions.toml")
    hashes = json.loads(documents[HASHES])
    files = {}
    for name, sha256 in hashes.items():
        if found := find_kept(study, name, sha256, present):
            files[name] = found
        elif name in study.config.same.files and (study.folder / name).is_file():
            files[name] = study.folder / name
    if SHOWN in documents:
        listed = json.loads(documents[SHOWN])
        stimuli = [ShownStimulus(**one) for one in listed["stimuli"] if one["file"] in files]
        web = {block: ShownWeb(**one) for block, one in listed["web"].items()}
    else:
        stimuli = [one for block in then.blocks for one in _format_1_stimuli(then, block, files)]
        web = {block.name: _format_1_web(then, block, hashes) for block in then.blocks_of(WebBlock)}
    return Edition(then, regions, hashes, files, stimuli, web)


def list_stimuli(study: Study) -> list[ShownStimulus]:
    """Today's, as a session file stores them."""
    catalogue = Catalogue(study)
    return [
        ShownStimulus(
            id=one.id,
            name=one.name,
            block=one.block,
            use=one.use,
            file=file_name(study, one.source[0]),
            page=one.source[1],
            marked_as=catalogue.marking_names[one.id],
            ad=one.ad,
            version=one.version,
            place_in_version=one.place_in_version,
            carousel=one.carousel,
        )
        for one in catalogue.listed
        if one.source
    ]


def _format_1_stimuli(study: Study, block: Block, files: dict[str, Path]) -> Iterator[ShownStimulus]:
    prefix = block_prefix(block.name) if isinstance(block, JudgmentBlock) else ""
    for setting, (use, start) in _FORMAT_1_LISTS.items():
        places = getattr(block, setting, [])
        for file, kept in files.items():
            path = study.folder / file
            if path not in places and path.parent not in places:
                continue
            indices = range(len(find_pages([kept]))) if path.suffix.lower() == ".pdf" else [None]
            for index in indices:
                name = start + (file_id(path) if index is None else pdf_page_id(path, index))
                yield ShownStimulus(
                    id=prefix + name,
                    name=name,
                    block=block.name,
                    use=use,
                    file=file,
                    page=index,
                    marked_as=prefix + name,
                )


def _format_1_web(study: Study, block: WebBlock, hashes: dict[str, str]) -> ShownWeb:
    web = ShownWeb(articles={}, creatives={}, layouts=[])
    for file in hashes:
        path = study.folder / file
        if path.parent == block.articles and path.suffix.lower() == ".toml":
            web.articles[path.stem] = [file]
        elif path.parent.parent == block.creatives:
            web.creatives.setdefault(path.parent.name, []).append(file)
    return web
