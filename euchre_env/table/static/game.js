// One open game: what the server last said of it, and the controls that move it on.
// The page sets the pace. It asks for each agent's move in turn, so there is time to see it.

import { ask } from "./api.js";
import { drawScene } from "./board.js";
import { moveText } from "./cards.js";
import { box, byId, element, fill } from "./dom.js";
import { drawHint } from "./hint.js";

const PAUSE_MS = { move: 700, trick: 1700, hand: 3500 };
const DOUBLE_PRESS_MS = 350;
const STALE = 409;

export class OpenGame {
  #state;
  #hint = null;
  #lookBack = null; // { hand, scenes, index } while a finished hand is shown face up
  #paused = false;
  #busy = false;
  #waiting = null; // a request to make once the one under way is done
  #lastPlayed = -Infinity;
  #closed = false;
  #drawnStep;
  #timer;

  constructor(key, state) {
    this.path = `games/${key}`;
    this.#state = state;
    this.draw();
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  // One request at a time. If another tab has moved the game on, this one catches up.
  async #attempt(work, canWait = false) {
    if (this.#busy) {
      this.#waiting = canWait ? work : this.#waiting;
      return;
    }
    this.#busy = true;
    clearTimeout(this.#timer);
    byId("play").ariaBusy = true;
    let problem = "";
    try {
      await work().catch(async (refusal) => {
        if (refusal.status !== STALE) throw refusal;
        this.#show(await ask(this.path));
      });
    } catch (refusal) {
      problem = refusal.message;
      this.#paused = this.#agentIsDue;
    }
    this.#busy = false;
    this.draw(problem);
    const next = this.#waiting;
    this.#waiting = null;
    if (next) this.#attempt(next);
  }

  #show(state) {
    this.#state = state;
    this.#hint = null;
  }

  #post(route, fields) {
    return ask(`${this.path}/${route}`, { step: this.#state.step, ...fields });
  }

  // The second click or press of a double would land on whatever had replaced its target.
  #play = (move, event) => {
    const tooSoon = event.timeStamp - this.#lastPlayed < DOUBLE_PRESS_MS * byId("pace").value;
    if (event.detail > 1 || tooSoon) return;
    this.#lastPlayed = event.timeStamp;
    this.#attempt(async () => this.#show(await this.#post("move", { move })));
  };

  #advance = () => this.#attempt(async () => this.#show(await this.#post("advance")));

  #askHint = () =>
    this.#attempt(async () => {
      this.#paused = this.#state.person === null;
      this.#hint = await this.#post("hint");
    }, true);

  #lookAt = (hand) =>
    this.#attempt(async () => {
      const { scenes } = await ask(`${this.path}/hands/${hand}`);
      this.#lookBack = { hand, scenes, index: 0 };
    }, true);

  get #agentIsDue() {
    const { scene, person, outcome } = this.#state;
    return !outcome && (person === null || ![null, person].includes(scene.turn));
  }

  draw(problem = "") {
    if (this.#closed) return;
    clearTimeout(this.#timer);
    const move = document.activeElement?.dataset.move;
    const sameStep = this.#drawnStep === this.#state.step;
    this.#drawnStep = this.#state.step;
    byId("problem").textContent = problem;
    byId("downloads").hidden = !this.#state.hands_finished;
    drawHint(!this.#lookBack && this.#hint, this.#state.scene);
    if (this.#lookBack) this.#drawLookBack();
    else this.#drawPlay();
    byId("play").ariaBusy = this.#busy;

    // Redrawing drops the focus, which a keyboard needs. A choice keeps it until a move is made.
    if (document.activeElement === document.body) {
      const kept = sameStep && document.querySelector(`[data-move="${move}"]`);
      const target = kept || document.querySelector(".choice, #controls .primary");
      target?.focus({ preventScroll: true });
    }
  }

  #drawPlay() {
    const { scene, legal, person, outcome, hands_finished } = this.#state;
    const cards = legal.filter((choice) => choice.is_card).map((choice) => choice.move);
    drawScene(scene, cards, this.#play);
    const taken = scene.trick_is_over && `Trick to ${scene.seats[scene.winning].name}.`;
    const sentences = scene.result ? [scene.result, outcome] : [taken, `${scene.status}.`];
    byId("status").textContent = sentences.filter(Boolean).join(" ");

    const bid = ({ move, label }) => {
      const choice = element("button", { className: "choice" }, moveText(move, label));
      choice.dataset.move = move;
      choice.onclick = (event) => this.#play(move, event);
      return choice;
    };
    const watching = person === null && !outcome;
    setControls(
      legal.filter((choice) => !choice.is_card).map(bid),
      scene.result && !outcome && control("next-hand", "Next hand", "", this.#advance, true),
      (legal.length > 0 || (watching && !scene.result)) && control("ask-hint", "Hint", "h", this.#askHint),
      (watching || (this.#paused && this.#agentIsDue)) &&
        control("pause", this.#paused ? "Go on" : "Pause", "p", () => {
          this.#paused = !this.#paused;
          this.draw();
        }),
      watching && this.#paused && control("one-move", "One move", "ArrowRight", this.#advance),
      hands_finished > 0 && control("look-back", "Look back", "b", () => this.#lookAt(hands_finished)),
    );

    if (this.#agentIsDue && !this.#paused) {
      const pause = PAUSE_MS[scene.result ? "hand" : scene.trick_is_over ? "trick" : "move"];
      this.#timer = setTimeout(this.#advance, pause * byId("pace").value);
    }
  }

  #drawLookBack() {
    const { hand, scenes, index } = this.#lookBack;
    const scene = scenes[index];
    drawScene(scene, []);
    byId("status").textContent =
      `Hand ${hand} face up, move ${index} of ${scenes.length - 1}. ` +
      (scene.result ?? `${scene.status}.`);
    const step = (by) => () => {
      this.#lookBack.index = Math.min(Math.max(index + by, 0), scenes.length - 1);
      this.draw();
    };
    setControls(
      hand > 1 && control("earlier", "Earlier hand", "b", () => this.#lookAt(hand - 1)),
      control("step-back", "← Back", "ArrowLeft", step(-1)),
      control("step-on", "On →", "ArrowRight", step(1), true),
      control("return", "Return to the game", "Escape", () => {
        this.#lookBack = null;
        this.draw();
      }),
    );
  }
}

function control(id, label, ariaKeyShortcuts, onclick, primary = false) {
  const className = primary ? "primary" : "";
  return element("button", { id, className, ariaKeyShortcuts, onclick }, label);
}

// Buttons that look the same stay in place, or a click that spanned a redraw would be lost.
function setControls(...buttons) {
  const fresh = box("", buttons);
  const shown = byId("controls");
  if (fresh.innerHTML !== shown.innerHTML) return fill(shown, [...fresh.children]);
  [...fresh.children].forEach((button, index) => (shown.children[index].onclick = button.onclick));
}
