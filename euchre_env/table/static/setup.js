// The form that starts a game.

import { ask } from "./api.js";
import { byId, element, fill } from "./dom.js";

const ABOUT = {
  four_player: "Two pairs. A euchre pays 4, and a hand that nobody calls is thrown in.",
  standard: "Two pairs, as in clubs. A euchre pays 2, and the dealer must call.",
  two_player: "Twelve tricks, from hand and from piles on the table. A point a trick.",
  three_player: "The maker plays the other two. No card is turned up.",
  cutthroat: "The maker plays the other two, bidding on an up card.",
  six_player: "Two teams of three, with 32 cards.",
  tiny: "Three cards each, from aces, kings and jacks: small enough to solve exactly.",
};
const PERSON = "";

// Fills in the form. `onOpened` is given the key and notes of each game that it starts.
export async function prepareSetup(onOpened) {
  const options = await ask("options");
  const agentOption = ({ name, sees_all_cards }) =>
    new Option(sees_all_cards ? `${name} (sees all cards)` : name, name);
  const preset = () => options.presets[byId("preset").value];

  function showPreset(houseRules) {
    const { seats, teams, defaults } = preset();
    byId("about").textContent = ABOUT[byId("preset").value];
    const seatField = (seat) =>
      field(
        seat ? `Seat ${seat}, ${seat % teams ? "opponent" : "partner"}` : "Seat 0, to play or watch",
        element(
          "select",
          { id: `seat-${seat}` },
          seat === 0 && new Option("you", PERSON),
          options.agents.map(agentOption),
        ),
      );
    fill(byId("lineup"), [...Array(seats).keys()].map(seatField));
    fill(
      byId("house-rules"),
      Object.entries(defaults).map(([keyword, usual]) =>
        field(
          keyword.replaceAll("_", " "),
          ruleInput(keyword, usual, options.choices[keyword], houseRules[keyword]),
        ),
      ),
    );
  }

  fill(byId("preset"), Object.keys(options.presets).map((name) => new Option(name)));
  fill(byId("adviser"), options.agents.filter((agent) => !agent.sees_all_cards).map(agentOption));
  byId("preset").value = options.preset;
  byId("adviser").value = "search";
  showPreset(options.house_rules);

  byId("preset").onchange = () => showPreset({});
  byId("cancel").onclick = () => byId("setup").close();
  byId("setup").onsubmit = async (event) => {
    event.preventDefault();
    byId("deal").disabled = true;
    try {
      await onOpened(await ask("games", chosenGame()));
      byId("setup").close();
    } catch (refusal) {
      byId("setup-problem").textContent = refusal.message;
    } finally {
      byId("deal").disabled = false;
    }
  };
}

export function showSetup(problem = "") {
  byId("setup-problem").textContent = problem;
  byId("cancel").hidden = byId("game").hidden;
  if (!byId("setup").open) byId("setup").showModal();
}

const field = (label, control) => element("label", {}, label, control);

// An empty value leaves the rule to the preset.
function ruleInput(name, usual, choices = [true, false], chosen = "") {
  const shown = (value) => ({ true: "yes", false: "no" })[value] ?? value.replaceAll("_", " ");
  const option = (value) => new Option(shown(value), value === usual ? "" : value);
  const input =
    typeof usual === "number"
      ? element("input", { name, type: "number", min: 1, placeholder: usual })
      : choices.includes(usual)
        ? element("select", { name }, choices.map(option))
        : element("input", { name, placeholder: usual });
  input.value = chosen;
  return input;
}

function chosenGame() {
  const changed = [...byId("house-rules").querySelectorAll("[name]")]
    .filter((input) => input.value !== "")
    .map((input) => `${input.name}=${input.value}`);
  return {
    rules: byId("preset").value + (changed.length ? `:${changed.join(",")}` : ""),
    seats: [...byId("lineup").querySelectorAll("select")].map((select) => select.value || null),
    adviser: byId("adviser").value,
  };
}
