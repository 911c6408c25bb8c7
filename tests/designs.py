"""Small studies of stills, for tests of conditions and of the simulated participant."""

from PIL import Image

from adgaze.configs.study import load_study

# Without these, a simulated session is mostly calibration.
QUICK = "[calibration]\ndrift_checks = false\nclosing_validation = false\npoints = 5\nvalidation_points = 4\n"
GAZE_ONLY = '[gaze]\nsource = "simulated"\n'


def stills_study(folder, settings, pictures, regions="", rig=GAZE_ONLY):
    """Its pictures are in `pictures/`, each of another colour."""
    (folder / "pictures").mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(pictures):
        Image.new("RGB", (60, 80), (20 * number % 256, 90, 160)).save(folder / "pictures" / f"{name}.png")
    (folder / "study.toml").write_text(f"{settings}\n{QUICK}", "utf-8")
    (folder / "rig.toml").write_text(rig, "utf-8")
    if regions:
        (folder / "regions.toml").write_text(regions, "utf-8")
    return load_study(folder, simulated=True)
