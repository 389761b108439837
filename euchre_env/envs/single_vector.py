"""Many copies of the Gymnasium environment, stepped together on arrays."""

from typing import Any

import numpy as np
from gymnasium import spaces, vector

from euchre_env.agents.base import actions_for, sees_all_cards
from euchre_env.agents.loading import AgentSource
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.chance import MAX_SEED
from euchre_env.engine.episodes import Episode
from euchre_env.engine.observation import observation_layout
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import Array
from euchre_env.engine.vector import checked_actions, checked_batch_size
from euchre_env.engine.view import ViewBatch, views_of
from euchre_env.envs.aec import binary
from euchre_env.envs.forfeit import forfeit_loss, forfeits
from euchre_env.envs.seating import MAX_REDEALS, never_asked, seat_agents
from euchre_env.errors import EuchreError, IllegalActionError


class EuchreSeatVectorEnv(vector.VectorEnv[Array, Array, Array]):
    """As is usual in Gymnasium, the step after an episode ends ignores its action and deals."""

    metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | str = "four_player",
        opponent: AgentSource = "heuristic",
        partner: AgentSource | None = None,
        episode: str = "match",
        reward: str | None = None,
        on_illegal: str = "forfeit",
        render_mode: None = None,
        **house_rules: Any,
    ) -> None:
        if render_mode is not None:
            raise EuchreError("The vector form does not render. Use gymnasium.make instead.")
        self.rules = Rules.parse(rules, **house_rules)
        self.num_envs = checked_batch_size(self.rules, num_envs)
        self.single_observation_space = binary(observation_layout(self.rules).size)
        self.single_action_space = spaces.Discrete(NUM_ACTIONS)
        self.observation_space = vector.utils.batch_space(self.single_observation_space, num_envs)
        self.action_space = vector.utils.batch_space(self.single_action_space, num_envs)
        self._episode, self._forfeits = Episode.parse(episode, reward), forfeits(on_illegal)
        self._sources = opponent, partner
        self._agents = seat_agents(self.rules, *self._sources, self.np_random)
        self._games = GameBatch(self.rules, 0, num_envs)
        self._ended = np.ones(num_envs, np.bool_)
        self._unpaid = np.zeros(num_envs, np.float32)
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if options:
            raise EuchreError("The vector form takes no reset options. Use gymnasium.make instead.")
        super().reset(seed=seed)
        if seed is not None:
            self._agents = seat_agents(self.rules, *self._sources, self.np_random)
        self._deal(np.arange(self.num_envs))
        self._started = True
        return self.views().observation(), self._infos()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        actions, masks = checked_actions(actions, self.num_envs), self.action_masks()
        due, playing = np.flatnonzero(self._ended), ~self._ended
        legal = (masks & (np.arange(NUM_ACTIONS) == actions[:, None])).any(1)
        offenders = np.flatnonzero(playing & ~legal)
        for game in offenders.tolist():
            self._forfeit(game, int(actions[game]))
        moving = np.flatnonzero(legal)
        self._games.play(moving, actions[moving])
        self._let_others_play(moving)

        rewards, self._unpaid = self._unpaid, np.zeros_like(self._unpaid)
        self._deal(due)
        unwon = self._games.states["winner"] == NONE
        truncated = self._ended & legal & unwon & self._episode.is_match
        return (
            self.views().observation(),
            rewards,
            self._ended & ~truncated,
            truncated,
            self._infos(),
        )

    def views(self) -> ViewBatch:
        """What the learner knows in each game, in the form that `Agent.act_batch` takes."""
        if not self._started:
            raise EuchreError("Nothing has been dealt yet. Call reset() first.")
        games = np.arange(self.num_envs)
        return views_of(self.rules, self._games.states, games, np.zeros_like(games))

    def action_masks(self) -> Array:
        """`bool [games, 39]`, all false where the episode has just ended."""
        return self.views().action_mask().astype(np.bool_) & ~self._ended[:, None]

    def _infos(self) -> dict[str, Array]:
        present = np.ones(self.num_envs, np.bool_)
        return {"action_mask": self.action_masks().astype(np.int8), "_action_mask": present}

    def _forfeit(self, game: int, action: int) -> None:
        if not self._forfeits:
            self._games.game(game).play(action)  # a copy of the game words the error
        self._unpaid[game] -= forfeit_loss(
            self.rules, self._episode, self._games.game(game).score, 0
        )
        self._ended[game] = True

    def _deal(self, games: Array) -> None:
        """Start episodes, and start again any that ends before the learner has had a move."""
        for _ in range(MAX_REDEALS):
            if not len(games):
                return
            seed = int(self.np_random.integers(MAX_SEED))
            self._games.states[games] = GameBatch(self.rules, seed, len(games)).states
            self._ended[games], self._unpaid[games] = False, 0
            self._let_others_play(games)
            games = games[self._ended[games]]
        raise never_asked()

    def _let_others_play(self, games: Array) -> None:
        """Play each of `games` up to the learner's next turn, or to the end of its episode."""
        batch, seats = self._games, self._games.states["seat"]
        while len(games := games[(seats[games] != 0) & ~self._ended[games]]):
            for seat, agent in self._agents.items():
                if len(waiting := games[seats[games] == seat]):
                    views = batch.views(waiting, sees_all_cards(agent))
                    row = batch.play(waiting, np.asarray(actions_for(agent, views)))
                    if row is not None:
                        name = type(agent).__name__
                        raise IllegalActionError(f"{name} played illegally from {views[row]}.")
            if len(finished := games[seats[games] == NONE]):
                self._unpaid[finished] += batch.rewards(not self._episode.pays_points)[finished, 0]
                self._ended[finished] = batch.matches_over(finished) | (not self._episode.is_match)
                batch.next_hands(finished[~self._ended[finished]])
