// The form that starts a game.

import { ask } from "./api.js";
import { byId, fill } from "./dom.js";
import { field, RulesForm, rulesText } from "./rules-form.js";

// Fills in the form. `onOpened` is given the key and notes of each game that it starts.
export async function prepareSetup(onOpened) {
  const options = await ask("options");
  // The last choices are kept for as long as the server is started in the same way.
  const memory = JSON.stringify([options.preset, options.house_rules, options.agents[0]]);
  const kept = JSON.parse(localStorage.getItem(memory));

  function drawFields({ seats, teams }) {
    const seatField = (seat) =>
      field(
        seat ? `Seat ${seat}, ${seat % teams ? "opponent" : "partner"}` : "Seat 0, to play or watch",
        form.agentMenu(`seat-${seat}`, !seat && new Option("you", "")),
      );
    fill(byId("lineup"), [...Array(seats).keys()].map(seatField), field("Hints from", form.agentMenu("adviser")));
  }

  const form = new RulesForm(options, drawFields, async () => {
    const seats = [...byId("lineup").querySelectorAll("[id^=seat]")].map((menu) => menu.value || null);
    const players = { seats, adviser: byId("adviser").value };
    const opened = await ask("games", { rules: rulesText(form), ...players });
    localStorage.setItem(memory, JSON.stringify({ preset: form.preset, house_rules: form.house_rules, ...players }));
    await onOpened(opened);
  });
  form.wanted.adviser = kept?.adviser ?? "search";
  kept?.seats.forEach((name, seat) => (form.wanted[`seat-${seat}`] = name ?? ""));
  form.show(kept ?? options);

  // The game goes along only if the player has chosen or played it.
  byId("to-advice").onclick = ({ target }) => {
    const isChosen = localStorage.getItem(memory) || form.wanted.preset || rulesText(form) !== rulesText(options);
    target.search = isChosen ? new URLSearchParams({ rules: rulesText(form) }) : "";
  };
}

export function showSetup(problem = "") {
  byId("setup-problem").textContent = problem;
  byId("cancel").hidden = byId("game").hidden;
  if (!byId("setup").open) byId("setup").showModal();
}
