// The form for a game and its house rules, which the table and the advice page share.

import { ask, Refusal } from "./api.js";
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
const HOUSE_RULES = {
  target: "The score that wins the match.",
  bidding: "Upcard: two rounds, the first on a card turned up. Open: one round, on any suit.",
  stick_the_dealer: "If everyone else passes, the dealer must call.",
  go_alone: "Whoever calls trump may play without partners.",
  scoring: "Hand: points for most of the tricks. Tricks: a point for each.",
  euchre_points: "For the defenders, when the makers fall short.",
  march_points: "For the makers, when they take every trick.",
  lone_march_points: "For taking every trick alone.",
  loner_lead: "Who leads when the maker is alone.",
  canadian_loner: "A dealer's partner who orders up must go alone.",
  discard_upcard: "The dealer may bury the up card itself.",
  defend_alone: "When a defender may play without partners.",
  lone_defence_points: "For a euchre by a lone defender.",
  loner_euchred_points: "For euchring a maker who went alone.",
  super_euchre_points: "For a euchre in which the makers take no trick.",
  deck: "With 28 cards the eights are in, and with 32 the sevens too.",
};
const DECKS = ["AKQJT9", "AKQJT98", "AKQJT987"];
const FITS_A_MENU = 24; // characters

const isTyped = (name) => /target|_points/.test(name);
const spaced = (text) => text.replaceAll("_", " ");
export const field = (label, ...contents) => element("label", {}, label, contents);

// Brackets keep a value as it was typed, so that a comma starts no other rule.
export function rulesText({ preset, house_rules }) {
  const written = ([name, value]) => (isTyped(name) && /\D/.test(value) ? `${name}=(${value})` : `${name}=${value}`);
  return [preset, Object.entries(house_rules).map(written).join()].filter(Boolean).join(":");
}

export class RulesForm {
  wanted = {}; // by id, the player's choices in the page's own fields
  #options;
  #drawFields;
  #able;
  #touched;
  #refusal;

  // `drawFields` draws the page's own fields for a preset, and `submit` may throw a refusal.
  constructor(options, drawFields, submit) {
    [this.#options, this.#drawFields, this.#able] = [options, drawFields, options.agents.map(({ name }) => name)];
    fill(byId("preset"), Object.entries(options.presets).map(([name, { title }]) => new Option(title, name)));
    // House rules follow to another game, where any that do not fit are marked.
    byId("preset").onchange = ({ target }) => this.show({ preset: target.value, house_rules: this.#departures() });
    byId("house-rules").oninput = ({ target }) => {
      this.house_rules[(this.#touched = target.name)] = target.value.trim();
      if (!target.value.trim()) delete this.house_rules[target.name];
      this.#check();
    };
    byId("setup").oninput = ({ target }) => {
      this.wanted[target.id] = target.value;
      byId("setup-problem").textContent = "";
    };
    byId("cancel").onclick = () => byId("setup").close();
    byId("setup").onsubmit = async (event) => {
      event.preventDefault();
      byId("deal").disabled = true;
      try {
        const rules = rulesText(this);
        await this.#check();
        if (rules !== rulesText(this)) return; // edited since, so not what was asked for
        if (this.#refusal) throw this.#refusal;
        await submit();
      } catch (refusal) {
        const place = showRefusal(refusal);
        place.closest("details")?.setAttribute("open", "");
        place.closest("label")?.control.focus();
        place.scrollIntoView({ block: "center" });
      } finally {
        byId("deal").disabled = false;
      }
    };
  }

  show({ preset, house_rules }) {
    Object.assign(this, { preset, house_rules: { ...house_rules } });
    this.#touched = this.#refusal = null;
    byId("preset").value = preset;
    byId("about").textContent = ABOUT[preset];
    if (Object.keys(this.#departures()).length) byId("house-rules").closest("details").open = true;
    const ruleField = ([name, usual]) =>
      field(
        spaced(name),
        ruleInput(name, usual, this.#options.choices[name], house_rules[name]),
        element("small", {}, HOUSE_RULES[name]),
        element("small", { id: `${name}-problem`, role: "alert" }),
      );
    fill(byId("house-rules"), Object.entries(this.#preset.defaults).map(ruleField));
    this.#drawFields(this.#preset);
    this.#check();
  }

  // It offers only agents that play these rules. An adviser must also be fair.
  agentMenu(id, ...first) {
    const fits = ({ name, sees_all_cards }) => this.#able.includes(name) && !(sees_all_cards && id === "adviser");
    const option = ({ name, sees_all_cards }) => new Option(sees_all_cards ? `${name} (sees all cards)` : name, name);
    const menu = element("select", { id }, first, this.#options.agents.filter(fits).map(option));
    const note = element("small");
    const wanted = (this.wanted[id] ??= menu.value);
    menu.onchange = () => (note.textContent = menu.value.length > FITS_A_MENU ? menu.value : "");
    if ([...menu.options].some(({ value }) => value === wanted)) {
      menu.value = wanted;
      menu.onchange();
    } else note.textContent = `${wanted} cannot play this game.`;
    return [menu, note];
  }

  get #preset() {
    return this.#options.presets[this.preset];
  }

  #departures() {
    const departs = ([name, value]) => `${value}` !== `${this.#preset.defaults[name]}`;
    return Object.fromEntries(Object.entries(this.house_rules).filter(departs));
  }

  // The rules judge each change, and say what the fields that were left alone now stand for.
  async #check() {
    const rules = rulesText(this);
    const reply = await this.#payable(rules).catch((refusal) => refusal);
    if (rules !== rulesText(this)) return;
    if (reply instanceof Error) {
      // A clash is shown at the field whose change brought it about.
      if (!this.#refusal && this.#touched && reply.field && reply.field !== this.#touched) {
        reply.reason = `That does not go with your choice for “${spaced(reply.field)}”. Change one of the two.`;
        reply.field = this.#touched;
      }
      if (reply.message !== this.#refusal?.message) this.#refusal = reply;
      return showRefusal(this.#refusal);
    }
    this.#refusal = null;
    for (const input of byId("house-rules").querySelectorAll("[name]")) {
      if (input.options) input.value = reply[input.name];
      else input.placeholder = input.name in reply.never_paid ? "never paid" : reply[input.name];
      byId(`${input.name}-problem`).textContent = "";
    }
    if (`${reply.agents}` === `${this.#able}`) return;
    this.#able = reply.agents;
    this.#drawFields(this.#preset);
  }

  async #payable(rules) {
    const reply = await ask(`rules?${new URLSearchParams({ rules })}`);
    const field = Object.keys(reply.never_paid).find((name) => name in this.#departures());
    if (!field) return reply;
    throw new Refusal(`That would never be paid, as ${spaced(reply.never_paid[field])}.`, 400, { field });
  }
}

// An empty box leaves the rule to follow from the others.
function ruleInput(name, usual, choices = [true, false], chosen) {
  if (typeof usual === "number") {
    return element("input", { name, inputMode: "numeric", placeholder: usual, value: chosen ?? "" });
  }
  if (name === "deck") choices = [...new Set([...DECKS, usual, chosen ?? usual])];
  const shown = (value) =>
    name === "deck" ? `${4 * value.length} cards` : ({ true: "yes", false: "no" }[value] ?? spaced(value));
  const menu = element("select", { name }, choices.map((value) => new Option(shown(value), value)));
  menu.value = chosen ?? usual;
  return menu;
}

function showRefusal({ field, reason, message }) {
  for (const alert of byId("setup").querySelectorAll("[role=alert]")) alert.textContent = "";
  const place = byId(`${field ?? "setup"}-problem`);
  place.textContent = reason ?? message;
  return place;
}
