// A region in time. Its own keyframes are those that the user set; the others came from following it.

import { clamp } from "../common/numbers.js";
import { rounded } from "./geometry.js";

const keyframe = (time, points, visible) => ({
  time_s: time,
  points: rounded(points),
  visible,
  followed: false,
  unsure: false,
});

export const ownKeyframes = (region) => region.keyframes.filter((frame) => !frame.followed);
export const isFollowed = (region) => region.keyframes.some((frame) => frame.followed);

export function newRegion(name, shape, points, time) {
  if (time === undefined) return { name, shape, points: rounded(points), keyframes: [] };
  return { name, shape, points: [], keyframes: [keyframe(time, points, true)] };
}

// Where a region is at a time, and whether it counts then.
export function placeAt(region, time) {
  const frames = region.keyframes;
  if (!frames.length) return { points: region.points, visible: true };
  const at = frames.findLastIndex((frame) => frame.time_s <= time);
  if (at < 0) return { points: frames[0].points, visible: false };
  const [last, next] = frames.slice(at, at + 2);
  if (!next || !last.visible) return last;
  const share = (time - last.time_s) / (next.time_s - last.time_s);
  const between = (point, i) => point.map((value, axis) => value + share * (next.points[i][axis] - value));
  return { points: last.points.map(between), visible: true };
}

// A keyframe that hides a region only says when. Its place keeps its distance from the keyframe before it,
// or the region would glide back to where it once was.
function keepingEnds(region, edit) {
  const before = region.keyframes;
  region.keyframes = edit(before).toSorted((a, b) => a.time_s - b.time_s);
  region.keyframes.forEach((end, at) => {
    const was = before[before.indexOf(end) - 1];
    const is = region.keyframes[at - 1];
    if (end.visible || !was || !is || was === is) return;
    const along = (point, i) =>
      point.map((value, axis) => clamp(value + is.points[i][axis] - was.points[i][axis], -1, 2));
    end.points = rounded(is.time_s > was.time_s ? is.points : end.points.map(along));
  });
}

// A region with keyframes gets one at this time; any other stays put for the whole stimulus.
export function setPlace(region, time, points) {
  if (!region.keyframes.length) region.points = rounded(points);
  else {
    keepingEnds(region, (frames) => [
      ...frames.filter((frame) => frame.time_s !== time),
      keyframe(time, points, true),
    ]);
  }
}

export function deleteKeyframe(region, time) {
  keepingEnds(region, (frames) => frames.filter((frame) => frame.time_s !== time));
}

// One that stood still for the whole video is given a keyframe, from which it can change.
export function startKeyframes(region, time) {
  if (!region.keyframes.length) {
    Object.assign(region, { points: [], keyframes: [keyframe(time, region.points, true)] });
  }
}

// Hides it until the next keyframe of the user's own, or shows it again.
export function toggleHidden(region, time) {
  startKeyframes(region, 0);
  const { points, visible } = placeAt(region, time);
  const until = ownKeyframes(region).find((frame) => frame.time_s > time)?.time_s ?? Infinity;
  const isReplaced = (frame) =>
    frame.time_s === time || (visible && frame.time_s > time && frame.time_s < until);
  const frames = [
    ...region.keyframes.filter((frame) => !isReplaced(frame)),
    keyframe(time, points, !visible),
  ];
  region.keyframes = frames.toSorted((a, b) => a.time_s - b.time_s);
}

// From when to when its keyframes pass a test. The last stretch may end at Infinity.
export function stretches(region, test) {
  const found = [];
  region.keyframes.forEach((frame, at) => {
    if (!test(frame)) return;
    const end = region.keyframes[at + 1]?.time_s ?? Infinity;
    if (found.at(-1)?.[1] === frame.time_s) found.at(-1)[1] = end;
    else found.push([frame.time_s, end]);
  });
  return found;
}

export const shownStretches = (region) =>
  region.keyframes.length ? stretches(region, (frame) => frame.visible) : [[0, Infinity]];
export const unsureStretches = (region) => stretches(region, (frame) => frame.unsure);
