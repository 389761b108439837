"""Fit the shifts of the shipped agent `teammate`, beside the partners offered for training.

python train/teammate.py standard.csv --rules standard
python train/teammate.py --specialists    # or measure the room in each leg of partners-v2

Each close bid is played out both ways on the same deal. The gain from the bolder one is regressed
on the network's log-odds for it, and on the signs that the partner has given in earlier hands.
"""

import argparse
from functools import partial

import numpy as np

from euchre_env import GameBatch
from euchre_env.agents import make_agent, play_out
from euchre_env.agents.partners.strangers import STRANGERS
from euchre_env.agents.partners.teammate import (
    SITUATIONS,
    TeammateAgent,
    is_bold,
    signs,
    situations,
    tally,
)
from euchre_env.arena import evaluate
from euchre_env.arena.suites import SUITES
from euchre_env.engine.core.state import GO_ALONE

MATCHES, HANDS, SEED = 300, 12, 3_300_000
CLOSE = 30  # log-odds
RIDGE = 30
CAUTION = 0.75  # a sound partner shows faint signs too, and following them in full costs points
BOLD = is_bold(np.arange(39))


def signs_in_matches(seats: list, seed: int) -> np.ndarray:
    """What seat 0 has seen of its partner, before each hand of some matches."""
    games = GameBatch.deal(seats[0].rules, HANDS * MATCHES, seed)
    play_out(games, seats)
    by_hand = tally(seats[0], games.views(0)).reshape(HANDS, MATCHES, -1, 2)
    return signs(np.concatenate(by_hand.cumsum(0) - by_hand))


def close_bids(seats: list, games: GameBatch) -> list[tuple[np.ndarray, ...]]:
    """For seat 0's close bids: the situation, the log-odds of the bolder move, and its gain."""
    found: list[tuple[np.ndarray, ...]] = []
    while len(games := games[games.states["phase"] <= GO_ALONE]) > 100:
        own = games[games.seat == 0]
        scores = seats[0].action_scores(own.views())
        bold, quiet = np.where(BOLD, scores, -np.inf), np.where(BOLD, -np.inf, scores)
        log_odds = bold.max(1) - quiet.max(1)
        close, points = abs(log_odds) < CLOSE, []
        for moves in bold.argmax(1), quiet.argmax(1):
            (branch := own[close]).step(moves[close])
            play_out(branch, seats)
            points.append(branch.rewards()[:, 0])
        found.append((situations(own[close].views()), log_odds[close], points[0] - points[1]))
        moves = np.empty(len(games), np.int64)
        for seat, agent in enumerate(seats):
            moves[games.seat == seat] = agent.act_batch(games[games.seat == seat].views())
        games.step(moves)
    return found


def samples(partner: str, rules: str, deals: int, seed: int) -> tuple[np.ndarray, ...]:
    network = make_agent("pretrained", rules)
    seats = [network, network, make_agent(partner, rules, seed), network]
    found = close_bids(seats, GameBatch.deal(rules, deals, seed))
    places, log_odds, gains = map(np.concatenate, zip(*found, strict=True))
    shown = np.random.default_rng(seed).choice(signs_in_matches(seats, seed + 1), len(gains))
    return places, np.column_stack([log_odds, shown]), gains


def fit(places: np.ndarray, inputs: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """`[situations, signs]`, in the log-odds that each sign is worth."""
    shifts = np.zeros((SITUATIONS, inputs.shape[1] - 1))
    for place in np.unique(places):
        x, y = inputs[places == place], gains[places == place]
        slopes = np.linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1]), x.T @ y)
        if len(x) >= 200:  # or the situation is too rare to learn
            shifts[place] = slopes[1:] / slopes[0]
    return shifts


def specialist(partner: str, deals: int) -> partial:
    """It knows its partner, and so needs no signs but the constant."""
    places, inputs, gains = samples(partner, "standard", deals, SEED)
    inputs[:, 2:] = 0
    agent = partial(TeammateAgent, memory=False, shifts=fit(places, inputs, gains))
    vars(agent)["__name__"] = "specialist"
    return agent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("out", nargs="?", type=argparse.FileType("x"), help="a new file")
    job.add_argument("--specialists", action="store_true")
    parser.add_argument("--rules", default="standard")
    parser.add_argument("--deals", type=int, default=80_000, help="to learn from, for each partner")
    options = parser.parse_args()

    if options.specialists:
        for leg in SUITES["partners-v2"][1]:
            agent = specialist(partner := str(leg.partner), options.deals)
            seated = agent, leg.opponent, "standard"
            print(evaluate(*seated, partner=partner, matches=leg.matches, seed=leg.seed))
    else:
        partners = enumerate([*STRANGERS[2], *["pretrained"] * 3])
        drawn = [samples(name, options.rules, options.deals, SEED + 2 * n) for n, name in partners]
        shifts = CAUTION * fit(*map(np.concatenate, zip(*drawn, strict=True)))
        np.savetxt(options.out, shifts, "%.2f", ",")
