// One open game: what the server last said of it, and the controls that move it on.
// The page sets the pace. It asks for each agent's move in turn, so there is time to see it.

import { ask } from "./api.js";
import { drawScene } from "./board.js";
import { choiceButton } from "./cards.js";
import { box, byId, element, fill } from "./dom.js";
import { drawHint } from "./hint.js";
import { showReview } from "./review.js";

const PAUSE_MS = { move: 700, trick: 1700, hand: 3500 };
const DOUBLE_PRESS_MS = 350;
const STALE = 409;

export class OpenGame {
  #state;
  #hint = null;
  #lookBack = null; // { hand, scenes, index } while a finished hand is shown face up
  #busy = false;
  #thinking = false; // a hint has been asked for
  #waiting = []; // requests to make once the one under way is done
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

  // Kept by the browser, so that neither a reload nor a second tab sets the game going.
  get #paused() {
    return localStorage.getItem(this.path) === "paused";
  }

  set #paused(paused) {
    if (paused) localStorage.setItem(this.path, "paused");
    else localStorage.removeItem(this.path);
  }

  // One request at a time. If another tab has moved the game on, this one catches up.
  async #attempt(work, canWait = false) {
    if (this.#busy) {
      if (canWait) this.#waiting.push(work);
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
    const next = this.#waiting.shift();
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
    byId("notes").textContent = "";
    const { step } = this.#state; // it may have to wait for a hint, and must not land on a later turn
    this.#attempt(async () => this.#show(await this.#post("move", { move, step })), true);
  };

  #advance = () => this.#attempt(async () => this.#show(await this.#post("advance")));

  #askHint = () => {
    const { step, person } = this.#state; // it too must not land on a later turn
    this.#thinking = true;
    this.#paused ||= person === null;
    this.#attempt(async () => {
      this.#hint = await this.#post("hint", person !== null && { step }).finally(() => (this.#thinking = false));
    }, true);
    this.draw();
  };

  #lookAt = (hand) =>
    this.#attempt(async () => {
      const { scenes } = await ask(`${this.path}/hands/${hand}`);
      this.#lookBack = { hand, scenes, index: 0 };
    }, true);

  #review = (first, last) => showReview(this.path, first, last, this.#state.hands_finished);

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
    byId("rules").textContent = `${this.#state.scene.rules} · hand ${this.#lookBack?.hand ?? this.#state.scene.hand}`;
    byId("why-no-egn").textContent = this.#state.why_no_egn;
    byId("downloads").hidden = !this.#state.hands_finished;
    byId("saved").textContent = this.#state.saved ? `Each hand is saved in ${this.#state.saved}.` : "";
    for (const link of byId("downloads").querySelectorAll("a")) {
      link.hidden = !this.#state.formats.includes(link.dataset.kind);
      link.href = `api/${this.path}/record.${link.dataset.kind}`;
    }
    if (this.#lookBack) this.#drawLookBack();
    else this.#drawPlay();
    drawHint(this.#lookBack ? null : this.#hint, this.#state.scene);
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
    if (outcome) byId("felt").append(box("banner", outcome));
    const taken = scene.trick_is_over && `Trick to ${scene.seats[scene.winning].name}.`;
    const sentences = scene.result ? [scene.result, outcome] : [taken, `${scene.status}.`];
    byId("status").textContent = sentences.filter(Boolean).join(" ");

    const review = () => this.#review(outcome ? 1 : hands_finished, hands_finished);
    const pause = () => {
      this.#paused = !this.#paused;
      this.draw();
    };
    setButtons(
      "moves",
      legal.filter((choice) => !choice.is_card).map((choice) => choiceButton(choice, this.#play)),
      scene.result && !outcome && primary(control("next-hand", "Next hand", "", this.#advance)),
      outcome && primary(control("review-all", "Review the match", "", review)),
    );
    // These keep their places all through a game, and are greyed when they cannot be used.
    const canHint = person === null ? !scene.result : legal.length > 0;
    setButtons(
      "tools",
      control("ask-hint", this.#thinking ? "Thinking…" : "Hint", "h", canHint && !this.#thinking && this.#askHint),
      control("pause", this.#paused ? "Go on" : "Pause", "p", !outcome && pause),
      control("one-move", "One move", "ArrowRight", this.#paused && this.#agentIsDue && this.#advance),
      control("look-back", "Look back", "b", hands_finished && (() => this.#lookAt(hands_finished))),
      control("ask-review", "Review", "r", hands_finished && review),
    );

    if (this.#agentIsDue && !this.#paused) {
      const wait = PAUSE_MS[scene.result ? "hand" : scene.trick_is_over ? "trick" : "move"];
      // Nothing moves behind a dialog. Closing it draws the game again, which starts the wait.
      const advance = () => document.querySelector("dialog[open]") || this.#advance();
      this.#timer = setTimeout(advance, wait * byId("pace").value);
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
    const goTo = (other) =>
      other >= 1 && other <= this.#state.hands_finished && (() => this.#lookAt(other));
    setButtons(
      "moves",
      control("step-back", "← Back", "ArrowLeft", step(-1)),
      primary(control("step-on", "On →", "ArrowRight", step(1))),
    );
    setButtons(
      "tools",
      control("earlier", "Earlier hand", "b", goTo(hand - 1)),
      control("later", "Later hand", "l", goTo(hand + 1)),
      control("return", "Return", "Escape", () => {
        this.#lookBack = null;
        this.draw();
      }),
      control("ask-review", "Review", "r", () => this.#review(hand, hand)),
    );
  }
}

// With no `onclick`, it is greyed.
const control = (id, label, ariaKeyShortcuts, onclick) =>
  element("button", { id, ariaKeyShortcuts, onclick: onclick || null, disabled: !onclick }, label);
const primary = (button) => Object.assign(button, { className: "primary" });

// A button that looks the same stays in place, or a click that spanned a redraw would be lost.
function setButtons(id, ...buttons) {
  const fresh = [...box("", buttons).children];
  const shown = [...byId(id).children];
  if (fresh.length !== shown.length) return fill(byId(id), fresh);
  fresh.forEach((button, index) => {
    if (button.isEqualNode(shown[index])) shown[index].onclick = button.onclick;
    else shown[index].replaceWith(button);
  });
}
