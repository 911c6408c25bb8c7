"""Pages from PDFs and images: what they are, and their pixels at any size."""

import hashlib
import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageOps

from ...core.cached import is_whole_picture
from ...core.errors import UserError
from ...core.files import natural_key, replacing
from ...core.screen import Rect
from ..names import file_id

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif")
PAGE_SUFFIXES = (".pdf", *IMAGE_SUFFIXES)
MAX_PAGES = 2000
# What Pillow agrees to decode.
MAX_MEGAPIXELS = 178
# Pictures that we cannot show. Passing over one would shift every later spread.
_UNSHOWN_SUFFIXES = (".heic", ".heif", ".avif", ".psd", ".svg", ".eps", ".ai", ".indd", ".jp2")
_PDF_PX_PER_IN = 150
# A page is rendered no larger than this to cut a part from it.
_LARGEST_WHOLE_PX = 4000
_PDF_POINTS_PER_IN = 72
_EXIF_ORIENTATION = 0x0112
# The orientations of a picture that is stored on its side.
_QUARTER_TURNS = (5, 6, 7, 8)
# PDFium may be used by only one thread at a time, whichever document it has open.
_PDFIUM = threading.RLock()


class FileVersion(NamedTuple):
    """Changes when the file does."""

    modified_ns: int
    size_bytes: int


@dataclass(frozen=True)
class Page:
    """An image is known by its file name without the ending; page 7 of issue.pdf is `issue-p7`."""

    id: str
    path: Path = field(hash=False)
    # Its place in a PDF, from 0. None for an image.
    index: int | None
    size_px: tuple[int, int]
    # None for an image, whose stated resolution is too often only a camera's or a program's default.
    height_in: float | None
    version: FileVersion
    # For a part of a page: its left, top, right and bottom in fractions of the whole.
    box: tuple[float, float, float, float] | None = None

    @property
    def aspect(self) -> float:
        return self.size_px[0] / self.size_px[1]

    def rect_on(self, whole: Rect) -> Rect:
        """Where a part lies when its whole page is at this place."""
        left, top, right, bottom = self.box or (0, 0, 1, 1)
        x, y, width, height = whole
        return Rect(x + left * width, y + top * height, (right - left) * width, (bottom - top) * height)

    def size_at(self, height_px: float) -> tuple[int, int]:
        return max(1, round(height_px * self.aspect)), max(1, round(height_px))


def part_of(page: Page, part_id: str, box: tuple[float, float, float, float]) -> Page:
    """A rectangle of a page, as a page of its own."""
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    size_px = max(1, round(page.size_px[0] * width)), max(1, round(page.size_px[1] * height))
    height_in = None if page.height_in is None else page.height_in * height
    return replace(page, id=part_id, size_px=size_px, height_in=height_in, box=box)


def page_files(places: Sequence[Path]) -> list[Path]:
    """The PDFs and images in these files and folders, each folder in natural order."""
    paths: list[Path] = []
    for place in places:
        if place.is_dir():
            wanted = (*PAGE_SUFFIXES, *_UNSHOWN_SUFFIXES)
            inside = [
                path
                for path in place.iterdir()
                if path.suffix.lower() in wanted and not path.name.startswith(".")
            ]
            paths += sorted(inside, key=lambda path: natural_key(path.stem))
        else:
            paths.append(place)
    for path in paths:
        if path.suffix.lower() not in PAGE_SUFFIXES:
            raise UserError(f"{path} cannot be shown as a page. Save it as PDF, PNG or JPEG instead.")
    return paths


def find_pages(places: Sequence[Path], prefix: str = "") -> list[Page]:
    """Every page in these files and folders, in order. `prefix` goes before each id."""
    pages: dict[str, Page] = {}
    for path in page_files(places):
        status = path.stat()
        for page in _probe(path, FileVersion(status.st_mtime_ns, status.st_size)):
            page = replace(page, id=prefix + page.id) if prefix else page
            if other := pages.get(page.id):
                raise UserError(f"{other.path} and {path} are both the page '{page.id}'. Rename one.")
            pages[page.id] = page
        if len(pages) > MAX_PAGES:
            raise UserError(f"With {path} there are more pages than the limit of {MAX_PAGES}.")
    return list(pages.values())


@lru_cache(maxsize=2 * MAX_PAGES)
def _probe(path: Path, version: FileVersion) -> list[Page]:
    if path.suffix.lower() == ".pdf":
        return _pdf_pages(path, version)
    return [_image_page(path, version)]


def _image_page(path: Path, version: FileVersion) -> Page:
    with _open_image(path) as image:
        if image.format == "TIFF" and getattr(image, "n_frames", 1) > 1:
            raise UserError(f"{path} holds several pages. Save it as a PDF, or as one image per page.")
        # Pillow already gives a TIFF's size as it stands upright.
        is_turned = image.format != "TIFF" and image.getexif().get(_EXIF_ORIENTATION) in _QUARTER_TURNS
        size_px = (image.height, image.width) if is_turned else image.size
    return Page(file_id(path), path, index=None, size_px=size_px, height_in=None, version=version)


def _pdf_pages(path: Path, version: FileVersion) -> list[Page]:
    with _open_pdf(path) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UserError(f"{path} has {len(pdf)} pages, more than the limit of {MAX_PAGES}.")
        sizes_in = [np.divide(pdf.get_page_size(index), _PDF_POINTS_PER_IN) for index in range(len(pdf))]
    pages = []
    for index, (width_in, height_in) in enumerate(sizes_in):
        size_px = max(1, round(width_in * _PDF_PX_PER_IN)), max(1, round(height_in * _PDF_PX_PER_IN))
        pages.append(Page(pdf_page_id(path, index), path, index, size_px, float(height_in), version))
    return pages


def pdf_page_id(path: Path, index: int) -> str:
    return f"{file_id(path)}-p{index + 1}"


@contextmanager
def _open_pdf(path: Path) -> Iterator[Any]:
    """Opened anew each time: PDFium keeps what it has decoded for as long as a document is open."""
    import pypdfium2

    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(path)) as pdf:
                yield pdf
        except pypdfium2.PdfiumError as error:
            raise UserError(
                f"{path} cannot be read: {error} Export it again as a PDF without a password."
            ) from error


@contextmanager
def open_pdf_page(page: Page) -> Iterator[Any]:
    """The pypdfium2 page, for use inside the `with` block only."""
    with _open_pdf(page.path) as pdf, closing(pdf[page.index]) as opened:
        yield opened


@contextmanager
def _open_image(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            opened = Image.open(path)
        with opened:
            yield opened
    except Image.DecompressionBombError as error:
        raise UserError(f"{path} is over the limit of {MAX_MEGAPIXELS} megapixels. Scale it down.") from error
    except Image.UnidentifiedImageError as error:  # its own words only repeat the path
        raise UserError(f"{path} cannot be read as an image. Save it again as PNG.") from error
    except (OSError, SyntaxError, ImageCms.PyCMSError) as error:
        raise UserError(f"{path} cannot be read as an image ({error}). Save it again as PNG.") from error


def render_page(page: Page, size_px: tuple[int, int], transparent: bool = False) -> Image.Image:
    """The page upright, in sRGB on white paper, stretched to exactly this size.

    With `transparent`, an image that has transparency keeps it and gets no paper.
    """
    if page.box:
        return _render_part(page, page.box, size_px)
    if page.index is not None:
        return _render_pdf(page, size_px)
    with _open_image(page.path) as image:
        profile = image.info.get("icc_profile")
        image.draft(None, (max(size_px), max(size_px)))  # a JPEG can be decoded at a fraction of its size
        ImageOps.exif_transpose(image, in_place=True)
        small = _resizable(image).resize(size_px, Image.Resampling.LANCZOS, reducing_gap=3)
        alpha = small.getchannel("A") if transparent and small.mode == "RGBA" else None
        if alpha:
            small = small.convert("RGB")
        elif small.mode == "RGBA":
            small = Image.alpha_composite(Image.new("RGBA", size_px, "white"), small).convert("RGB")
        if profile:
            small = _in_srgb(small, profile)
        small = small.convert("RGB")
        if alpha:
            small.putalpha(alpha)
        return small


def _resizable(image: Image.Image) -> Image.Image:
    """In a mode whose pixels can be blended: grey, RGB, RGBA or CMYK."""
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    if image.mode in ("RGB", "CMYK", "L"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """A profile for another colour space than the image's is passed over."""
    source: Any = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    space = "GRAY" if image.mode == "L" else image.mode
    if source.profile.xcolor_space.strip() != space:
        return image
    return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or image


def _render_part(page: Page, box: tuple[float, float, float, float], size_px: tuple[int, int]) -> Image.Image:
    left, top, right, bottom = box
    whole_px = np.divide(size_px, (right - left, bottom - top))
    scale = min(1, _LARGEST_WHOLE_PX / whole_px.max())
    width, height = np.ceil(whole_px * scale).astype(int).tolist()
    whole = render_page(replace(page, box=None), (width, height))
    box_px = left * width, top * height, right * width, bottom * height
    return whole.resize(size_px, Image.Resampling.LANCZOS, box_px)


def _render_pdf(page: Page, size_px: tuple[int, int]) -> Image.Image:
    import pypdfium2
    from pypdfium2 import raw

    # pypdfium2's own `render` takes a scale and rounds the size up, which can be a pixel out.
    with open_pdf_page(page) as opened:
        bitmap = pypdfium2.PdfBitmap.new_native(*size_px, raw.FPDFBitmap_BGR)
        with closing(bitmap):
            raw.FPDFBitmap_FillRect(bitmap, 0, 0, *size_px, 0xFFFFFFFF)
            raw.FPDF_RenderPageBitmap(bitmap, opened, 0, 0, *size_px, 0, raw.FPDF_ANNOT)
            return bitmap.to_pil().convert("RGB")


def _cache_path(page: Page, size: object, cache_folder: Path) -> Path:
    # Unpacked files in two folders can agree in name, time and size. The study's own folder may be moved.
    study_folder = cache_folder.parent
    path = page.path.relative_to(study_folder) if page.path.is_relative_to(study_folder) else page.path
    key = repr((path.as_posix(), page.id, page.version, page.box, size))
    return cache_folder / "pages" / hashlib.sha256(key.encode()).hexdigest()[:20]


def cache_exact(page: Page, size_px: tuple[int, int], cache_folder: Path) -> Path:
    """A copy of the page at the one size at which it is shown, with every pixel as it was drawn."""
    path = _cache_path(page, size_px, cache_folder).with_suffix(".png")
    if not is_whole_picture(path):
        image = render_page(page, size_px)
        with replacing(path) as temporary:
            image.save(temporary, "PNG", compress_level=1)
    return path


def load_exact(page: Page, size_px: tuple[int, int], cache_folder: Path) -> Image.Image:
    with Image.open(cache_exact(page, size_px, cache_folder)) as image:
        return image.convert("RGB")


def cache_page(page: Page, height_px: int, cache_folder: Path) -> Path:
    """A copy of the page that loads in the same short time however heavy its file is."""
    path = _cache_path(page, height_px, cache_folder).with_suffix(".jpg")
    if not is_whole_picture(path):
        image = render_page(page, page.size_at(height_px))
        with replacing(path) as temporary:
            image.save(temporary, quality=95, subsampling=0)
    return path


def load_cached(path: Path, size_px: tuple[int, int]) -> Image.Image:
    with Image.open(path) as image:
        # Decoding at a fraction rounds the size up, so the page is only this part of the result.
        _, box = image.draft(None, size_px) or (None, None)
        return image.resize(size_px, Image.Resampling.LANCZOS, box)
