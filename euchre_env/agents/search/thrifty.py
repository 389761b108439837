"""Ways for a search to ask its network less often."""

import numpy as np

from euchre_env.agents.neural.forward import SparseMLP
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.engine import Array, GameBatch, ViewBatch
from euchre_env.engine.batch import try_moves
from euchre_env.engine.core.jit import kernel
from euchre_env.engine.core.scoring import finish_hand
from euchre_env.engine.core.state import PLAY, RulesRecord
from euchre_env.engine.rules import record_of
from euchre_env.engine.solver.double_dummy import Workspace, solve_play
from euchre_env.engine.view_batch import records_of, settled, views_of

# By then two players have seen nearly every card, and 99 in 100 hands end as the solver says.
SOLVED_TRICKS = 4
_KEPT = 2**14  # positions, which is a few decisions' worth
_SLOT_BITS = 16


def play_then_solve(games: GameBatch, policy: PolicyAgent) -> None:
    """Score each hand, with its last tricks played double-dummy."""
    played = games.rules.tricks - SOLVED_TRICKS
    while len(rows := np.flatnonzero(~games.hand_over & (games.states["tricks_played"] < played))):
        views = views_of(games.rules, games.states, rows, games.seat[rows])
        try_moves(games, rows, policy.act_batch(views))
    _solve(record_of(games.rules), games.states, Workspace.new())


@kernel
def _solve(rules: RulesRecord, states: Array, work: Workspace) -> None:
    for game in range(len(states)):
        if states[game].phase == PLAY:
            solve_play(rules, states[game], work)
            finish_hand(rules, states[game])


class Thrifty(PolicyAgent):
    """It remembers its latest answers, and plays any card once a hand's points are settled."""

    keeps_memory, skips_forced_moves = False, True
    action_probabilities = PolicyAgent.action_probabilities

    def __init__(self, plain: PolicyAgent) -> None:
        super().__init__(plain.rules, None, plain.encoder, plain.forward, plain.sample)
        assert isinstance(plain.forward, SparseMLP)  # a row's scores depend on that row alone
        self.rng, self._work = plain.rng, _Memo(plain.forward)

    def act_batch(self, views: ViewBatch) -> Array:
        return self._moves(views, *self._scores(views, ~settled(views.rules, records_of(views))))

    def logits(self, features: Array, views: ViewBatch, rows: Array | slice = slice(None)) -> Array:
        return self._work(features) if len(features) <= _KEPT else self.forward(features)


class _Memo:
    """Rows go by a 64-bit hash. When it is full, it starts again."""

    def __init__(self, network: SparseMLP) -> None:
        self._network, self._count = network, 0
        self._salts = np.random.default_rng(0).integers(2**64, size=network.inputs, dtype=np.uint64)
        self._slots = np.zeros((2**_SLOT_BITS, 2), np.uint64)  # a hash, and its place in `_scores`
        self._scores = np.empty((_KEPT, network.outputs), np.float32)

    def __call__(self, features: Array) -> Array:
        if self._count + len(features) > _KEPT:
            self._slots[:] = self._count = 0
        (places, unknown), start = np.empty((2, len(features)), np.int64), self._count
        count = _look_up(features.view(np.uint32), self._salts, self._slots, start, places, unknown)
        self._count = _KEPT  # so that an interruption here leaves no slot without its scores
        self._scores[start : start + count] = self._network(features[unknown[:count]])
        self._count = start + count
        return self._scores[places]


@kernel
def _look_up(
    words: Array, salts: Array, slots: Array, start: int, places: Array, unknown: Array
) -> int:
    """Write each row's place. List the unknown ones, whose places run from `start`; count them."""
    count = 0
    for row in range(len(words)):
        key = np.uint64(1)  # not an empty slot's
        for column in range(np.uint64(len(salts))):
            word = words[row, column]  # most of these floats have only high bits
            key += np.uint64(word ^ word >> np.uint32(20)) * salts[column]
        slot = slots[key >> np.uint64(64 - _SLOT_BITS)]
        if slot[0] != key:
            slot[0], slot[1], unknown[count] = key, start + count, row
            count += 1
        places[row] = slot[1]
    return count
