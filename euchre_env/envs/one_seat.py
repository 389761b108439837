"""A learner in seat 0 among fixed agents: what the two Gymnasium environments share."""

from collections.abc import Callable

import numpy as np

from euchre_env.agents.loading import AgentSource
from euchre_env.agents.player import Player
from euchre_env.agents.seating import OUTSIDER, Seating
from euchre_env.engine import Array, GameBatch, Rules, ViewBatch
from euchre_env.engine.batch import illegal_move, try_moves
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS
from euchre_env.engine.core.rng import MAX_SEED
from euchre_env.engine.rules import require_partners
from euchre_env.engine.vector import Episode
from euchre_env.engine.view_batch import views_of
from euchre_env.envs.aec import idle_mask_of
from euchre_env.envs.forfeit import Forfeits, forfeit_loss
from euchre_env.errors import EuchreError

# A learner may never be asked to move: its partner can go alone before it has bid.
MAX_REDEALS = 1000


class OneSeatGames:
    """Episodes that each wait at the learner's turn, or have ended."""

    def __init__(
        self,
        rules: Rules,
        count: int,
        opponent: AgentSource,
        partner: AgentSource | None,
        episode: Episode,
        on_illegal: str,
        idle_mask: str,
    ) -> None:
        if partner is not None:
            require_partners(rules)
        self._by_team = [opponent if partner is None else partner] + [opponent] * (rules.teams - 1)
        self.rules, self.episode, self.forfeits = rules, episode, Forfeits(on_illegal)
        self._idle, self._rows = idle_mask_of(idle_mask), np.arange(count)
        self._seating = Seating([], [])
        self._unpaid = np.zeros(count, np.float32)
        self._dealt = False
        self.games = GameBatch.deal(rules, count, seed=0)
        self.ended = np.ones(count, np.bool_)
        self.forfeited = np.zeros(count, np.bool_)

    def seat_agents(self, rng: np.random.Generator) -> None:
        """A new agent in each other seat, in place of any before."""
        self.close()
        rules, seats = self.rules, range(1, self.rules.seats)
        sources = [self._by_team[seat % rules.teams] for seat in seats]
        players = [
            Player(source, rules, int(rng.integers(MAX_SEED)), parallel_games=len(self.games))
            for source in sources
        ]
        self._seating = Seating(players, [OUTSIDER, *range(len(players))])

    def deal(self, rows: Array, new_states: Callable[[Array], Array]) -> None:
        """Start episodes, and start again any that ends before the learner has had a move."""
        self.abandon(rows[~self.ended[rows]])
        self._dealt = True
        for _ in range(MAX_REDEALS):
            if not len(rows):
                return
            self.games.states[rows] = new_states(rows)
            self.ended[rows], self.forfeited[rows], self._unpaid[rows] = False, False, 0
            self._let_others_play(rows)
            rows = rows[self.ended[rows]]
        raise EuchreError(
            f"Seat 0 had no move to make in {MAX_REDEALS:,} deals, as its partner went alone in "
            "each. Change the deal or the partner."
        )

    def step(self, actions: Array) -> tuple[Array, Array]:
        """Move in each episode that is under way. Return the rewards, and which were truncated."""
        self._require_deal()
        moving = (~self.ended).nonzero()[0]
        if try_moves(self.games, moving, actions[moving]) is not None:
            self._forfeit(actions)
            moving = (~self.ended).nonzero()[0]
            try_moves(self.games, moving, actions[moving])
        self._let_others_play(moving)
        rewards, self._unpaid = self._unpaid, np.zeros(len(actions), np.float32)
        truncated = np.zeros(len(actions), np.bool_)
        if self.episode.is_match:
            truncated[moving] = (self.ended & (self.games.states["winner"] == NONE))[moving]
        return rewards, truncated

    def _forfeit(self, actions: Array) -> None:
        named = np.arange(NUM_ACTIONS) == actions[:, None]
        offenders = np.flatnonzero(~self.ended & ~(self.shown()[1] & named).any(1))
        # A number that is no action at all is the caller's bug, and never a forfeit.
        refused = offenders[~named[offenders].any(1)] if self.forfeits.allowed else offenders
        if len(refused):
            raise illegal_move(self.games, int(refused[0]), int(actions[refused[0]]))
        for row in offenders.tolist():
            self.forfeits.warn()
            self.forfeited[row] = True
            score = self.games.game(row).score
            self._unpaid[row] -= forfeit_loss(self.rules, self.episode, score, 0)
        self.abandon(offenders)

    def shown(self) -> tuple[ViewBatch, Array]:
        """The learner's views, and its `bool` masks, which are idle where an episode has ended."""
        self._require_deal()
        views = views_of(self.rules, self.games.states, self._rows, 0 * self._rows)
        masks = views.action_mask().view(np.bool_)
        masks[self.ended] = self._idle
        return views, masks

    def _require_deal(self) -> None:
        if not self._dealt:
            raise EuchreError("Nothing has been dealt yet. Call reset() first.")

    def close(self) -> None:
        self.abandon(np.flatnonzero(~self.ended))
        self._seating.close()

    def abandon(self, rows: Array) -> None:
        self.ended[rows] = True
        self._seating.end_hands(self.games, rows)

    def _let_others_play(self, rows: Array) -> None:
        """Play each of `rows` up to the learner's next turn, or to the end of its episode."""
        for ended in self._seating.hands(self.games, rows, self.episode.is_match):
            self._unpaid[ended] += self.games.rewards(not self.episode.pays_points)[ended, 0]
            self.ended[ended] = self.games.over[ended] | (not self.episode.is_match)
