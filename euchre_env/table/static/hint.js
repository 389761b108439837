// Drawing advice: each move's figures, and for a hint, where the unseen cards may be.

import { moveText } from "./cards.js";
import { byId, element, fill } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const heading = (text) => element("th", {}, text);
const row = (...cells) => element("tr", {}, cells);

// How a hand ends is too long for a column, so it goes under its move.
export function movesTable({ header, moves, best, legend, position }) {
  const columns = header.length - Boolean(moves[0].endings);
  const rows = ({ move, label, cells, endings }) => [
    row(
      heading([moveText(move, label), move === best && " ★"]),
      cells.slice(0, columns - 1).map((cell) => element("td", {}, cell)),
    ),
    endings && row(element("td", { className: "endings quiet", colSpan: columns }, cells.at(-1))),
  ];
  return [
    element("table", { id: "hint-moves" }, row(header.slice(0, columns).map(heading)), moves.map(rows)),
    element("p", { className: "quiet" }, `★ is the advised move. ${legend}`),
    element("p", { className: "quiet" }, position),
  ];
}

export function markAdvised(move) {
  for (const choice of document.querySelectorAll(".choice")) {
    choice.classList.toggle("advised", choice.dataset.move === move);
  }
}

export function drawHint(hint, scene) {
  byId("hint").hidden = !hint;
  markAdvised(hint?.best);
  if (!hint) return;
  byId("status").textContent = hint.advice;
  const others = [...scene.seats.keys()].filter((seat) =>
    hint.beliefs.some((belief) => belief.seats[seat] > 0),
  );
  fill(
    byId("hint"),
    element("h2", {}, `Hint from ${hint.adviser}`),
    movesTable(hint),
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
