// Who is shown, and the way to the next person.

import { get, withQuery } from "../common/api.js";
import { byId, fill } from "../common/dom.js";
import { isSimulatedSide, nobodyYet, rehearsalNotice, sideSwitch } from "../common/sides.js";

const query = new URLSearchParams(location.search);
export const simulated = isSimulatedSide(query, await get("sides"));
let listed = "";

fill(byId("sides"), sideSwitch(simulated));
if (simulated) document.querySelector("main").before(rehearsalNotice());

// The control is named in the address, so that it has the focus again on the next person's page.
const open = (participant, control) =>
  location.assign(`${withQuery("./", { participant, simulated })}#${control}`);

/** Resolves to the person to show, or to nothing if there is nobody. */
export async function listPeople() {
  const people = await get("people", { simulated });
  const participant = query.get("participant") || people[0];
  if (!participant) {
    const then =
      "Once someone's pulse or ECG has been recorded, its beats can be checked and corrected here.";
    fill(byId("state"), nobodyYet(simulated, await get("sides"), then));
    return "";
  }
  query.set("participant", participant);
  if (listed === String(people)) return participant;
  const at = people.indexOf(participant);
  fill(
    byId("who"),
    people.map((id) => new Option(id, id)),
  );
  Object.assign(byId("who"), { value: participant, onchange: () => open(byId("who").value, "who") });
  for (const [control, other] of Object.entries({ previous: people[at - 1], next: people[at + 1] })) {
    Object.assign(byId(control), { disabled: !other, onclick: () => open(other, control) });
  }
  byId("people").hidden = false;
  if (!listed) byId(location.hash.slice(1))?.focus();
  listed = String(people);
  return participant;
}
