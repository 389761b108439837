"""An algorithm as the trainer holds it: built from a config, checked, saved and restored."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from euchre_env.agents.base import Agent, draw_key
from euchre_env.agents.loading import fresh_agent
from euchre_env.agents.neural.encoder import (
    ENCODERS,
    Encoder,
    make_encoder,
    measure,
    opening_views,
    reads_score,
)
from euchre_env.agents.neural.networks import TorchForward, evaluating, load_weights
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.neural.pretrained import policy_file
from euchre_env.agents.neural.saving import write_network
from euchre_env.agents.neural.weights import read_policy
from euchre_env.agents.split import SplitAgent
from euchre_env.engine.batch import GameBatch
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.drawing import Diverged
from euchre_env.learn.rollout import Decisions, Rollout
from euchre_env.learn.run.attributes import missing_attributes, restore_attributes, save_attributes
from euchre_env.learn.run.config import Config
from euchre_env.plugins import describe
from euchre_env.system import require_memory


class Learner:
    def __init__(self, config: Config, device: torch.device, processes: int) -> None:
        self.config, self.device = config, device
        rules, trainer = config.rules, config.trainer
        self.encoder = make_encoder(config.source(trainer.encoder), rules)
        if trainer.goal == "match" and rules.target > 1 and not reads_score(self.encoder):
            warnings.warn(
                f"The goal is the match, but the encoder {trainer.encoder} does not show the "
                "score, so the network trains blind to it. Set encoder to scored.",
                stacklevel=1,
            )
        inputs, outputs = measure(self.encoder)
        self.uses_hidden_cards = config.algorithm.uses_hidden_cards
        views = opening_views(rules, all_cards=True)
        critic_inputs = (
            self.encoder.critic_features(views).shape[1] if self.uses_hidden_cards else 0
        )
        # About three copies of every decision's floats are alive at once.
        hand_bytes = (
            rules.seats * rules.tricks * 12 * (inputs + critic_inputs + sum(trainer.hidden))
        )
        require_memory(
            processes * trainer.batch_hands * hand_bytes,
            f"A batch of {trainer.batch_hands:,} hands in each of {processes} processes",
            "Lower batch_hands.",
        )
        sizes = inputs, critic_inputs, outputs, trainer.batch_hands
        network = config.source(trainer.network), trainer.hidden, trainer.precision
        self._play: Callable[[GameBatch], Rollout | None] | None = None
        self.setup = Setup(
            rules, *sizes, device, *network, self.encoder, self._play_for_algorithm, trainer.goal
        )
        torch.manual_seed(trainer.seed)
        with self._blaming("__init__"):
            self.algorithm = config.algorithm(self.setup, config.settings)
        if not isinstance(getattr(self.algorithm, "policy", None), nn.Module):
            raise self._fault(
                "must call super().__init__(setup, settings), which makes its policy."
            )

    def start_from(self, name: str) -> None:
        path = policy_file(name, self.config.rules, self.setup.inputs)
        card, tensors = read_policy(path, self.config.rules)
        if _extends(self.encoder, card.encoder) and "0.weight" in tensors:
            # The inputs that are new to it start with no weight, so it plays as it did.
            columns = (0, 0), (0, self.setup.inputs - card.inputs)
            tensors = tensors | {"0.weight": np.pad(tensors["0.weight"], columns)}
        load_weights(self.algorithm.policy, tensors, path)

    def collect(self, games: GameBatch, play: Callable[[GameBatch], Rollout | None]) -> Any:
        """`play` is what the algorithm's inherited `collect` does."""
        self._play = play
        with self._blaming("collect"), evaluating(self._modules()):
            return self.algorithm.collect(games)

    def _play_for_algorithm(self, games: GameBatch) -> Rollout | None:
        if self._play is None:
            raise self._fault("cannot collect games before the run has begun.")
        return self._play(games)

    def act(self, decisions: Decisions) -> Tensor:
        with self._blaming("act"):
            logits = self.algorithm.act(decisions)
        if not isinstance(logits, Tensor) or logits.shape != decisions.mask.shape:
            found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            expected = tuple(decisions.mask.shape)
            raise self._fault(f"must return a tensor of shape {expected} from act, not {found}.")
        return logits

    def update(self, rollout: Any, progress: float) -> dict[str, float]:
        with self._blaming("update"):
            logs = self.algorithm.update(rollout, progress)
        try:
            pairs = ({} if logs is None else logs).items()
            metrics = {str(name): float(torch.as_tensor(value).detach()) for name, value in pairs}
        except (AttributeError, TypeError, ValueError, RuntimeError):
            raise self._fault("must return None or a dict of single numbers from update.") from None
        for name, value in metrics.items():
            if not math.isfinite(value):
                raise Diverged(name)
        if not torch.stack([tensor.sum() for tensor in self.shared_tensors()]).isfinite().all():
            raise Diverged("the weights")
        return metrics

    def shared_tensors(self) -> list[Tensor]:
        """What is averaged across processes."""
        held, modules = vars(self.algorithm).values(), self._modules()
        loose = [
            value
            for value in held
            if isinstance(value, Tensor) and value.requires_grad and value.is_leaf
        ]
        tensors = *modules.parameters(), *modules.buffers(), *loose
        return [tensor.data for tensor in tensors if tensor.is_floating_point()]

    def _modules(self) -> nn.Module:
        held = vars(self.algorithm).values()
        return nn.ModuleList(value for value in held if isinstance(value, nn.Module))

    def state(self) -> dict[str, Any]:
        with self._blaming("saving a checkpoint"):
            return save_attributes(self.algorithm)

    def restore(self, state: Mapping[str, Any], rehearse: Callable[[], object]) -> None:
        """An attribute that only an update creates is brought about by an update, and then set."""
        if missing_attributes(self.algorithm, state):
            rehearse()
        for _ in range(2):  # the second is for one that is created only once the run is under way
            with self._blaming("loading the checkpoint"):
                restore_attributes(self.algorithm, state, self.device)
            if not (missing := missing_attributes(self.algorithm, state)):
                return
            rehearse()
        raise self._fault(f"has no self.{missing[0]} to resume. Create it in __init__.")

    def agent(self, seed: int = 0, sample: bool = False) -> PolicyAgent:
        forward = TorchForward(self.algorithm.policy)
        return PolicyAgent(self.config.rules, seed, self.encoder, forward, sample)

    def trained_policy(self, rules: Rules, seed: int) -> Agent:
        """The policy as it stands, with the config's other agent for any part that it skips."""
        trainer = self.config.trainer
        agent = self.agent(seed, sample=trainer.eval_policy == "sampled")
        if trainer.learn == "all":
            return agent
        rest = fresh_agent(self.config.source(trainer.rest), rules, draw_key(agent))
        bid, play = (agent, rest) if trainer.learn == "bidding" else (rest, agent)
        return SplitAgent(rules, seed, bid, play)

    def save_policy(self, path: Path, hands: int) -> None:
        policy, setup = self.algorithm.policy, self.setup
        name = self.config.trainer.algorithm.rpartition(":")[2]
        write_network(path, policy, self.encoder, setup.rules, setup.hidden, name, hands)

    @contextmanager
    def _blaming(self, step: str) -> Iterator[None]:
        try:
            yield
        except EuchreError:
            raise
        except (Exception, SystemExit) as error:
            raise self._fault(f"failed in {step}: {describe(error)}") from error

    def _fault(self, problem: str) -> EuchreError:
        return EuchreError(f"The algorithm {self.config.trainer.algorithm} {problem}")


def _extends(encoder: Encoder, name: str) -> bool:
    """Whether a built-in encoder's features begin with those of the one that is named."""
    kind = type(encoder)
    return kind in ENCODERS.values() and ENCODERS.get(name) in kind.__mro__[1:-2]
