"""Runs commands on a small disk with less and less of it free. Prints what each said, as JSON.

Arguments: the disk, a study to copy onto it, a gaze table, and the kilobytes to leave free.
"""

import contextlib
import io
import json
import shutil
import sys
from pathlib import Path

from adgaze.cli.main import main


class Output(io.StringIO):
    def reconfigure(self, **_):
        pass


def run(*arguments):
    sys.argv, output = ["adgaze", *map(str, arguments)], Output()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            main()
        except SystemExit as end:
            return end.code, output.getvalue()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "cache" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def on_a_full_disk(disk, original, free_kb, command):
    study = shutil.copytree(original, disk / "study")
    before = contents(disk)
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 1024 * free_kb))
    status, said = run(*command)
    (disk / "filler").unlink()
    after = contents(disk)
    outcome = {"command": command[0], "free_kb": free_kb, "status": status, "said": said}
    outcome["changed"] = sorted(name for name in before if before[name] != after.get(name))
    outcome["added"] = sorted(set(after) - set(before))
    shutil.rmtree(study)
    for path in disk.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return outcome


if __name__ == "__main__":
    disk, original, table = map(Path, sys.argv[1:4])
    sizes_kb = [int(size) for size in sys.argv[4:]]
    commands = [
        ["import", table, "--out", disk / "study/sessions/P01.h5"],
        ["simulate", disk / "study", "--participants", 1],
        ["record", "--seconds", 1, "--out", disk / "new.h5"],
        ["analyze", disk / "study", "--simulated"],
        ["export", disk / "study", "--simulated", "--bids", disk / "bids"],
    ]
    print(json.dumps([on_a_full_disk(disk, original, kb, one) for one in commands for kb in sizes_kb]))
