// Puts the page together.

import "../common/shell.js";
import { post } from "../common/api.js";
import { guarded } from "../common/dialogs.js";
import { button, callout, counted, el, emptyState, fill } from "../common/dom.js";
import { followJob } from "../common/jobs.js";
import { startAdPanel } from "./ad_panel.js";
import { startClashes } from "./clashes.js";
import { resumeFollowing, startFollowing } from "./following.js";
import { startGestures } from "./gestures.js";
import { startKeys } from "./keys.js";
import { listStimuli, startList } from "./list.js";
import { loadLogos, resumeSearch, startLogos } from "./logos.js";
import { findPlace, open, openProposed, startNavigation } from "./navigation.js";
import { startPanel } from "./panel.js";
import { startPicture } from "./picture.js";
import { propose, startProposals } from "./proposals.js";
import { startSaving, sync } from "./saving.js";
import { $, marking, selected, stimulus } from "./state.js";
import { startTimeline } from "./timeline.js";
import { startTools } from "./tools.js";

function showInstead(title, text) {
  if ($("instead").dataset.text !== text) {
    fill(
      $("instead"),
      emptyState(title, text, el("a", { class: "button primary", href: "../design/" }, "Go to Design")),
    );
  }
  $("instead").dataset.text = text;
  $("instead").hidden = false;
  $("editor").hidden = true;
}

function tellOfMoves({ moved, aside }) {
  if (!moved) return;
  let text = `Pages have moved since they were marked. ${counted(moved, "marking")} went with them.`;
  if (aside.length) {
    text += ` What was marked on ${aside.join(", ")} is no longer found,`;
    text += " and has to be marked again if it is still there.";
  }
  fill($("moved"), callout("warning", text));
}

const picturePages = guarded(async () => {
  await followJob(await post("picture-pages"), $("jobs").appendChild(el("div")));
  await sync();
});

function offerPictures({ unpictured }) {
  const text = `To draw slots for ads on the saved page of ${unpictured.join(", ")}, make its picture first. `;
  fill(
    $("unpictured"),
    unpictured.length > 0 &&
      callout("info", text, button("Make the picture", picturePages, { class: "small" })),
  );
}

function showStudy(study, shown, error) {
  if (error) return showInstead("The regions cannot be opened", error.message);
  if (!study.stimuli.length) {
    return showInstead(
      "Nothing to mark yet",
      "Regions are drawn on a study's pictures, pages and videos. Add some, and they appear here.",
    );
  }
  $("instead").hidden = true;
  $("editor").hidden = false;
  tellOfMoves(study);
  offerPictures(study);
  listStimuli(open);
  findPlace(shown);
  loadLogos();
  if (shown) return;
  resumeFollowing();
  resumeSearch();
}

function proposeForBrand() {
  const isNewAd = selected()?.ad || (marking().ad && !marking().regions.length);
  if (isNewAd && stimulus().isPdf) propose(false);
}

// Each draws in this order, and the overlay needs the picture's size.
startTools();
startTimeline();
startClashes(open);
startPicture();
startGestures();
startList();
startAdPanel(proposeForBrand);
startPanel();
startProposals();
startLogos(openProposed);
startFollowing();
startNavigation();
startKeys();
startSaving(showStudy);
