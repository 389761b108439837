// Cards and suits, drawn with text and CSS.

import { classes, element, span } from "./dom.js";

// The selector after each symbol keeps phones from drawing it as an emoji.
const SUITS = {
  C: { name: "clubs", symbol: "♣\ufe0e", colour: "black" },
  D: { name: "diamonds", symbol: "♦\ufe0e", colour: "red" },
  H: { name: "hearts", symbol: "♥\ufe0e", colour: "red" },
  S: { name: "spades", symbol: "♠\ufe0e", colour: "black" },
};
const RANK_NAMES = { A: "ace", K: "king", Q: "queen", J: "jack", T: "10" };

const suitNamed = (name) => Object.values(SUITS).find((suit) => suit.name === name);
const shownRank = (card) => card[0].replace("T", "10");

function isTrump(card, trumpName) {
  const trump = suitNamed(trumpName);
  const suit = SUITS[card[1]];
  return suit === trump || (card[0] === "J" && suit.colour === trump?.colour);
}

// A null card is drawn face down.
export function cardFace(card, trump, tag = "div") {
  if (!card) return element("div", { className: "card back" });
  const suit = SUITS[card[1]];
  const face = element(
    tag,
    {
      className: classes({ card: true, [suit.colour]: true, trump: isTrump(card, trump) }),
      ariaLabel: `${RANK_NAMES[card[0]] ?? card[0]} of ${suit.name}`,
    },
    span("index", shownRank(card), span("", suit.symbol)),
    span("pip", suit.symbol),
  );
  if (tag === "div") face.role = "img";
  return face;
}

// Any move in a line of text: a card, a suit, or a word such as "pass".
export function moveText(move, label = move) {
  const called = suitNamed(move);
  if (called) return [span(`ink ${called.colour}`, called.symbol), ` ${label}`];
  const suit = move.length === 2 && SUITS[move[1]];
  return suit ? span(`ink ${suit.colour}`, shownRank(move), suit.symbol) : label;
}

export function choiceButton({ move, label }, onChoose) {
  const button = element("button", { className: "choice" }, moveText(move, label));
  button.dataset.move = move;
  button.onclick = (event) => onChoose(move, event);
  return button;
}
