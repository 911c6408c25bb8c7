// A video that is loaded whole before the page shows, and that says when it fails.

import { make } from "./dom.js";

// A video that should be running and has stood still this long has failed.
const STALL_MS = 3000;

// By address: those that newsroom.py hands over as files, since they are too large to be fetched.
const inputs = new Map();

export function fileInput(url) {
  inputs.set(url, Object.assign(make("input"), { type: "file", hidden: true }));
  return document.head.appendChild(inputs.get(url));
}

async function fileAt(url) {
  const handedOver = inputs.get(url)?.files[0];
  if (handedOver) return handedOver;
  const response = await fetch(url);
  return response.blob();
}

export async function loadVideo(url, log, { loop, muted }) {
  const video = Object.assign(make("video"), { loop, muted, disablePictureInPicture: true });
  video.src = URL.createObjectURL(await fileAt(url));
  await new Promise((resolve, reject) => {
    // Seeking makes the first frame appear, which a video that waits for a click needs.
    video.onloadeddata = () => (video.currentTime = 0.001);
    video.onseeked = resolve;
    video.onerror = () => reject(new Error("the video cannot be decoded"));
  });
  // A browser that knows only the sound's codec plays that, over black, and reports no error.
  if (!video.videoWidth) throw new Error("the video's picture cannot be decoded");
  let failed = false;
  function fail() {
    if (!failed) log("video_failed");
    failed = true;
  }
  let moved = { currentTime: 0, at_ms: performance.now() };
  return {
    video,
    play(playing) {
      // A pause that comes before the play has begun rejects it, which is no fault.
      if (playing) video.play().catch((error) => error.name === "AbortError" || fail());
      else video.pause();
      moved.at_ms = performance.now();
    },
    // Call it on every frame.
    watch() {
      const { paused, currentTime } = video;
      if (paused || currentTime !== moved.currentTime) moved = { currentTime, at_ms: performance.now() };
      if (video.error || performance.now() - moved.at_ms > STALL_MS) fail();
    },
  };
}
