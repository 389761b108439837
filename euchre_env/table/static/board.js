// Drawing a scene: the score, the felt and the log.

import { cardFace, moveText } from "./cards.js";
import { box, byId, classes, element, fill, span } from "./dom.js";

// By the number of seats, each one's place on the felt, clockwise from the viewer.
const PLACES = {
  2: ["south", "north"],
  3: ["south", "west", "east"],
  4: ["south", "west", "north", "east"],
  6: ["south", "southwest", "northwest", "north", "northeast", "southeast"],
};
const isLong = (name) => name.length > 16;

// `playable` is the cards that can be clicked, and `onPlay` is called with one that is.
export function drawScene(scene, playable, onPlay) {
  const count = scene.seats.length;
  const placeOf = (seat) => PLACES[count][(seat - scene.viewer + count) % count];

  function held(card) {
    if (!playable.includes(card)) return cardFace(card, scene.trump);
    const button = cardFace(card, scene.trump, "button");
    button.classList.add("choice");
    button.dataset.move = card;
    button.onclick = (event) => onPlay(card, event);
    return button;
  }

  byId("felt").className = classes({ [`seats-${count}`]: true, choosing: playable.length });
  fill(byId("standing"), scene.score.map((_, team) => teamStanding(scene, team)), contract(scene));
  fill(
    byId("felt"),
    scene.seats.map((_, seat) => seatArea(scene, seat, placeOf(seat), held)),
    centre(scene, placeOf),
  );
  fill(byId("log"), log(scene));
}

// A long name is written in full only at its seat.
function briefly(scene, seats) {
  const name = (seat) => (isLong(scene.seats[seat].name) ? `seat ${seat}` : scene.seats[seat].name);
  return seats.map(name).join(", ");
}

function teamStanding(scene, team) {
  const seats = [...scene.seats.keys()].filter((seat) => scene.seats[seat].team === team);
  const tricks = scene.tricks[team];
  return box(
    `tile team-${team}`,
    box("names", briefly(scene, seats)),
    box("", span("big", `${scene.score[team]}`), span("quiet", ` / ${scene.target}`)),
    box("tricks", scene.trump ? `${tricks} trick${tricks === 1 ? "" : "s"}` : "\u00a0"),
  );
}

function contract(scene) {
  return box(
    "tile contract",
    box("names", "Trump"),
    box("big", scene.trump ? moveText(scene.trump) : "–"),
    box("names", scene.trump ? `by ${briefly(scene, [scene.maker])}` : "\u00a0"),
  );
}

function seatArea(scene, number, place, held) {
  const seat = scene.seats[number];
  const flags = { turn: number === scene.turn, out: seat.roles.includes("sits out") };
  const pile = ({ top, covers_card, below }) =>
    box("pile", covers_card && box("below", cardFace(below, scene.trump)), top && held(top));
  return box(
    `seat ${place} team-${seat.team} ${classes(flags)}`,
    box(
      "plate",
      span(classes({ name: true, long: isLong(seat.name) }), seat.name),
      seat.roles.map((role) => span(`role ${role}`, role)),
    ),
    box(classes({ hand: true, closed: !seat.cards.some(Boolean) }), seat.cards.map(held)),
    seat.piles.length > 0 && box("piles", seat.piles.map(pile)),
  );
}

function centre(scene, placeOf) {
  if (scene.trick.length) {
    const played = ({ seat, move }) =>
      box(
        `played at-${placeOf(seat)} ${classes({ winning: seat === scene.winning })}`,
        cardFace(move, scene.trump),
      );
    return box(classes({ centre: true, taken: scene.trick_is_over }), scene.trick.map(played));
  }
  const { card, fate } = scene.upcard ?? {};
  const faded = fate !== "on offer";
  return box("centre", card && box(classes({ upcard: true, faded }), cardFace(card), fate));
}

function log(scene) {
  const said = ({ seat, move }, winner) =>
    element(
      "span",
      {
        className: `said team-${scene.seats[seat].team} ${classes({ won: seat === winner })}`,
        title: scene.seats[seat].name,
      },
      moveText(move),
    );
  const line = (label, ...content) => [element("dt", {}, label), element("dd", {}, content)];
  return [
    element("h2", {}, "This hand"),
    element(
      "dl",
      {},
      scene.upcard && line("Up card", moveText(scene.upcard.card), ` ${scene.upcard.fate}`),
      line("Bids", scene.bids.map((bid) => said(bid))),
      scene.discard && line("Buried", moveText(scene.discard)),
      scene.past_tricks.map(({ plays, winner }, index) =>
        line(`Trick ${index + 1}`, plays.map((play) => said(play, winner))),
      ),
    ),
  ];
}
