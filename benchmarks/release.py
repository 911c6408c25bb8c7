"""Today's commands beside those of version 0.1.0, in turn and on the same simulated studies.

    python benchmarks/release.py [video] [magazine] [web] [200]

It needs a git clone. Version 0.1.0 makes the studies, so today's analysis finds nothing prepared, and reads
session files of format 1. Each figure is the quicker of two runs. `200` also analyses 200 people, once, and
then adds one more.
"""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from processes import remove, run_command, run_python, without_bar_model

RELEASE = "90eb8c0"
USUAL_PEOPLE = {"video": 16, "magazine": 20, "web": 30}
REPEATS = 2


def unpack_release(folder):
    """The environment in which Python finds the release first."""
    command = ["git", "archive", "--prefix=adgaze/", RELEASE]
    archive = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    env = os.environ | {"PYTHONPATH": str(folder)}
    found = run_python("-c", "import adgaze.analysis as a; print(a.__file__)", env=env).printed
    assert found.startswith(str(folder)), found
    return env


def compare(title, command, release_env, prepare, repeats=REPEATS):
    """The release works in the folder `then`, and today's code in `now`."""
    times_s = {"then": [], "now": []}
    for _ in range(repeats):
        for folder, env in (("then", release_env), ("now", None)):
            prepare(folder)
            times_s[folder].append(run_command(command.format(folder), env).seconds)
    then_s, now_s = min(times_s["then"]), min(times_s["now"])
    print(f"| {title} | {then_s:.2f} | {now_s:.2f} | {then_s / now_s:.1f} |", flush=True)


def fresh_copy(source, folder):
    remove(folder)
    shutil.copytree(source, folder)


def usual_study(kind, release_env):
    compare(f"`init`, {kind}", f"init {{}} --template {kind}", release_env, remove)
    Path("then").rename(kind)
    without_bar_model(kind)
    people = USUAL_PEOPLE[kind]
    run_command(f"simulate {kind} --participants {people}", release_env)
    # The release compiles its detectors on first use.
    fresh_copy(kind, "then")
    run_command("analyze then --simulated", release_env)
    study = f"{kind}, {people} people"
    compare(f"First `analyze`, {study}", "analyze {} --simulated", release_env, partial(fresh_copy, kind))
    compare(f"Unchanged `analyze`, {study}", "analyze {} --simulated", release_env, lambda folder: None)
    if kind == "video":
        film = "replay {0} --simulated --trial viewing1/quillora --mp4 {0}.mp4"
        compare(f"A film of 20 s, {people} people", film, release_env, lambda folder: remove(f"{folder}.mp4"))


def one_more(kind, release_env):
    if not Path(kind).exists():
        run_command(f"init {kind} --template {kind}", release_env)
        without_bar_model(kind)
    missing = 200 - len(list(Path(kind).glob("simulated/*.h5")))
    run_command(f"simulate {kind} --participants {missing}", release_env)
    compare(
        f"First `analyze`, {kind}, 200 people",
        "analyze {} --simulated",
        release_env,
        partial(fresh_copy, kind),
        1,
    )

    def add_one(folder):
        run_command(f"simulate {folder} --participants 1", release_env if folder == "then" else None)

    compare(f"One more among 200, {kind}", "analyze {} --simulated", release_env, add_one)


if __name__ == "__main__":
    kinds = [kind for kind in USUAL_PEOPLE if kind in sys.argv[1:]] or list(USUAL_PEOPLE)
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        release_env = unpack_release(Path(scratch, "release"))
        print("| Job | 0.1.0 (s) | Now (s) | Times as fast |\n| --- | --- | --- | --- |")
        for kind in kinds:
            usual_study(kind, release_env)
            if "200" in sys.argv[1:]:
                one_more(kind, release_env)
        os.chdir(home)
