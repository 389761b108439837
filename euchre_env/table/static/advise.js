// The table with cards still unknown. The server asks each question, and the address holds the answers.

import { ask } from "./api.js";
import { drawScene } from "./board.js";
import { choiceButton } from "./cards.js";
import { box, byId, element, fill } from "./dom.js";
import { markAdvised, movesTable } from "./hint.js";
import { field, RulesForm, rulesText } from "./rules-form.js";

const NO_CARDS = { hand: "", upcard: "", piles: "", moves: "" };
const OPTIONS = ["rules", "seat", "score", "adviser", ...Object.keys(NO_CARDS)];
const options = await ask("options");
const served = rulesText(options);
const USUAL = { rules: served === "four_player" ? "standard" : served, seat: "", score: "", adviser: "search" };
let shown = { preset: "standard", house_rules: {} }; // the server's last reply
let advising = Promise.resolve();

const query = (fields) => `?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== null))}`;
const isBid = (move) => /^[a-z]{4,}$/i.test(move);

function told() {
  const given = [...new URLSearchParams(location.search)].filter(([name]) => OPTIONS.includes(name));
  return { ...USUAL, ...NO_CARDS, ...Object.fromEntries(given) };
}

// The addresses before this one are kept with it, so that Undo outlasts a reload.
async function go(changes, past = [...(history.state ?? []), told()]) {
  const next = { ...told(), ...changes };
  byId("play").ariaBusy = true;
  try {
    shown = await ask(`position${query(next)}`);
    next.moves ??= shown.told?.moves ?? "";
    history.replaceState(past.slice(-200), "", query(next));
    draw();
  } finally {
    byId("play").ariaBusy = false;
  }
}

// A tap while the next question is on its way would answer the one before.
const tap = (...change) =>
  byId("play").ariaBusy === "true" || go(...change).catch(({ message }) => (byId("problem").textContent = message));

function draw() {
  const { scene, choices, is_own_turn, deck, left_out = [] } = shown;
  const choose = (move) => tap(choices.find((choice) => choice.move === move).then);
  const cards = choices.filter((choice) => choice.is_card).map((choice) => choice.move);
  const key = (card) => Object.assign(choiceButton({ move: card }, choose), { disabled: !cards.includes(card) });
  const suit = (letter) => box("", [...deck].map((rank) => key(rank + letter)));
  for (const id of ["standing", "felt", "log"]) byId(id).hidden = !scene;
  if (scene) drawScene(scene, is_own_turn ? cards : [], choose);
  byId("game-form").textContent = `${shown.game}. Change the game or the score…`;
  byId("status").textContent = shown.question;
  byId("problem").textContent = left_out.length ? `This does not fit, so it is left out: ${left_out.join(" ")}.` : "";
  byId("undo").disabled = !history.state.length && !shown.undone;
  fill(byId("moves"), choices.filter((choice) => !choice.is_card).map((choice) => choiceButton(choice, choose)));
  fill(byId("deck"), cards.length > 0 && !is_own_turn && [..."CDHS"].map(suit));
  byId("answer").textContent = is_own_turn ? "Thinking…" : "";
  byId("hint").hidden = true;
  const asked = shown;
  if (is_own_turn) advising = advising.then(() => asked === shown && advise(asked));
}

async function advise(asked) {
  const reply = await ask(`advice${query({ ...told(), ...asked.told })}`).catch((refusal) => refusal);
  if (asked !== shown) return;
  byId("answer").textContent = reply.advice ?? reply.message;
  if (reply instanceof Error) return;
  markAdvised(reply.best);
  fill(byId("hint"), movesTable(reply), reply.notes.map((note) => element("p", { className: "quiet" }, note)));
  byId("hint").hidden = false;
}

function drawFields({ places, teams }) {
  const seat = element("select", { id: "seat" }, new Option("ask me", ""), places.map((place) => new Option(place)));
  seat.value = places.includes(form.wanted.seat) ? form.wanted.seat : "";
  const whose = teams === 2 ? ["Your", "Their"] : ["Your", "Left-hand player's", "Right-hand player's"];
  const score = (team, index) => {
    const id = `score-${index}`;
    return field(`${team} score`, element("input", { id, type: "number", min: 0, value: form.wanted[id] ?? 0 }));
  };
  fill(byId("lineup"), field("Your seat", seat), whose.map(score), field("Adviser", form.agentMenu("adviser")));
}

const form = new RulesForm(options, drawFields, async () => {
  const score = [...byId("lineup").querySelectorAll("input")].map((input) => input.value || 0).join("-");
  const changes = { rules: rulesText(form), seat: byId("seat").value, score, adviser: byId("adviser").value };
  // At another seat, or another size of table, the cards played would pass to other players.
  const seats = (game) => options.presets[game.preset].seats;
  if (changes.seat !== told().seat || seats(form) !== seats(shown)) {
    changes.moves = told().moves.split(/[\s,]+/).filter(isBid).join(" ");
  }
  await go(changes);
  byId("setup").close();
});

function showForm(problem = "") {
  const { seat, score, adviser } = told();
  form.wanted = { seat, adviser };
  score.match(/\d+/g)?.forEach((points, team) => (form.wanted[`score-${team}`] = points));
  form.show(shown);
  byId("setup-problem").textContent = problem;
  byId("setup").showModal();
}

byId("game-form").onclick = () => showForm();
byId("new-hand").onclick = () => tap({ ...NO_CARDS, seat: "" });
byId("undo").onclick = () => {
  const past = [...history.state];
  tap(past.length ? past.pop() : shown.undone, past);
};
// As in `euchre advise`, a link with no moves means that everyone has passed so far.
const link = new URLSearchParams(location.search);
await go(link.has("hand") ? { moves: link.get("moves") } : {}, history.state ?? []).catch(({ message }) => showForm(message));
