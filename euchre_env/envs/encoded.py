"""Environments that show what an encoder shows, and take its outputs as their actions."""

import copy
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, vector
from gymnasium.utils import RecordConstructorArgs
from pettingzoo.utils import BaseWrapper

from euchre_env.agents.neural.encoder import EncoderSource, default_encoder, make_encoder, measure
from euchre_env.engine import Action, Array, ViewBatch
from euchre_env.engine.batch import checked_actions
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS, PASS
from euchre_env.engine.core.jit import kernel
from euchre_env.envs.aec import EuchreEnv, binary
from euchre_env.envs.one_seat import OneSeatGames
from euchre_env.envs.parallel import EuchreParallelEnv
from euchre_env.envs.single_vector import final_observations
from euchre_env.errors import EuchreError, IllegalActionError

_TRANSLATING = (
    *(gymnasium.ObservationWrapper, gymnasium.ActionWrapper),
    *(vector.VectorObservationWrapper, vector.VectorActionWrapper),
)


def with_encoder(env: Any, encoder: EncoderSource | None = None) -> Any:
    """Wrap any of the four environments, so that a trainer learns as the kit's own networks do.

    Observations become the encoder's `float32` features. Actions and masks become its outputs:
    with `relative`, "the highest trump still in play" is one action, whichever card that is.

    Args:
        env: From `env`, `parallel_env`, `gymnasium.make` or `gymnasium.make_vec`.
        encoder: As for `make_encoder`. By default it is `relative`, or `scored` for a match.

    Raises:
        EuchreError: `env` is not one of those, a wrapper in it changes observations or actions,
            or the encoder cannot be made.
    """
    if isinstance(env, EuchreParallelEnv):
        env = copy.copy(env)
        env.aec = _EncodedTurns(env.aec, encoder)
        env.observation_spaces = env.aec.observation_spaces
        env.action_spaces = env.aec.action_spaces
        return env
    if isinstance(env, EuchreEnv):
        return _EncodedTurns(env, encoder)
    if not hasattr(getattr(env, "unwrapped", None), "_play"):
        raise EuchreError(f"with_encoder takes one of the Euchre environments, not {env!r}.")
    inner = env
    while inner is not env.unwrapped:
        spaces_of = [(each.observation_space, each.action_space) for each in (inner, inner.env)]
        if isinstance(inner, _TRANSLATING) or spaces_of[0] != spaces_of[1]:
            raise EuchreError(
                f"with_encoder replaces the observations and actions, so it would undo the "
                f"{type(inner).__name__} beneath it. Put that wrapper round with_encoder instead."
            )
        inner = inner.env
    kind = _EncodedSeats if isinstance(env, vector.VectorEnv) else _EncodedSeat
    return kind(env, encoder)


class _Translator:
    """It keeps what each output stood for in the rows that it last showed."""

    def __init__(self, encoder: EncoderSource | None, play: EuchreEnv | OneSeatGames) -> None:
        encoder = encoder or default_encoder([play.rules], play.episode.is_match)
        self._encoder, self._forfeits = make_encoder(encoder, play.rules), play.forfeits.allowed
        size, self.outputs = measure(self._encoder)
        self.features = spaces.Box(-np.inf, np.inf, (size,), np.float32)
        self._actions = np.empty((0, self.outputs), np.int8)

    def show(self, views: ViewBatch, masks: Array) -> tuple[Array, Array]:
        """The features, and each mask over the outputs. An idle pass stays one harmless output."""
        features, self._actions = self._encoder.encode(views)
        if self._actions.shape != (len(masks), self.outputs):  # a kernel checks no index
            raise EuchreError(
                f"The encoder must give actions of shape {(len(masks), self.outputs)} here, "
                f"not {self._actions.shape}."
            )
        self._legal, self.masks = masks, np.empty(self._actions.shape, np.bool_)
        _translate_masks(masks.view(np.int8), np.ascontiguousarray(self._actions), self.masks)
        return features, self.masks.astype(np.int8)

    def output_for(self, row: int, move: Any) -> int:
        if (move := Action.parse(move)) not in self._actions[row]:
            raise IllegalActionError(f"{move} is not legal now. Choose from view.legal_actions.")
        return int((self._actions[row] == move).argmax())

    def move(self, row: int, output: Any) -> int:
        """As `moves`, for one row, and much sooner if the output is legal."""
        is_known = type(output) in (int, np.int64) and 0 <= output < self.outputs
        if is_known and len(self._actions) and (move := self._actions.item(row, output)) != NONE:
            return move
        live = np.arange(len(self._actions)) == row
        return int(self.moves(checked_actions(np.ravel(output), 1) * live, live)[row])

    def moves(self, outputs: Any, live: Array) -> Array:
        if not len(self._actions):
            raise EuchreError("Nothing has been dealt yet. Call reset() first.")
        outputs = np.where(live, checked_actions(outputs, len(live)), 0)
        known = (outputs >= 0) & (outputs < self.outputs)
        moves = self._actions[np.arange(len(live)), outputs * known]
        is_taken = known if self._forfeits else known & (moves != NONE)
        if len(refused := outputs[live & ~is_taken]):
            raise IllegalActionError(f"Output {refused[0]} is not legal now. Choose from the mask.")
        return np.where(moves == NONE, self._legal.argmin(1), moves)  # a move that forfeits


@kernel
def _translate_masks(masks: Array, actions: Array, legal: Array) -> None:
    for row in range(len(masks)):
        has_move = False
        for output, action in enumerate(actions[row]):
            legal[row, output] = 0 <= action < NUM_ACTIONS and masks[row, action] != 0
            has_move |= legal[row, output]
        legal[row, 0] |= masks[row, PASS] != 0 and not has_move


class _EncodedTurns(BaseWrapper):
    def __init__(self, env: EuchreEnv, encoder: EncoderSource | None) -> None:
        super().__init__(env)
        self._coder = coder = _Translator(encoder, env.unwrapped)
        self.action_spaces = {name: spaces.Discrete(coder.outputs) for name in env.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(observation=coder.features, action_mask=binary(coder.outputs))
            for name in env.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        super().reset(seed, options)
        self._translate()

    def step(self, action: Any) -> None:
        if self.env.agents and not any(self.env.last(observe=False)[2:4]):
            action = self._coder.move(self.env.game.seat, action)
        super().step(action)
        self._translate()

    def observe(self, agent: str) -> dict[str, Array]:
        seat = self.env.possible_agents.index(agent)
        return {"observation": self._features[seat].copy(), "action_mask": self._masks[seat].copy()}

    def output_for(self, move: Any) -> int:
        """The output that makes a move now, for a seat that an `Agent` plays."""
        return self._coder.output_for(self.env.game.seat, move)

    def _translate(self) -> None:
        env, rows = self.env, self.env.possible_agents.index
        self._features, self._masks = self._coder.show(*env._shown())
        self.infos = {
            name: info | {"action_mask": self._masks[rows(name)].copy()}
            for name, info in env.infos.items()
        }


class _EncodedSeat(gymnasium.Wrapper[Array, Any, Array, Any], RecordConstructorArgs):
    def __init__(self, env: Any, encoder: EncoderSource | None) -> None:
        RecordConstructorArgs.__init__(self, encoder=encoder)
        super().__init__(env)
        self._play = env.unwrapped._play
        self._coder = _Translator(encoder, self._play)
        self.observation_space = self._coder.features
        self.action_space = spaces.Discrete(self._coder.outputs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        return self._shown(*self.env.reset(seed=seed, options=options))

    def step(self, action: Any) -> Any:
        return self._shown(
            *self.env.step(action if self._play.ended[0] else self._coder.move(0, action))
        )

    def action_masks(self) -> Array:
        return self._coder.masks[0].copy()

    def _shown(self, _: Array, *rest: Any) -> tuple[Any, ...]:
        features, masks = self._coder.show(*self._play.shown())
        return features[0], *rest[:-1], rest[-1] | {"action_mask": masks[0]}


class _EncodedSeats(vector.VectorWrapper):
    def __init__(self, env: Any, encoder: EncoderSource | None) -> None:
        super().__init__(env)
        self._play = env.unwrapped._play
        self._coder = _Translator(encoder, self._play)
        self._seats = env.unwrapped
        self.single_observation_space = self._coder.features
        self.single_action_space = spaces.Discrete(self._coder.outputs)
        self.observation_space = vector.utils.batch_space(self._coder.features, env.num_envs)
        self.action_space = vector.utils.batch_space(self.single_action_space, env.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        return self._shown(*self.env.reset(seed=seed, options=options))

    def step(self, actions: Any) -> Any:
        return self._shown(*self.env.step(self._coder.moves(actions, ~self._play.ended)))

    def action_masks(self) -> Array:
        return self._coder.masks.copy()

    def _shown(self, _: Array, *rest: Any) -> tuple[Any, ...]:
        infos = rest[-1].copy()
        if "final_obs" in infos:
            ended, (features, masks) = infos["_final_obs"], self._coder.show(*self._seats.final)
            infos["final_obs"] = final_observations(features, ended)
            infos["final_info"] = infos["final_info"] | {"action_mask": masks}
        features, masks = self._coder.show(*self._play.shown())
        return features, *rest[:-1], infos | {"action_mask": masks}
