"""Studies with a video player or a saved page, whose ads are each of one colour."""

import select
import socket
from contextlib import contextmanager
from fractions import Fraction

import tomli_w
from PIL import Image

from adgaze.configs.study import load_study
from adgaze.stimuli.video.writer import write_video

MAGENTA, CYAN, YELLOW, GREEN = (255, 0, 255), (0, 255, 255), (255, 255, 0), (0, 255, 0)
RED, BLUE = (255, 0, 0), (0, 0, 255)
# A red header sticks over the banner, and the side column sticks with its slot. The green mark scrolls.
PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="files/site.css.download">
<header>The Harbour Gazette</header><div id="cookies">We use cookies</div><div id="banner">An old ad</div>
<main><article><h1>Ferry returns after winter</h1><p>{text}</p><img src="files/märk.png" loading="lazy">
<p>{text}</p><a href="other.html">More</a></article>
<aside><div class="box"><div id="side"></div></div></aside></main>
"""
STYLE = """body { margin: 0; font: 18px/28px serif; background: #fffdf7 }
header { position: sticky; top: 0; z-index: 5; height: 60px; color: #f00; background: #f00 }
#cookies { position: fixed; inset: 0; background: #8888 }
#banner { max-width: 728px; aspect-ratio: 728 / 90; margin: 100px auto 0; background: #999 }
main { display: flex; flex-wrap: wrap; gap: 30px; margin: 0 20px }
article { flex: 1; min-width: 300px; height: 1500px; overflow: hidden }
article p { height: 420px; margin: 0; overflow: hidden }
article img { display: block }
.box { position: sticky; top: 80px; margin-top: 60px; padding: 10px; background: #eee }
"""
REACHING = """<!doctype html><meta charset="utf-8"><title>quiet</title>
<meta http-equiv="refresh" content="0; url=http://HOST/refresh">
<link rel="preconnect" href="http://HOST"><link rel="prefetch" href="http://HOST/prefetch">
<link rel="preload" as="image" href="http://HOST/preload"><link rel="stylesheet" href="http://HOST/sheet">
<style>@import "http://HOST/import"; @font-face { font-family: far; src: url(http://HOST/font) }
body { font-family: far; background: url(http://HOST/background) }</style>
<a href="http://HOST/link" ping="http://HOST/ping" style="display: block; height: 99px">Link</a>
<form action="http://HOST/form"><button style="height: 99px; width: 100%">Send</button></form>
<img id="own" src="own.png"><img src="http://HOST/img"><img src="https://HOST/img"><img src="../secret.png">
<img src="linked.png"><img src="away/secret.png"><img src="%2e%2e/secret.png"><img src="..%2fsecret.png">
<img src="SECRET"><iframe src="http://HOST/frame"></iframe><iframe src="https://HOST/frame"></iframe>
<iframe src="SECRET"></iframe><iframe src="/web/site/index.html"></iframe>
<object data="http://HOST/object"></object><video autoplay src="http://HOST/video"></video>
<script src="http://HOST/script"></script>
<script>
document.title = "ran";
const tries = [
  () => fetch("http://HOST/fetch"), () => parent.fetch("http://HOST/parent"),
  () => new WebSocket("ws://HOST/socket"), () => new parent.WebSocket("ws://HOST/socket"),
  () => navigator.sendBeacon("http://HOST/beacon"), () => new EventSource("http://HOST/events"),
  () => open("http://HOST/window"), () => document.forms[0].submit(), () => document.links[0].click(),
  () => {
    const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:HOST" }] });
    peer.createDataChannel("");
    return (window.peer = peer).setLocalDescription();
  },
  () => (top.location = "http://HOST/top"), () => (location = "http://HOST/redirect"),
];
const tryAll = (some) => some.forEach((one) => Promise.resolve().then(one).catch(() => {}));
tryAll(tries.slice(0, 6).concat(tries[9]));
onload = () => setTimeout(tryAll, 300, tries);
</script>"""
SLOTS = [
    {"name": "banner", "selector": "#banner"},
    {"name": "side", "selector": "#side", "size_px": [300, 250]},
]


@contextmanager
def own_server():
    """On the loopback, for TCP and UDP. Gives its address, and a function that tells which were reached."""
    with (
        socket.create_server(("127.0.0.1", 0), backlog=64) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        names = {tcp: "tcp", udp: "udp"}

        def reached():
            return {names[one] for one in select.select(names, [], [], 0)[0]}

        yield f"127.0.0.1:{tcp.getsockname()[1]}", reached


def plain_video(path, colour, duration_s, size_px=(160, 90), fps=10):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, iter([Image.new("RGB", size_px, colour)] * round(duration_s * fps)), Fraction(fps))


def write_page(folder):
    """Returns the block."""
    (folder / "site/files").mkdir(parents=True)
    text = "The first crossing of the year left the quay at seven, with forty people aboard. " * 14
    (folder / "site/story.html").write_text(PAGE.replace("{text}", text), "utf-8")
    (folder / "site/files/site.css.download").write_text(STYLE, "utf-8")
    Image.new("RGB", (120, 80), GREEN).save(folder / "site/files/märk.png")
    (folder / "banners").mkdir()
    Image.new("RGB", (728, 90), MAGENTA).save(folder / "banners/wide.png")
    plain_video(folder / "banners/box.mp4", CYAN, 3, (120, 100))
    return {"kind": "page", "page": "site", "ads": "banners", "slots": SLOTS, "hide": ["#cookies"]}


def write_player(folder, programme_s=4, ad_s=4):
    """Returns the block."""
    plain_video(folder / "Harbour life.mp4", BLUE, programme_s)
    plain_video(folder / "spots/first.mp4", YELLOW, ad_s, (120, 90))
    plain_video(folder / "spots/second.mp4", CYAN, ad_s)
    block = {"kind": "player", "programme": "Harbour life.mp4", "ads": "spots", "breaks_s": [0, 2]}
    return block | {"skip_after_s": 1}


def study_of(folder, *blocks, **tables):
    (folder / "study.toml").write_text(tomli_w.dumps({"blocks": list(blocks), **tables}), "utf-8")
    if not (folder / "rig.toml").exists():
        (folder / "rig.toml").write_text("")
    return load_study(folder, simulated=True)
