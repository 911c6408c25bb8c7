// The sound of a clip's videos, fetched when it is first played.

import { request, withQuery } from "../common/api.js";

let audio, speaker;
let turn = 0;

async function load(clip) {
  const response = await request(withQuery("sound", clip.query));
  const samples = new Float32Array(await response.arrayBuffer());
  const buffer = audio.createBuffer(1, samples.length, clip.sound_hz);
  buffer.copyToChannel(samples, 0);
  return buffer;
}

export function silence() {
  turn++;
  speaker?.stop();
  speaker = null;
}

/** `nowS` gives the time in the clip, which has moved on when the sound has arrived. */
export async function sound(clip, nowS) {
  const own = turn;
  audio ??= new AudioContext();
  clip.buffer ??= load(clip).catch((error) => {
    clip.buffer = null;
    throw error;
  });
  const buffer = await clip.buffer;
  if (own !== turn) return;
  speaker = new AudioBufferSourceNode(audio, { buffer });
  speaker.connect(audio.destination);
  speaker.start(0, nowS());
}
