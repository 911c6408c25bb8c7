// One post as it behaves: its cards, its videos and its heart. virtual.py follows the same rules.

import { box, make, sized, stimulus } from "../../web/site/dom.js";
import { intersect, layer, rect, shareInView } from "../../web/site/scene.js";
import { loadCreative, PLAYING_SHARE } from "./creative.js";
import { action, icon, postMarkup } from "./feed_markup.js";
import { Slider } from "./slider.js";

export class Post {
  constructor(spec, post, log) {
    this.post = post;
    this.log = log;
    this.isShort = spec.style === "shorts";
    this.element = stimulus(post.surround, postMarkup(spec, post));
    this.media = this.element.querySelector(".media");
    this.parts = [...this.element.querySelectorAll('[data-part^="post "]')];
    // The participant has stopped its video.
    this.stopped = false;
    this.cards = [];
  }

  // Once the element is in the document.
  async load() {
    const { post, media } = this;
    const { offsetWidth: width, offsetHeight: height } = media;
    this.cards = await Promise.all(post.cards.map((card) => loadCreative(card, this.log, { loop: true })));
    for (const [at, { element, video }] of this.cards.entries()) {
      const [cardWidth, cardHeight] = post.cards[at].shown_px;
      const left = at * width + Math.floor((width - cardWidth) / 2);
      const top = Math.floor((height - cardHeight) / 2);
      sized(element, { left, top });
      if (video)
        element.append(action("sound", make("div.sound", icon("muted"), icon("loud"))), icon("play"));
      media.firstChild.append(element);
    }
    this.carousel = new Slider(this.cards.length, width, (index) => {
      this.log("card_shown", { stimulus: post.cards[index].id });
      this.showTurn(index);
    });
    this.showTurn(0);
  }

  showTurn(index) {
    const dots = this.media.querySelectorAll(".dots i");
    dots.forEach((dot, at) => dot.classList.toggle("current", at === index));
    this.media.classList.toggle("at-first", index === 0);
    this.media.classList.toggle("at-last", index === this.cards.length - 1);
    if (!this.post.is_ad) return;
    // An ad's name, caption and buttons are regions of the card that shows.
    for (const part of this.parts) {
      Object.assign(part.dataset, { stimulus: this.post.cards[index].id, region: part.dataset.part });
    }
  }

  // Returns the videos that are playing.
  step(time_s) {
    this.carousel.step(time_s);
    if (this.cards.length > 1) sized(this.media.firstChild, { left: -this.carousel.offset });
    const videos = this.cards.filter((card) => card.video);
    const inView = videos.filter((card) => shareInView(card.element) >= PLAYING_SHARE);
    if (!inView.length) this.stopped = false;
    this.element.classList.toggle("stopped", this.stopped);
    for (const card of videos) {
      const shouldPlay = inView.includes(card) && !this.stopped;
      const isPlaying = !card.video.paused;
      if (shouldPlay !== isPlaying) card.play(shouldPlay);
      card.watch();
    }
    return this.stopped ? [] : inView.map((card) => card.video);
  }

  // Returns the name of the control that was clicked, if any was.
  click(name, target) {
    const details = { stimulus: this.post.cards[this.carousel.index].id };
    const isOnVideo = this.media.contains(target) && this.cards[this.carousel.index].video;
    if (name === "like") {
      const isLiked = this.element.classList.toggle("liked");
      this.log(isLiked ? "liked" : "unliked", { stimulus: this.post.cards[0].id });
    } else if (name === "next" || name === "previous") {
      this.carousel.go(name === "next" ? 1 : -1);
    } else if (!name && this.isShort && isOnVideo) {
      this.stopped = !this.stopped;
      this.log(this.stopped ? "video_pause" : "video_play", details);
      return "pause";
    }
    return name;
  }

  // The card that shows is a layer even while only the post's words are in view, since it places them.
  layers() {
    if (!shareInView(this.element)) return [];
    const whole = layer(this.element);
    const cards = this.cards.filter((card, at) => at === this.carousel.index || shareInView(card.element));
    const layers = this.isShort ? [] : [whole];
    layers.push(...cards.map((card) => layer(card.element)));
    for (const part of this.parts.filter(shareInView)) {
      // Over a short video, the post's own picture is only where its words and buttons are.
      if (this.isShort) {
        const clip = intersect(box(part), box(part.closest("#view")));
        layers.push({ ...whole, clip: rect(clip) });
      }
      if (this.post.is_ad) layers.push(layer(part));
    }
    return layers;
  }
}
