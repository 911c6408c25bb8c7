// The window or the phone that every page stands in.

import { $, box, make, sized } from "./dom.js";

// Puts `page`, whose id must be "page", into the window. What should not scroll goes into #fixed afterwards.
export function buildScreen({ screen, viewport, phone, background, direction, language }, page) {
  const [x, y, width, height] = viewport;
  const frame = make("div#frame", make("div#view", page), make("div#fixed"));
  const scroller = make("div#scroller", make("div#track", frame));
  scroller.tabIndex = 0;
  sized(scroller, { left: x, top: y, width: phone ? width : screen[0], height });
  const root = make(phone ? "div#screen.phone.curtained" : "div#screen.curtained", scroller);
  root.append(make("div#notice"));
  root.style.setProperty("--direction", direction);
  sized(root, { width: screen[0], height: screen[1], "--width": width, "--height": height });

  // A rehearsal's window, or a Retina screen, can differ in size from the study's screen.
  const ratio = Math.min(innerWidth / screen[0], innerHeight / screen[1]);
  const isSameSize = Math.abs(ratio - 1) * screen[0] < 3;
  root.dataset.fit = isSameSize ? 1 : ratio;
  if (!isSameSize) root.style.transform = `scale(${ratio})`;
  document.documentElement.lang = language;
  document.body.style.background = background;
  document.body.replaceChildren(root);
  return root;
}

// Lets the page follow the participant's scrolling, or else puts it at `offset`. Call it on every frame.
export function followScroll(offset = $("#scroller").scrollTop) {
  const bars = box($("#frame")).height - box($("#view")).height;
  sized($("#track"), { height: box($("#page")).height + bars });
  $("#view").scrollTop = offset;
}

// As in useStyle(new URL("feed.css", import.meta.url)).
export function useStyle(url) {
  return new Promise((resolve, reject) => {
    const link = Object.assign(make("link"), {
      rel: "stylesheet",
      href: url,
      onload: resolve,
      onerror: reject,
    });
    document.head.append(link);
  });
}
