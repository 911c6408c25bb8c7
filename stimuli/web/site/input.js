// The participant's mouse, fingers and keys: scrolling and clicking work, and the browser's shortcuts do not.

import { $, all, screenFit } from "./dom.js";

const SCROLL_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", " "];
// A press that moves further than this is a drag.
const CLICK_SLACK_PX = 6;
// A flicked page loses speed with this time constant.
const GLIDE_MS = 300;
// Below this speed, in pixels a millisecond, it has come to rest.
const RESTING_SPEED = 0.05;
// A drag that rested this long before it ended is no flick.
const FLICK_MS = 60;
// Space also scrolls. It presses a button only if, for this long, the button has been there and Space has not
// been pressed.
const DELIBERATE_MS = 550;

// What keys can press, and what a double click presses once.
export const BUTTONS = '[data-region="close"], [data-region="skip"], [data-region="finish"]';

const refuse = (event) => event.preventDefault();
// Where an event was, on the study's screen.
const placeOf = (event) => [event.clientX / screenFit(), event.clientY / screenFit()];

// The button that a click could reach now.
function buttonInReach() {
  return all(BUTTONS).find((button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

// Tab marks the button, Enter presses it, and so does Space once it is marked or the page can go no further.
// The buttons never take the real focus, since the browser would scroll the page behind the log's back.
function buttonKeys(press) {
  let inReach, marked;
  // When the button in reach last changed, or Space was last pressed.
  let disturbed_ms = 0;
  function update() {
    const button = buttonInReach();
    if (button !== inReach) disturbed_ms = performance.now();
    inReach = button;
    if (marked && marked !== button && marked.dataset.region !== "finish") mark(undefined);
  }
  function mark(button) {
    if (marked) marked.style.boxShadow = "";
    if (button) button.style.boxShadow = "0 0 0 2px #fff, 0 0 0 5px #1a73e8";
    marked = button;
  }
  setInterval(update, 100);

  return (event) => {
    const scroller = $("#scroller");
    update();
    if (event.key === "Tab") {
      if (inReach) return mark(inReach);
      // As on any site, Tab goes to the next button wherever it is, unless an ad is in the way.
      if (all(".overlay").some((overlay) => getComputedStyle(overlay).visibility === "visible")) return;
      scroller.scrollTop = scroller.scrollHeight;
      return mark($('[data-region="finish"]'));
    }
    const atEnd = scroller.scrollTop + scroller.clientHeight > scroller.scrollHeight - 2;
    const cannotScroll = atEnd || inReach?.dataset.region === "close";
    const isDeliberate = cannotScroll && event.timeStamp - disturbed_ms > DELIBERATE_MS;
    const isMeant = event.key === "Enter" || inReach === marked || isDeliberate;
    if (event.key === " ") disturbed_ms = event.timeStamp;
    if (!inReach || !isMeant || event.repeat) return;
    event.preventDefault();
    press(inReach, event.timeStamp);
  };
}

export function listen(handlers) {
  refuseShortcuts();
  listenToKeys(handlers);
  listenToPointer(handlers);
}

function refuseShortcuts() {
  addEventListener("contextmenu", refuse);
  addEventListener("dragstart", refuse);
  addEventListener("wheel", (event) => event.ctrlKey && refuse(event), { passive: false });
  // A mouse's side buttons go back and forward.
  addEventListener("mouseup", (event) => event.button > 2 && refuse(event));
  // Alt+F4 cannot be refused as a key. kiosk.py answers the question that this raises.
  addEventListener("beforeunload", (event) => $("#screen:not(.curtained, .unrolled)") && refuse(event));
}

function listenToKeys({ onKey, onPageKey, onClick }) {
  const onButtonKey = buttonKeys((button, stamp) => onClick(button, null, null, stamp));
  addEventListener("keydown", (event) => {
    // Windows reports AltGr, which types letters, as Ctrl+Alt.
    const plain = !(event.ctrlKey || event.altKey || event.metaKey) || event.getModifierState("AltGraph");
    // While the operator writes a note, the keys are only passed on.
    const forPage = plain && !document.documentElement.hasAttribute("data-keys-taken");
    if (forPage && SCROLL_KEYS.includes(event.key)) $("#scroller").focus({ preventScroll: true });
    else refuse(event);
    if (forPage && ["Tab", "Enter", " "].includes(event.key)) onButtonKey(event);
    if (event.repeat) return;
    if (forPage) onPageKey(event.key);
    if (plain) onKey(event.key);
    else if (event.ctrlKey && event.shiftKey) onKey(`ctrl+shift+${event.key}`);
  });
}

// A finger scrolls by itself. On the phone, the mouse stands in for one.
function listenToPointer({ onDrag, onMove, onClick }) {
  let drag = null;
  let speed = 0;
  function glide(before) {
    requestAnimationFrame((now) => {
      if (drag.held) return;
      const elapsed = Math.max(now - before, 0);
      $("#scroller").scrollTop += speed * elapsed;
      speed *= Math.exp(-elapsed / GLIDE_MS);
      if (Math.abs(speed) > RESTING_SPEED) glide(now);
    });
  }
  addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    const scrolls =
      event.pointerType === "mouse" &&
      Boolean(/** @type {Element} */ (event.target).closest(".phone #scroller"));
    const start = [event.clientX, event.clientY];
    drag = {
      held: true,
      scrolls,
      start,
      target: event.target,
      distance: 0,
      time: event.timeStamp,
      moved: false,
    };
    speed = 0;
  });
  addEventListener("pointermove", (event) => {
    onMove(...placeOf(event));
    if (!drag?.held || !event.isPrimary) return;
    const left = drag.start[0] - event.clientX;
    const up = drag.start[1] - event.clientY;
    if (!drag.moved) {
      if (Math.hypot(left, up) <= CLICK_SLACK_PX) return;
      // Part of the page, such as a carousel, may take the drag in place of the scrolling.
      drag.taker = onDrag(drag.target, Math.abs(left) > Math.abs(up));
      drag.moved = Boolean(drag.taker) || (drag.scrolls && Math.abs(up) > CLICK_SLACK_PX);
      if (!drag.moved) return;
    }
    const distance = (drag.taker?.isSideways ? left : up) / screenFit();
    const step = distance - drag.distance;
    if (drag.taker) drag.taker.move(distance);
    else $("#scroller").scrollTop += step;
    speed = (speed + step / Math.max(event.timeStamp - drag.time, 8)) / 2;
    drag.distance = distance;
    drag.time = event.timeStamp;
  });
  function release(event) {
    if (!drag?.held || !event.isPrimary) return;
    drag.held = false;
    if (event.timeStamp - drag.time >= FLICK_MS) speed = 0;
    if (drag.taker) drag.taker.release(drag.distance, speed);
    else if (drag.moved) glide(event.timeStamp);
  }
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);
  addEventListener(
    "click",
    (event) => {
      if (drag?.moved) return event.stopPropagation();
      onClick(event.target, ...placeOf(event), event.timeStamp);
    },
    { capture: true },
  );
}
