"""Names a file that is no table, so that nobody is told to save a video as CSV."""

import re
from pathlib import Path

from .export import NoRecording

_EXPORT = "Export its samples as a table from the program that made it."
_NOT_SAMPLES = "Give the recording instead."
# By ending: trackers' own files, which only their makers' programs read.
_BY_SUFFIX = {
    ".idf": ("an SMI IDF file", "Convert it to text with the IDF Converter."),
    ".plof": ("a Tobii Pro Lab file", "Make a data export, as TSV, in Pro Lab."),
    ".nas": ("a Tobii Studio project", "Make a data export, as TSV, in Tobii Studio."),
    ".pldata": ("a Pupil Labs recording", _EXPORT),
    ".acq": ("a BIOPAC AcqKnowledge file", _EXPORT),
}
# By how the file begins.
_BY_START = {
    rb"SR_RESEARCH": ("an EyeLink EDF file", "Convert it to ASC with SR Research's EDF Converter."),
    rb"0 {7}[ -~]{160}\d\d\.\d\d\.\d\d|\xffBIOSEMI": ("a European Data Format (EDF or BDF) file", _EXPORT),
    rb"\x89HDF": ("an HDF5 file of a layout that adgaze does not know", _EXPORT),
    rb"MATLAB \d": ("a MATLAB file", _EXPORT),
    rb"PAR1": ("a Parquet file", "Save it as CSV."),
    rb"SQLite format": ("an SQLite database", _EXPORT),
    rb"\$FL[23]": ("an SPSS file", "Save it as CSV or XLSX."),
    rb"\x93NUMPY|\x80[\x02-\x05]": ("a Python data file", "Save its samples as CSV."),
    rb"\xd0\xcf\x11\xe0": ("an old Office file, such as XLS", "Save it as XLSX."),
    rb"Rar!\x1a|7z\xbc\xaf": ("an archive", "Unpack it first."),
    rb"%PDF-": ("a PDF document", _NOT_SAMPLES),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP": ("a picture", _NOT_SAMPLES),
    rb"RIFF....AVI|\0...ftyp|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75": ("a video", _NOT_SAMPLES),
    rb"RIFF....WAVE|ID3[\x02-\x04]|OggS\0": ("a sound file", _NOT_SAMPLES),
}
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# Text has none of these, and other bytes are about one in ten of them.
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19]")


def refuse_binary(path: Path, head: bytes) -> None:
    if described := _described(path, head):
        what, remedy = described
        raise NoRecording(f"{path} is {what}, not a table of samples. {remedy}")


def _described(path: Path, head: bytes) -> tuple[str, str] | None:
    for start, described in _BY_START.items():
        if re.match(start, head, re.DOTALL):
            return described
    if head.startswith(b"PK\x03\x04"):
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm") or re.search(rb"xl/\w+[./]", head)
        if is_workbook:
            return None
        return "a ZIP archive or an Office document", "Unpack it, or save it as XLSX."
    start = head[:1000]
    if head.startswith(_UTF_16_MARKS) or len(_CONTROLS.findall(start)) <= len(start) / 50:
        return None
    return _BY_SUFFIX.get(path.suffix.lower(), ("a binary file that adgaze does not know", _EXPORT))
