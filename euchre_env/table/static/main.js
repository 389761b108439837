// Starting the page. The address holds the game's key, so a reload keeps the game.

import { ask } from "./api.js";
import { byId } from "./dom.js";
import { OpenGame } from "./game.js";
import { prepareSetup, showSetup } from "./setup.js";

const DOUBLE_ENTER_MS = 800;
let game = null;
let lastEnter = { at: -Infinity };

async function sitDown(key, notes = []) {
  const state = await ask(`games/${encodeURIComponent(key)}`);
  game?.close();
  byId("setup").close();
  byId("game").hidden = false;
  byId("notes").textContent = notes.join(" ");
  document.activeElement?.blur(); // closing the form gave the focus back to its button
  game = new OpenGame(key, state);
}

function followAddress() {
  const key = location.hash.slice(1);
  game?.close();
  byId("review").close();
  byId("game").hidden = true;
  if (key) sitDown(key).catch((refusal) => showSetup(refusal.message));
  else showSetup();
}

// The second press of a double would pass on a hand just dealt, or skip a result, unseen.
function isStray({ key, target, timeStamp }) {
  if (!["Enter", " "].includes(key) || !target.matches("button, input")) return false;
  const isMove = target.matches(".choice");
  if (isMove !== lastEnter.isMove && timeStamp - lastEnter.at < DOUBLE_ENTER_MS) return true;
  lastEnter = { at: timeStamp, isMove };
  return false;
}

function onKey(event) {
  if (isStray(event)) return event.preventDefault();
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const isArrow = event.key.startsWith("Arrow");
  if (isArrow && event.target.matches("select")) return;
  if (event.repeat && !isArrow && event.key !== "Tab") {
    event.preventDefault(); // a key held down must not play move after move
    return;
  }
  const choices = [...document.querySelectorAll(".choice")];
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const named = [...document.querySelectorAll("[aria-keyshortcuts]:enabled")].find(
    (button) => button.ariaKeyShortcuts.toLowerCase() === event.key.toLowerCase(),
  );
  const button = named ?? (/^[1-9]$/.test(event.key) && choices[event.key - 1]);
  if (button) button.click();
  else if (direction && choices.length) {
    choices.at((choices.indexOf(document.activeElement) + direction) % choices.length).focus();
  } else return;
  event.preventDefault();
}

byId("pace").value = localStorage.getItem("pace") ?? "1";
byId("pace").onchange = () => localStorage.setItem("pace", byId("pace").value);
byId("new-game").onclick = () => showSetup();
byId("dismiss").onclick = () => (byId("problem").textContent = byId("notes").textContent = "");
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => game?.draw();
addEventListener("keydown", onKey);
addEventListener("storage", () => game?.draw()); // another tab may have paused it
addEventListener("hashchange", followAddress);

await prepareSetup(({ key, notes }) => {
  history.pushState(null, "", `#${key}`);
  return sitDown(key, notes);
});
followAddress();
