"""Small feeds of plain pictures and videos, each in a colour of its own."""

from fractions import Fraction

from PIL import Image

from adgaze.stimuli.video.writer import write_video

COLOURS = {
    "posts/one.png": (255, 160, 0),
    "posts/two.png": (0, 200, 60),
    "posts/three.png": (130, 70, 0),
    "ads/cards/1.png": (255, 0, 255),
    "ads/cards/2.png": (0, 0, 255),
    "ads/film.mp4": (255, 0, 0),
    "ads/still.png": (120, 255, 255),
}
SIZES = {"posts/two.png": (160, 90), "ads/cards/2.png": (90, 120), "ads/still.png": (80, 100)}


def write_posts(folder, colours=COLOURS):
    for name, colour in colours.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture = Image.new("RGB", SIZES.get(name, (96, 96)), colour)
        if path.suffix == ".mp4":
            write_video(path, iter([picture] * 20), Fraction(10))
        else:
            picture.save(path)


def feed(*lines, name="feed", ads="ads"):
    opening = ["[[blocks]]", 'kind = "feed"', f'name = "{name}"', 'posts = "posts"', f'ads = "{ads}"']
    return "\n".join([*opening, "first_ad = 2", "posts_between = 1", *lines, ""])
