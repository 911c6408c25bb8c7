"""Small studies of plain pictures."""

from PIL import Image

from adgaze.configs.study import load_study

RIG = """
[screen]
width_px = 1280
height_px = 720
width_mm = 512
height_mm = 288
distance_mm = 600
[gaze]
source = "none"
[ppg]
source = "none"
"""


def paint(folder, names, size=(80, 60), colour=None):
    folder.mkdir(parents=True, exist_ok=True)
    for at, name in enumerate(names):
        Image.new("RGB", size, colour or (20 * at, len(folder.name), 200)).save(folder / f"{name}.png")


def study_of(folder, settings, rig=RIG):
    (folder / "study.toml").write_text(f'title = "Stills"\n{settings}', "utf-8")
    (folder / "rig.toml").write_text(rig, "utf-8")
    return load_study(folder, simulated=True)


def stills(*lines, name="posters", pictures="ads"):
    opening = ["[[blocks]]", 'kind = "stills"', f'name = "{name}"', f'pictures = "{pictures}"']
    return "\n".join([*opening, *lines, ""])
