// What the ads show. Pictures are drawn frame by frame from the page's own clock, so the log knows which.

import { all, drawing, make } from "./dom.js";
import { loadVideo } from "./video.js";

const SPEAKER = "M2 7h4l5-4v14l-5-4H2z";
const ICONS = {
  play: "M5 2l13 8-13 8z",
  pause: "M4 3h4v14H4zM12 3h4v14h-4z",
  loud: `${SPEAKER}M13 7h2v6h-2zM17 4h2v12h-2z`,
  muted: `${SPEAKER}M13 8l1-1 6 5-1 1zM19 7l1 1-6 5-1-1z`,
};

function icon(action, name) {
  const svg = drawing(20, ICONS[name]);
  svg.dataset.action = action;
  return svg;
}

function showIcon(svg, name) {
  svg.firstChild.setAttribute("d", ICONS[name]);
}

async function decode(url, animated) {
  const file = await (await fetch(url)).blob();
  if (!animated) return [await createImageBitmap(file)];
  const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type: file.type });
  await Promise.all([decoder.tracks.ready, decoder.completed]);
  const frames = [];
  for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    frames.push(await createImageBitmap(image));
    image.close();
  }
  return frames;
}

function showPictures(element, frames, ends_s, first) {
  const canvas = element.appendChild(make("canvas"));
  return (time_s) => {
    let frame = first;
    if (ends_s.length) {
      const inLoop_s = time_s % ends_s.at(-1);
      frame = ends_s.findIndex((end_s) => inLoop_s < end_s);
    }
    if (frame === element.frame) return;
    element.frame = frame;
    const picture = frames[frame];
    canvas.width = picture.width;
    canvas.height = picture.height;
    canvas.getContext("2d").drawImage(picture, 0, 0);
  };
}

async function showVideo(element, url, experience, log) {
  const playback = await loadVideo(url, log, { loop: true, muted: !experience.sound });
  const { video } = playback;
  const large = icon("toggle", "play");
  const toggle = icon("toggle", "play");
  const sound = icon("sound", "muted");
  element.append(video, large, make("div.controls", toggle, sound));
  function play(playing) {
    playback.play(playing);
    log(playing ? "video_play" : "video_pause");
  }
  element.onclick = ({ target }) => {
    const action = target.closest("svg")?.dataset.action;
    if (action === "sound") {
      video.muted = !video.muted;
      log(video.muted ? "video_mute" : "video_unmute");
    } else if (action || video.paused || !experience.hard_to_pause) {
      play(video.paused);
    }
  };
  let started = false;
  return (_, showing) => {
    if (showing && !started && experience.autoplay) play(true);
    if (!showing && !video.paused) play(false);
    started ||= showing;
    playback.watch();
    large.style.display = video.paused ? "" : "none";
    showIcon(toggle, video.paused ? "play" : "pause");
    showIcon(sound, video.muted ? "muted" : "loud");
    element.mediaTime = Math.floor(video.currentTime * 10) / 10;
  };
}

// Loads every creative. Returns a function of the time since the ads appeared, and of whether they show.
export async function loadCreatives({ reels, experience }, log) {
  const painters = [];
  for (const [size, { urls, ends_s, motion }] of Object.entries(reels)) {
    const elements = all(`.ad[data-size="${size}"]`);
    if (motion === "video") {
      painters.push(await showVideo(elements[0], urls[0], experience, log));
      continue;
    }
    const byFile = await Promise.all(urls.map((url) => decode(url, motion !== "still")));
    const frames = byFile.flat();
    for (const [index, element] of elements.entries()) {
      painters.push(showPictures(element, frames, ends_s, index % frames.length));
    }
  }
  return (time_s, showing) => painters.forEach((paint) => paint(time_s, showing));
}
