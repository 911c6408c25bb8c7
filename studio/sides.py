"""A study's two sides, for pages that show one at a time: its people, and its rehearsals."""

from pathlib import Path


def sides_with_sessions(folder: Path) -> dict[str, bool]:
    """Also for a study whose settings have a mistake."""
    folders = {"real": "sessions", "simulated": "simulated"}
    return {side: any(folder.glob(f"{name}/[!.]*.h5")) for side, name in folders.items()}
