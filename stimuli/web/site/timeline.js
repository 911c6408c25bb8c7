// How the page behaves, as a function of time and of what the reader does.
// virtual.py follows the same rules for simulated cohorts, and a test holds the two together.

import { $, all, box, setText, sized } from "./dom.js";
import { followScroll } from "./screen.js";

// A reflowing ad sets off once its place has come this far up the window.
const REFLOW_LINE = 0.6;
// Until the rest of a slow page has loaded, its end comes no higher than this, so the window is never blank.
const LOADING_LINE = 0.4;

export class Timeline {
  constructor(spec, log, paint) {
    this.spec = spec;
    this.experience = spec.experience;
    this.log = log;
    this.paint = paint;
    const { place, reflow, latency_s } = this.experience;
    this.late = reflow || latency_s > 0;
    this.overlay = ["popup", "prestitial", "postitial"].includes(place);
    this.switched = all("[data-during]").filter((element) => element.dataset.during);
    // Measured now, while everything is in its final place.
    const trigger = $("#trigger");
    this.trigger = trigger && { top: box(trigger).y - box($("#page")).y, height: box(trigger).height };
    this.gap = reflow ? this.trigger.height : 0;
    this.missing = 0;
    this.scroll = 0;
    this.refreshes = 0;
    this.windowHeight = spec.viewport[3];
    // When each thing happened, by the name of its event.
    this.at = {};
    this.clicked = new Set();
  }

  once(event, time_s) {
    if (event in this.at) return;
    this.at[event] = time_s;
    this.log(event);
  }

  get open() {
    return this.overlay && "ad_shown" in this.at && !("dismissed" in this.at);
  }

  step(time_s) {
    const { at, experience } = this;
    if (this.clicked.has("finish")) this.once("finished", time_s);
    if (this.clicked.has("close") && "closable" in at && !("dismissed" in at)) {
      this.once("dismissed", time_s);
      if (experience.must_close) $("#scroller").scrollTop = this.trigger.top + this.trigger.height;
    }
    this.clicked.clear();
    this.follow(time_s);
    if (this.isDue(time_s)) this.once("ad_shown", time_s);
    const age_s = time_s - (at.ad_shown ?? time_s);
    if (this.open && age_s >= experience.countdown_s) this.once("closable", time_s);
    if (experience.refresh_s && Math.floor(age_s / experience.refresh_s) > this.refreshes) {
      this.refreshes = Math.floor(age_s / experience.refresh_s);
      this.log("ad_refreshed");
    }
    const slid = experience.slide_s ? Math.min(age_s / experience.slide_s, 1) : 1;
    const closable = "closable" in at && !("dismissed" in at);
    const arrived = "ad_shown" in at;
    const states = {
      open: this.open,
      closable,
      counting: this.open && !closable,
      arrived,
      waiting: !arrived,
    };
    const missing = arrived ? Math.round(this.gap * (1 - slid)) : this.gap;
    this.show(states, missing, age_s);
    this.paint(age_s, this.overlay ? this.open : arrived);
    this.done = "finished" in at && (experience.place !== "postitial" || "dismissed" in at);
  }

  isDue(time_s) {
    const { place, reflow, delay_s, latency_s } = this.experience;
    if (place === "postitial") return "finished" in this.at;
    if (place === "popup") return time_s >= delay_s;
    if (!this.late) return place !== "none";
    const line = reflow ? REFLOW_LINE : 1;
    if (this.trigger.top - this.scroll < this.windowHeight * line) this.once("reached", time_s);
    return "reached" in this.at && time_s >= this.at.reached + delay_s + latency_s;
  }

  // Lets the page follow the reader's scrolling, as far and as often as the experience allows.
  follow(time_s) {
    const { at, experience } = this;
    const scroller = $("#scroller");
    let limit = Infinity;
    if (experience.latency_s && !("ad_shown" in at)) {
      limit = Math.max(Math.round(this.trigger.top - LOADING_LINE * this.windowHeight), 0);
    }
    if (experience.lock_s || experience.must_close) {
      this.updateLock(time_s);
      if (!("unlocked" in at)) limit = this.trigger.top;
    }
    const wanted = this.open ? this.scroll : Math.min(scroller.scrollTop, limit);
    if (wanted !== scroller.scrollTop) scroller.scrollTop = wanted;
    const tick = experience.jank_fps ? Math.floor(time_s * experience.jank_fps) : time_s;
    if (tick !== this.tick) this.scroll = wanted;
    this.tick = tick;
  }

  // The page stops at the ad, until that is closed or its time is up.
  updateLock(time_s) {
    const { at, experience } = this;
    if ($("#scroller").scrollTop >= this.trigger.top) this.once("locked", time_s);
    if (!("locked" in at)) return;
    if (experience.must_close) this.once("closable", time_s);
    const isReleased = experience.must_close ? "dismissed" in at : time_s >= at.locked + experience.lock_s;
    if (isReleased) this.once("unlocked", time_s);
  }

  // `missing` is how much of a reflowing ad's height the page still lacks.
  show(states, missing, age_s) {
    for (const element of this.switched) {
      element.style.visibility = states[element.dataset.during] ? "" : "hidden";
    }
    this.missing = missing;
    if (this.gap) sized($("#trigger"), { height: this.gap - missing });
    const seconds = Math.max(Math.ceil(this.experience.countdown_s - age_s), 1);
    const counter = $(".countdown");
    if (counter) setText(counter, this.spec.site.countdown.replaceAll("{seconds}", seconds));
    followScroll(this.scroll);
  }
}
