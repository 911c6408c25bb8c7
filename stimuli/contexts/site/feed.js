// A social app, as a page for main.js: posts that scroll, or short videos that are swiped.

import { $, box, make, sized, stimulus } from "../../web/site/dom.js";
import { markedLayers } from "../../web/site/scene.js";
import { buildScreen, followScroll, useStyle } from "../../web/site/screen.js";
import { appMarkup, endMarkup, postMarkup, windowOf } from "./feed_markup.js";
import { Post } from "./feed_post.js";
import { Slider } from "./slider.js";

const SWIPING_KEYS = { ArrowDown: 1, PageDown: 1, " ": 1, ArrowUp: -1, PageUp: -1 };
// A touchpad sends one swipe as a long run of wheel events. A pause ends it, and so does a wheel that
// keeps turning.
const WHEEL_PAUSE_MS = 150;
const WHEEL_REPEAT_MS = 900;
const NOTCH_PX = 50;

await useStyle(new URL("feed.css", import.meta.url));

export function surround(spec) {
  if (spec.piece === "post") return postMarkup(spec, spec.post);
  return spec.piece === "app" ? appMarkup(spec) : endMarkup(spec);
}

function swipeByWheel(slider) {
  // When the wheel last moved, and when it last turned a slide.
  let moved_ms = -Infinity;
  let turned_ms = -Infinity;
  $("#scroller").addEventListener("wheel", ({ deltaY, timeStamp }) => {
    if (!deltaY) return;
    const isRepeat = timeStamp - turned_ms > WHEEL_REPEAT_MS && Math.abs(deltaY) >= NOTCH_PX;
    const isNewSwipe = timeStamp - moved_ms > WHEEL_PAUSE_MS;
    if ((isNewSwipe || isRepeat) && !slider.held) {
      slider.go(Math.sign(deltaY));
      turned_ms = timeStamp;
    }
    moved_ms = timeStamp;
  });
}

export async function build(spec, log) {
  const posts = spec.posts.map((post) => new Post(spec, post, log));
  const app = stimulus(spec.app, appMarkup(spec));
  const end = stimulus(spec.end, endMarkup(spec));
  const root = buildScreen(spec, make("div#page", ...posts.map((post) => post.element), end));
  root.classList.add(`with-${spec.style}`);
  $("#frame").prepend(app);
  sized($("#view"), windowOf(spec));
  await Promise.all(posts.map((post) => post.load()));
  const swiping = spec.style === "shorts" ? new Slider(posts.length + 1, box(end).height) : null;
  if (swiping) swipeByWheel(swiping);
  const postOf = (target) => posts.find((post) => post.element.contains(target));
  let hasSound = spec.sound;

  return {
    done: false,
    step(time_s) {
      swiping?.step(time_s);
      if (swiping) $("#view").scrollTop = swiping.offset;
      else followScroll();
      root.classList.toggle("with-sound", hasSound);
      // Two videos may be in view, but only the last to come is heard.
      const playing = posts.flatMap((post) => post.step(time_s));
      for (const video of playing) video.muted = !hasSound || video !== playing.at(-1);
    },
    scene: () => [
      ...markedLayers([app]),
      ...posts.flatMap((post) => post.layers()),
      ...markedLayers([end, end.querySelector(".finish")]),
    ],
    click(region, target) {
      const name = target.closest("[data-action]")?.dataset.action;
      if (region === "finish" && !this.done) {
        this.done = true;
        log("finished");
      } else if (name === "sound") {
        hasSound = !hasSound;
        log(hasSound ? "video_unmute" : "video_mute");
      } else {
        return postOf(target)?.click(name, target);
      }
      return name;
    },
    key(key) {
      if (key in SWIPING_KEYS) swiping?.go(SWIPING_KEYS[key]);
    },
    drag(target, isSideways) {
      const carousel = target.closest(".media") && postOf(target).carousel;
      if (isSideways && carousel?.count > 1) return { ...carousel.grab(), isSideways };
      return swiping?.grab();
    },
  };
}
