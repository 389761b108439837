"""An algorithm as the trainer holds it: built from a config, checked, saved and restored."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from euchre_env.agents.base import Agent, draw_key
from euchre_env.agents.neural.encoder import make_encoder, measure, opening_views
from euchre_env.agents.neural.networks import TorchForward, load_weights
from euchre_env.agents.neural.policy import PolicyAgent
from euchre_env.agents.neural.pretrained import policy_file
from euchre_env.agents.neural.weights import PolicyCard, read_policy, write_policy
from euchre_env.agents.split import SplitAgent
from euchre_env.engine.rules import Rules
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.rollout import Decisions, Rollout
from euchre_env.learn.run.attributes import restore_attributes, save_attributes
from euchre_env.learn.run.config import Config
from euchre_env.plugins import describe
from euchre_env.system import require_memory


class Diverged(EuchreError):
    def __init__(self, what: str) -> None:
        super().__init__(f"Training diverged: {what} turned NaN or infinite. Lower learning_rate.")


class Learner:
    def __init__(self, config: Config, device: torch.device, processes: int) -> None:
        self.config, self.device = config, device
        rules, trainer = config.rules, config.trainer
        self.encoder = make_encoder(trainer.encoder, rules)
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
        network = trainer.network, trainer.hidden, trainer.precision
        self.setup = Setup(rules, *sizes, device, *network)
        torch.manual_seed(trainer.seed)
        with self._blaming("__init__"):
            self.algorithm = config.algorithm(self.setup, config.settings)
        if not isinstance(getattr(self.algorithm, "policy", None), nn.Module):
            raise self._fault(
                "must call super().__init__(setup, settings), which makes its policy."
            )

    def start_from(self, name: str) -> None:
        path = policy_file(name, self.config.rules)
        load_weights(self.algorithm.policy, read_policy(path, self.config.rules)[1], path)

    def act(self, decisions: Decisions) -> Tensor:
        with self._blaming("act"):
            logits = self.algorithm.act(decisions)
        if not isinstance(logits, Tensor) or logits.shape != decisions.mask.shape:
            found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            expected = tuple(decisions.mask.shape)
            raise self._fault(f"must return a tensor of shape {expected} from act, not {found}.")
        return logits

    def update(self, rollout: Rollout, progress: float) -> dict[str, float]:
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
        held = vars(self.algorithm).values()
        modules = nn.ModuleList(value for value in held if isinstance(value, nn.Module))
        loose = [
            value
            for value in held
            if isinstance(value, Tensor) and value.requires_grad and value.is_leaf
        ]
        tensors = *modules.parameters(), *modules.buffers(), *loose
        return [tensor.data for tensor in tensors if tensor.is_floating_point()]

    def state(self) -> dict[str, Any]:
        return save_attributes(self.algorithm)

    def restore(self, state: Mapping[str, Any]) -> None:
        with self._blaming("loading the checkpoint"):
            restore_attributes(self.algorithm, state, self.device)

    def agent(self, seed: int = 0) -> PolicyAgent:
        forward = TorchForward(self.algorithm.policy)
        return PolicyAgent(self.config.rules, seed, self.encoder, forward, sample=False)

    def trained_policy(self, rules: Rules, seed: int) -> Agent:
        """The policy as it stands, with the config's other agent for any part that it skips."""
        trainer, agent = self.config.trainer, self.agent(seed)
        if trainer.learn == "all":
            return agent
        bid, play = (agent, trainer.rest) if trainer.learn == "bidding" else (trainer.rest, agent)
        return SplitAgent(rules, draw_key(agent), bid, play)

    def save_policy(self, path: Path, hands: int) -> None:
        trainer, setup = self.config.trainer, self.setup
        card = PolicyCard(
            rules=str(self.config.rules),
            encoder=trainer.encoder.rpartition(":")[2],
            network=trainer.network.rpartition(":")[2],
            inputs=setup.inputs,
            hidden=list(setup.hidden),
            outputs=setup.outputs,
            algorithm=trainer.algorithm.rpartition(":")[2],
            hands=hands,
        )
        weights = self.algorithm.policy.state_dict()
        write_policy(path, card, {k: v.cpu().contiguous().numpy() for k, v in weights.items()})

    @contextmanager
    def _blaming(self, step: str) -> Iterator[None]:
        try:
            yield
        except EuchreError:
            raise
        except Exception as error:
            raise self._fault(f"failed in {step}: {describe(error)}") from error

    def _fault(self, problem: str) -> EuchreError:
        return EuchreError(f"The algorithm {self.config.trainer.algorithm} {problem}")
