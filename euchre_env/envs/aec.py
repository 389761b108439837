"""The PettingZoo environment, in which seats take turns."""

import math
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from euchre_env.engine import Action, Array, Game, Rules, View, ViewBatch
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS, PASS
from euchre_env.engine.core.kernels import ILLEGAL, observe_seat, play_and_mask
from euchre_env.engine.core.observation import observation_layout, state_layout
from euchre_env.engine.core.rng import derive_seed, resolve_seed
from euchre_env.engine.core.state import new_states
from euchre_env.engine.game import rewards_of, states_of
from euchre_env.engine.rules import boxed
from euchre_env.engine.vector import Episode
from euchre_env.engine.view_batch import critic_rows, views_of
from euchre_env.envs.forfeit import Forfeits, forfeit_loss
from euchre_env.envs.rendering.renderer import RENDER_MODES, Renderer
from euchre_env.errors import EuchreError, IllegalActionError, one_of, unknown, whole_number

RESET_OPTIONS = ("dealer", "hands", "upcard", "piles", "score")


class EuchreEnv(AECEnv):
    """Euchre as a PettingZoo AEC environment. Its agents are `player_0`, `player_1`...

    Args:
        rules: A preset's name, or any rules.
        episode: `match`, or `hand` for one hand at 0-0.
        render_mode: `ansi`, `human` or `rgb_array`.
        reward: For matches, `win` or `points`.
        on_illegal: `raise`, or `forfeit` to end the episode with the worst reward there could be.
        render_view: Whose cards are drawn: a seat, `turn` or `all`.
        idle_mask: The mask of a seat that has no move: `empty`, or `pass`, which is then ignored.
        max_cycles: Truncate an episode after this many moves for each seat at the table.
        **house_rules: Changes to `rules`, such as `target=15`.

    Raises:
        EuchreError: An argument is unknown or out of range.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "euchre_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: Rules | str = "four_player",
        episode: str = "match",
        render_mode: str | None = None,
        *,
        reward: str | None = None,
        on_illegal: str = "raise",
        render_view: int | str = "turn",
        idle_mask: str = "empty",
        max_cycles: int | None = None,
        **house_rules: Any,
    ) -> None:
        super().__init__()
        self.rules = Rules.parse(rules, **house_rules)
        self.layout = observation_layout(self.rules)
        self.episode = Episode.parse(episode, reward)
        self.forfeits = Forfeits(on_illegal)
        self._idle = idle_mask_of(idle_mask)
        self.max_moves = math.inf
        if max_cycles is not None:
            self.max_moves = whole_number("max_cycles", max_cycles, 1, 2**31) * self.rules.seats
        self._renderer = Renderer(self.rules, render_mode, render_view)
        self.render_mode = self._renderer.mode

        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.seats)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(NUM_ACTIONS) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=binary(self.layout.size), action_mask=binary(NUM_ACTIONS)
            )
            for agent in self._seats
        }
        self.state_space = binary(state_layout(self.rules).size)

        self._scratch = new_states(1)
        self._rules, self._at = boxed(self.rules), self.layout.offsets.base
        self._mask = self._idle.copy()  # of the seat on turn. Callers get copies.
        self._unpaid = dict.fromkeys(self._seats, 0.0)
        self._seed, self._resets = resolve_seed(None), 0
        self._game: Game | None = None
        self._ended = True

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    @property
    def game(self) -> Game:
        """The match under way. It holds every card, so hand agents a `view`."""
        if self._game is None:
            raise EuchreError("Nothing has been dealt yet. Call reset() first.")
        return self._game

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` fixes any part of the first hand, by the keywords of `Game.from_deal`."""
        deal = deal_options(options)
        stream, resets = (self._seed, self._resets + 1) if seed is None else (resolve_seed(seed), 0)
        match_seed = derive_seed(stream, resets) if resets else stream
        self._game = Game.from_deal(self.rules, **deal, seed=match_seed)
        self._seed, self._resets = stream, resets

        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._unpaid.copy(), self._unpaid.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: self._info(self._idle) for agent in self.agents}
        self._ended, self._moves = False, 0
        self._begin_turn(self._play(NONE))

    def step(self, action: Any) -> None:
        if self._ended:
            self._retire(action)
            return
        try:
            seat = self._play(int(Action.parse(action)))
        except IllegalActionError:  # what is no action at all is a bug, and never a forfeit
            self.game.play(action)  # which words the error
        if seat == ILLEGAL and not self.forfeits.allowed:
            self.game.play(action)
        agent = self.agent_selection
        self.infos[agent], self._cumulative_rewards[agent] = self._info(self._idle), 0.0
        self.rewards = self._unpaid.copy()
        if seat < 0:
            by_team = self._forfeit() if seat == ILLEGAL else self._settle()
            self.rewards = {name: by_team[n % len(by_team)] for name, n in self._seats.items()}
            self._accumulate_rewards()
            seat = self._play(NONE)
        self._moves += 1
        if self._moves >= self.max_moves and not self._ended:
            self._end(truncated=True)
        self._begin_turn(seat)

    def _play(self, action: int) -> int:
        return play_and_mask(self._rules, states_of(self.game), action, self._mask)

    def _begin_turn(self, seat: int) -> None:
        if not self._ended:
            self.agent_selection = agent = self.possible_agents[seat]
            self.infos[agent] = self._info(self._mask)
        if self.render_mode == "human":
            self.render()

    def _info(self, mask: Array, forfeit: bool = False) -> dict[str, Any]:
        """AgileRL looks for the mask here, and TorchRL wants the same keys at every step."""
        if self.forfeits.allowed:
            return {"action_mask": mask.copy(), "forfeit": forfeit}
        return {"action_mask": mask.copy()}

    def _settle(self) -> list[float]:
        """Deal again or end the episode, and return each team's reward for the hand just ended."""
        game = self.game
        rewards = rewards_of(game, for_match=not self.episode.pays_points)
        if self.episode.is_match and not game.over:
            game.next_hand()
        else:
            self._end(truncated=self.episode.is_match and game.winner is None)
        return rewards.tolist()

    def _forfeit(self) -> list[float]:
        teams, offenders = self.rules.teams, self.game.seat % self.rules.teams
        loss = forfeit_loss(self.rules, self.episode, self.game.score, offenders)
        self.forfeits.warn()
        self.infos = {agent: self._info(self._idle, forfeit=True) for agent in self.agents}
        self._end(truncated=False)
        return [-loss if team == offenders else loss / (teams - 1) for team in range(teams)]

    def _end(self, truncated: bool) -> None:
        self._ended = True
        self.terminations = dict.fromkeys(self.agents, not truncated)
        self.truncations = dict.fromkeys(self.agents, truncated)

    def _retire(self, action: Any) -> None:
        """PettingZoo has each seat take one last step, so that it collects its reward."""
        if self._game is None:
            raise EuchreError("Nothing has been dealt yet. Call reset() first.")
        if action is not None or not self.agents:
            fix = "Step each seat with None, or call reset()." if self.agents else "Call reset()."
            raise IllegalActionError(f"The episode is over. {fix}")
        self._was_dead_step(None)

    def observe(self, agent: str) -> dict[str, Array]:
        """Off turn the mask is the idle one: the acting seat's would give its cards away."""
        states, seat = states_of(self.game), self._seat_of(agent)
        row, mask = np.empty(self.layout.size, np.int8), np.empty(NUM_ACTIONS, np.int8)
        observe_seat(self._rules, self._at, states, seat, self._scratch, row, mask)
        if self._ended or agent != self.agent_selection:
            mask[:] = self._idle
        return {"observation": row, "action_mask": mask}

    def _shown(self) -> tuple[ViewBatch, Array]:
        """Every seat's view and mask, for an encoder."""
        seats = np.arange(self.rules.seats)
        views = views_of(self.rules, states_of(self.game), 0 * seats, seats)
        masks = views.action_mask()
        masks[self._ended | (seats != self.game.seat)] = self._idle
        return views, masks

    def view(self, agent: str) -> View:
        """What `agent` knows, in the form that `Agent.act` takes."""
        return self.game.view(self._seat_of(agent))

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise EuchreError(unknown("agent", agent, self._seats))
        return self._seats[agent]

    def state(self) -> Array:
        """Every card, with seats counted from `player_0`. It is for a critic, never a policy."""
        return critic_rows(self.rules, states_of(self.game), np.zeros(1, np.int64))[0]

    def render(self) -> str | Array | None:
        return self._renderer.render(self.game)

    def close(self) -> None:
        """There is no window or process to release."""


env = EuchreEnv
"""The AEC environment, by the name that PettingZoo expects."""


def deal_options(options: dict[str, Any] | None) -> dict[str, Any]:
    # PettingZoo's own API test passes the key "options".
    deal = {key: value for key, value in (options or {}).items() if key != "options"}
    if others := deal.keys() - RESET_OPTIONS:
        raise EuchreError(unknown("reset option", others.pop(), RESET_OPTIONS))
    return deal


def binary(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.int8)


def idle_mask_of(kind: str) -> Array:
    mask = np.zeros(NUM_ACTIONS, np.int8)
    mask[PASS] = one_of("idle_mask", kind, ("empty", "pass")) == "pass"
    return mask
