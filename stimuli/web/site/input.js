// The participant's mouse, fingers and keys: scrolling and clicking work, and the browser's shortcuts do not.

import { $ } from "./dom.js";

const SCROLL_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", " "];
// A press that moves further than this is a drag.
const CLICK_SLACK_PX = 6;
// A flicked page loses speed with this time constant.
const GLIDE_MS = 300;

export function listen({ onKey, onMove, onClick }) {
  const refuse = (event) => event.preventDefault();
  const fit = () => Number($("#screen")?.dataset.fit ?? 1);
  addEventListener("contextmenu", refuse);
  addEventListener("dragstart", refuse);
  addEventListener("wheel", (event) => event.ctrlKey && refuse(event), { passive: false });
  // A mouse's side buttons go back and forward.
  addEventListener("mouseup", (event) => event.button > 2 && refuse(event));
  addEventListener("keydown", (event) => {
    const plain = !(event.ctrlKey || event.altKey || event.metaKey);
    if (plain && SCROLL_KEYS.includes(event.key)) $("#scroller").focus({ preventScroll: true });
    else refuse(event);
    if (plain && !event.repeat) onKey(event.key.toLowerCase());
  });

  // A finger scrolls by itself. On the phone, the mouse stands in for one.
  let drag = null;
  let speed = 0;
  function glide(before) {
    requestAnimationFrame((now) => {
      const elapsed = Math.max(now - before, 0);
      $("#scroller").scrollTop += speed * elapsed;
      speed *= Math.exp(-elapsed / GLIDE_MS);
      if (Math.abs(speed) > 0.05 && !drag?.held) glide(now);
    });
  }
  addEventListener("pointerdown", (event) => {
    const held = event.pointerType === "mouse" && Boolean(event.target.closest(".phone #scroller"));
    drag = { held, start: event.clientY, y: event.clientY, time: event.timeStamp, moved: false };
    speed = 0;
  });
  addEventListener("pointermove", (event) => {
    onMove(event.clientX / fit(), event.clientY / fit());
    if (!drag?.held) return;
    drag.moved ||= Math.abs(event.clientY - drag.start) > CLICK_SLACK_PX;
    if (!drag.moved) return;
    const step = (drag.y - event.clientY) / fit();
    $("#scroller").scrollTop += step;
    speed = (speed + step / Math.max(event.timeStamp - drag.time, 8)) / 2;
    Object.assign(drag, { y: event.clientY, time: event.timeStamp });
  });
  addEventListener("pointerup", (event) => {
    if (!drag?.held) return;
    drag.held = false;
    if (drag.moved && event.timeStamp - drag.time < 60) glide(event.timeStamp);
  });
  addEventListener(
    "click",
    (event) => {
      if (drag?.moved) return event.stopPropagation();
      const region = event.target.closest("[data-region]")?.dataset.region ?? "";
      onClick(region, event.clientX / fit(), event.clientY / fit(), event.timeStamp);
    },
    { capture: true },
  );
}
