// A picture or a video of the catalogue, as a layer of its own. creatives.py describes it.

import { image, make, sized, stimulus } from "../../web/site/dom.js";
import { loadVideo } from "../../web/site/video.js";

// A video in a feed or on a saved page plays while this share of it is in the window.
export const PLAYING_SHARE = 0.5;

function fill(element, content) {
  content.style.cssText = "display: block; width: 100%; height: 100%; object-fit: fill";
  element.append(content);
}

// Resolves to { element }, which is `shown_px` large and which the caller places. A video also has `video`,
// `play(playing)`, and `watch()`, which must be called on every frame on which it may be playing.
export async function loadCreative(creative, log, { loop = false, muted = true } = {}) {
  const { id, url, is_video, size_px, shown_px } = creative;
  const element = stimulus(id, make("div.creative"), size_px);
  sized(element, { width: shown_px[0], height: shown_px[1] });
  if (!is_video) {
    const picture = image(url);
    await picture.decode();
    fill(element, picture);
    return { element };
  }
  const playback = await loadVideo(url, log, { loop, muted });
  fill(element, playback.video);
  // The time of the frame that is being painted, which lags behind `currentTime`.
  function note(_, { mediaTime }) {
    element.mediaTime = mediaTime;
    playback.video.requestVideoFrameCallback(note);
  }
  note(0, { mediaTime: 0 });
  return { element, ...playback };
}
