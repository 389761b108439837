"""A network that is told which habits its partner seems to have. train/teammate.py trains it.

When a hand ends, the partner's cards are known, and so is what the shipped network would have done
with them, with each habit and with none. The log-likelihood ratios add up over the match.
"""

import numpy as np

from euchre_env.agents.memory import State
from euchre_env.agents.neural.encoder import ScoredEncoder
from euchre_env.agents.neural.forward import SparseMLP
from euchre_env.agents.neural.policy import RecurrentAgent
from euchre_env.agents.neural.shipped import VERSIONS
from euchre_env.agents.neural.weights import mlp_layers, read_policy
from euchre_env.agents.partners.habits import HABITS, penalties, plain_network, slip_rate
from euchre_env.engine.batch import GameBatch, try_moves
from euchre_env.engine.core.rewind import rewound
from euchre_env.engine.core.sampler import sample_states
from euchre_env.engine.core.state import DISCARD, Array, concatenated
from euchre_env.engine.rules import Rules, record_of
from euchre_env.engine.view_batch import ViewBatch, joined, records_of, views_of
from euchre_env.errors import EuchreError, true_or_false

WEIGHTS = VERSIONS[3] / "teammate.safetensors"
SUSPECTS = [(habit, 2.0) for habit in HABITS] + [("timid", 0.5), ("bold", 0.5)]
TEMPERATURE, EPSILON = 2, 0.03  # a partner is never quite what its model says
_STANDARD = Rules.preset("standard")
_MOST_CHOICES = 5  # in any turn but a discard


class HabitEncoder(ScoredEncoder):
    """`scored`, and then the evidence for each suspected habit, which is 0 until a hand ends."""

    def encode(self, views: ViewBatch) -> tuple[Array, Array]:
        return self._encode(views, spare=len(SUSPECTS))

    def endings(self, views: ViewBatch) -> Array:
        rows, (seen, moves) = self.encode(views)[0], _partners_choices(views)
        if len(seen):
            likelihoods = _log_likelihoods(seen, moves)
            np.add.at(rows[:, -len(SUSPECTS) :], seen.game, (likelihoods[1:] - likelihoods[0]).T)
        return rows


def _partners_choices(views: ViewBatch) -> tuple[ViewBatch, Array]:
    """The partner's own views, and its moves, in the hands where it showed its cards.

    Only a discard is still unknown, and any card that fits stands in for it.
    """
    rules, record, partners = views.rules, record_of(views.rules), (views.seat + 2) % 4
    ends = concatenated([sample_states(record, end, 1, 0) for end in records_of(views)[:, None]])
    showed = ends["played_by"][np.arange(len(ends)), partners] != 0
    replay, seen, moves = GameBatch(rules, rewound(record, ends)), [], []
    for turn in range(ends["move_count"].max()):
        rows = np.flatnonzero(turn < ends["move_count"])
        own = rows[(showed & (replay.seat == partners) & (replay.states["phase"] != DISCARD))[rows]]
        seen.append(views_of(rules, replay.states, own, partners[own]))
        moves.append(ends["moves"][own, turn])
        try_moves(replay, rows, ends["moves"][rows, turn])
    return joined(seen), np.concatenate(moves)


def _log_likelihoods(views: ViewBatch, moves: Array) -> Array:
    """`[1 + suspects, views]`: of each move, with no habit and then with each suspect."""
    records, scores = records_of(views), plain_network(_STANDARD).action_scores(views)
    actions = np.argsort(-scores)[:, :_MOST_CHOICES].T
    scores, is_made = np.take_along_axis(scores.T, actions, 0), actions == moves
    at_random, probs = 1 / np.isfinite(scores).sum(0), []
    for habit, strength in [("careless", 0.0), *SUSPECTS]:
        logits = (scores - strength * penalties(habit, records, actions.T).T) / TEMPERATURE
        odds = np.exp(logits - logits.max(0))
        slips = EPSILON + slip_rate(records, strength * (habit == "careless"))
        probs.append((1 - slips) * (odds * is_made).sum(0) / odds.sum(0) + slips * at_random)
    return np.log(probs)


def added(evidence: Array, features: Array) -> Array:
    return (evidence + features[:, -len(SUSPECTS) :]).clip(-8, 8)  # so that a mind can be changed


def believe(evidence: Array) -> Array:
    """Each suspect's probability, from prior log-odds of -2."""
    return 1 / (1 + np.exp(2 - evidence))


class _Network(SparseMLP):
    """The trained network hedges, which costs beside a sound partner, so belief weights it."""

    def initial_state(self, count: int) -> State:
        return [np.zeros((count, len(SUSPECTS)), np.float32)]

    def step(self, features: Array, state: State) -> tuple[Array, State]:
        evidence = added(state[0], features)
        position, beliefs = features[:, : -len(SUSPECTS)], believe(evidence)
        plain = plain_network(_STANDARD).forward(position)
        weight = beliefs.max(1, keepdims=True) ** 0.5
        return (1 - weight) * plain + weight * self(np.hstack([position, beliefs])), [evidence]


class _Forgetful(HabitEncoder):
    def endings(self, views: ViewBatch) -> Array:
        return self.encode(views)[0]


def load_teammate(rules: Rules, seed: int | None, memory: bool = True) -> RecurrentAgent:
    """Without `memory`, it plays every hand as it would beside a partner it had just met."""
    if rules != _STANDARD:
        raise EuchreError(f"teammate plays standard, not {rules}. Use pretrained.")
    encoder = HabitEncoder if true_or_false("memory", memory) else _Forgetful
    network = _Network(mlp_layers(WEIGHTS, *read_policy(WEIGHTS)))
    return RecurrentAgent(rules, seed, encoder(rules), network, sample=False)
