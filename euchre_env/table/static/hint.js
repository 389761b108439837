// Drawing a hint: the advised move, each move's probability and value, and where the unseen cards may be.

import { moveText } from "./cards.js";
import { byId, element, fill } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const signed = (value) => (value === null ? "–" : `${value < 0 ? "" : "+"}${value.toFixed(2)}`);
const heading = (text) => element("th", {}, text);
const row = (...cells) => element("tr", {}, cells);

export function drawHint(hint, scene) {
  byId("hint").hidden = !hint;
  for (const choice of document.querySelectorAll(".choice")) {
    choice.classList.toggle("advised", choice.dataset.move === hint?.best);
  }
  if (!hint) return;
  byId("status").textContent = hint.advice;
  const others = [...scene.seats.keys()].filter((seat) =>
    hint.beliefs.some((belief) => belief.seats[seat] > 0),
  );
  fill(
    byId("hint"),
    element("h2", {}, `Hint from ${hint.adviser}`),
    element(
      "table",
      { id: "hint-moves" },
      row(["Move", "Probability", "Points"].map(heading)),
      hint.moves.map(({ move, label, probability, value }) =>
        row(
          heading([moveText(move, label), move === hint.best && " ★"]),
          shaded(probability),
          element("td", {}, signed(value)),
        ),
      ),
    ),
    element("p", { className: "quiet" }, `★ is the move that it would make. ${hint.legend}`),
    element("h2", {}, "Where the unseen cards are"),
    element(
      "table",
      { id: "hint-cards" },
      row(["Card", ...others.map((seat) => scene.seats[seat].name), "Out of play"].map(heading)),
      hint.beliefs.map(({ card, seats }) => {
        const left = Math.max(0, 1 - seats.reduce((sum, chance) => sum + chance));
        return row(heading(moveText(card)), others.map((seat) => shaded(seats[seat])), shaded(left));
      }),
    ),
  );
}

function shaded(share) {
  const cell = element("td", { className: "shaded" }, percent(share));
  cell.style.setProperty("--share", share);
  return cell;
}
