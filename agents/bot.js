// A Euchre player in JavaScript. docs/programs.md has the protocol.
//   euchre eval "program:command=node agents/bot.js" random
const readline = require("node:readline");

const SAME_COLOUR = { C: "S", S: "C", D: "H", H: "D" };
const SUITS = ["clubs", "diamonds", "hearts", "spades"];

// A card is its rank and suit, such as "JH". Trumps are worth 10 and more.
function power(card, trump) {
  const [rank, suit] = card;
  const letter = trump[0].toUpperCase();
  if (rank === "J" && suit === letter) return 20;
  if (rank === "J" && suit === SAME_COLOUR[letter]) return 19;
  return "789TJQKA".indexOf(rank) + (suit === letter ? 10 : 0);
}

function bid({ hand, legal_actions: legal }) {
  const trumps = (suit) => hand.filter((card) => power(card, suit) >= 10).length;
  const [best] = legal.filter((a) => SUITS.includes(a)).sort((a, b) => trumps(b) - trumps(a));
  return trumps(best) >= 3 || !legal.includes("pass") ? best : "pass";
}

function play({ legal_actions: legal, phase, trick, trump }) {
  const cards = [...legal].sort((a, b) => power(a, trump) - power(b, trump));
  if (phase === "discard") return cards[0];
  if (trick.length === 0) return cards.at(-1);
  const highest = Math.max(...trick.map((move) => power(move.action, trump)));
  return cards.find((card) => power(card, trump) > highest) ?? cards[0];
}

function choose(view) {
  if (view.phase === "order_up" || view.phase === "name_trump") return bid(view);
  if (view.phase === "discard" || view.phase === "play") return play(view);
  return view.legal_actions.includes("partner") ? "partner" : "alone";
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "act") console.log(JSON.stringify({ action: choose(message.view) }));
});
