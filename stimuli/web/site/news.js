// The news site of a web block, as a page for main.js.

import { loadCreatives } from "./creatives.js";
import { all } from "./dom.js";
import { buildPage } from "./page.js";
import { placeAds } from "./places.js";
import { content, layout, scene } from "./scene.js";
import { useStyle } from "./screen.js";
import { Timeline } from "./timeline.js";
import { divideLongWords } from "./words.js";

await useStyle(new URL("news.css", import.meta.url));

export async function build(spec, log) {
  buildPage(spec);
  await Promise.all(all("img").map((picture) => picture.decode()));
  // The ads' places depend on the length of the text, and they bring words of their own.
  divideLongWords(spec.hyphenations);
  placeAds(spec);
  divideLongWords(spec.hyphenations);
  const timeline = new Timeline(spec, log, await loadCreatives(spec, log));
  return {
    content: content(),
    step: (time_s) => timeline.step(time_s),
    scene: () => scene(timeline.missing),
    click(region) {
      timeline.clicked.add(region);
    },
    get done() {
      return timeline.done;
    },
    layout() {
      timeline.show({ open: true, closable: true, arrived: true }, 0, 0);
      return layout(timeline);
    },
  };
}
