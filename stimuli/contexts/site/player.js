// A video player whose programme stops for ads. player/virtual.py follows the same rules.

import { $, make, part, region, setText, sized, stimulus } from "../../web/site/dom.js";
import { buildScreen, useStyle } from "../../web/site/screen.js";
import { loadCreative } from "./creative.js";

const STYLE = new URL("player.css", import.meta.url);
// The most that the picture takes on the desktop, and the room that the rest of the page needs.
const WIDEST_PX = 1280;
const AROUND_PX = 250;

function pageMarkup({ viewport, phone, words }) {
  const [, , width, height] = viewport;
  const fitting = Math.min(WIDEST_PX, width - 48, ((height - AROUND_PX) * 16) / 9);
  const stageWidth = phone ? width : Math.floor(fitting / 16) * 16;
  const stage = sized(part("stage", make("div.stage")), { height: Math.round((stageWidth * 9) / 16) });
  const pause = part("pause", make("div.pause", make("i")));
  const bar = make("div.bar", pause, make("span.label"), make("div.progress", make("i")), make("span.clock"));
  const about = make("div.about", make("h1", words.title), words.channel && make("p", words.channel));
  const margin = Math.floor((width - stageWidth) / 2);
  const column = sized(make("main", stage, bar, about), { width: stageWidth, "margin-left": margin });
  const header = make("header", make("i"), words.site);
  const page = make(phone ? "div.player.small" : "div.player", header, column);
  return sized(page, { width, height });
}

const buttonMarkup = (label, phone) =>
  make(phone ? "div.ad-button.small" : "div.ad-button", make("span", label));

export async function surround(spec) {
  await useStyle(STYLE);
  if (spec.words) return pageMarkup(spec);
  // A whole number of pixels wide, so that its picture lies exactly on it.
  const button = document.body.appendChild(buttonMarkup(spec.button, spec.phone));
  return sized(button, { width: Math.ceil(button.getBoundingClientRect().width) });
}

function clock(time_s) {
  const seconds = Math.max(Math.floor(time_s), 0);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

class Player {
  constructor(spec, log, programme, ads, buttons) {
    this.words = spec.words;
    this.log = log;
    this.programme = programme;
    this.waiting = ads;
    // The button to skip, then the countdown for 1 s left, for 2 s, and so on.
    this.buttons = buttons;
    this.showing = null;
    this.isPaused = this.isSkippable = this.isSkipped = this.done = false;
  }

  show(next) {
    if (this.showing) {
      this.showing.play(false);
      this.showing.element.style.visibility = "hidden";
    }
    this.showing = next;
    this.isPaused = this.isSkippable = this.isSkipped = false;
    next.element.style.visibility = "";
    next.play(true);
  }

  click(name, target) {
    if (name === "skip") this.isSkipped = true;
    else if (name === "pause" || this.programme.element.contains(target)) {
      this.isPaused = !this.isPaused;
      this.showing.play(!this.isPaused);
      this.log(this.isPaused ? "video_pause" : "video_play");
    }
  }

  step() {
    const { programme, showing } = this;
    const isAd = showing && showing !== programme;
    const isOver = isAd && (showing.video.ended || this.isSkipped);
    if (isOver) {
      const details = { stimulus: showing.creative.id, media_time_s: showing.video.currentTime };
      this.log(showing.video.ended ? "ad_ended" : "ad_skipped", details);
    }
    if (!isAd || isOver) {
      const [next] = this.waiting;
      const isDue = next && (programme.video.currentTime >= next.at_s || programme.video.ended);
      // Playing a video that has ended would start it again.
      if (isDue) this.show(this.waiting.shift());
      else if (programme.video.ended) this.done = true;
      else if (showing !== programme) this.show(programme);
    }
    this.showing.watch();
    this.offerSkipping();
    this.showBar();
  }

  offerSkipping() {
    const { creative, video, skip_after_s = null } = this.showing;
    const left_s = skip_after_s === null ? null : Math.max(Math.ceil(skip_after_s - video.currentTime), 0);
    for (const [seconds, button] of this.buttons.entries()) {
      button.style.visibility = seconds === left_s ? "" : "hidden";
    }
    if (left_s === 0 && !this.isSkippable) {
      this.isSkippable = true;
      this.log("ad_skippable", { stimulus: creative.id, after_s: skip_after_s });
    }
  }

  showBar() {
    const { currentTime, duration } = this.showing.video;
    const isAd = this.showing !== this.programme;
    $(".bar").classList.toggle("in-break", isAd);
    $(".bar").classList.toggle("paused", this.isPaused);
    $(".progress i").style.transform = `scaleX(${(currentTime / duration).toFixed(3)})`;
    setText($(".label"), isAd ? this.words.advertisement : "");
    const remaining = clock(Math.ceil(duration - currentTime));
    setText($(".clock"), isAd ? remaining : `${clock(currentTime)} / ${clock(duration)}`);
  }
}

export async function build(spec, log) {
  await useStyle(STYLE);
  const page = stimulus(spec.page_id, pageMarkup(spec));
  page.id = "page";
  buildScreen(spec, page);
  region("pause", $(".pause"));

  function place(element, [x, y, width, height]) {
    element.style.visibility = "hidden";
    const [windowX, windowY] = spec.viewport;
    $("#fixed").append(sized(element, { left: x - windowX, top: y - windowY, width, height }));
    return element;
  }
  const videos = [];
  for (const one of [spec.programme, ...spec.ads]) {
    const loaded = await loadCreative(one.creative, log, { muted: false });
    place(loaded.element, one.rect);
    videos.push({ ...one, ...loaded });
  }
  const buttons = spec.buttons.map(({ id, label, rect }, index) => {
    const button = stimulus(id, buttonMarkup(label, spec.phone));
    region(index === 0 ? "skip" : "countdown", button.firstChild);
    return place(button, rect);
  });
  return new Player(spec, log, videos[0], videos.slice(1), buttons);
}
