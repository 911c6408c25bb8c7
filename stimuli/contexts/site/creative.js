// A picture or a video of the catalogue, as a layer of its own. creatives.py describes it.

import { make, sized, stimulus } from "../../web/site/dom.js";
import { loadVideo } from "../../web/site/video.js";

// A video in a feed or on a saved page plays while this share of it is in the window.
export const PLAYING_SHARE = 0.5;

// Resolves to { element }, which is `shown_px` large and which the caller places. A video also has `video`,
// `play(playing)`, and `watch()`, which must be called on every frame on which it may be playing.
export async function loadCreative({ id, url, is_video, size_px, shown_px }, log, { loop = false, muted = true } = {}) {
  const element = stimulus(id, make("div.creative"), size_px);
  sized(element, { width: shown_px[0], height: shown_px[1] });
  const fill = (inner) => (inner.style.cssText = "display: block; width: 100%; height: 100%; object-fit: fill");
  if (!is_video) {
    const picture = Object.assign(make("img"), { src: url, draggable: false });
    await picture.decode();
    fill(element.appendChild(picture));
    return { element };
  }
  const playback = await loadVideo(url, log, { loop, muted });
  fill(element.appendChild(playback.video));
  // The time of the frame that is being painted, which lags behind `currentTime`.
  function note(_, { mediaTime }) {
    element.mediaTime = mediaTime;
    playback.video.requestVideoFrameCallback(note);
  }
  note(0, { mediaTime: 0 });
  return { element, ...playback };
}
