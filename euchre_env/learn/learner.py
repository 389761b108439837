"""An algorithm as the trainer holds it: built from a config, checked, saved and restored."""

import copy
import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from euchre_env.agents.base import Agent
from euchre_env.agents.equity import match_equity
from euchre_env.agents.neural.encoder import (
    COMPILED,
    ENCODERS,
    make_encoder,
    measure,
    opening_views,
    require_one_size,
)
from euchre_env.agents.neural.encoding import encoding_of
from euchre_env.agents.neural.growing import start_from
from euchre_env.agents.neural.networks import TorchForward, is_recurrent
from euchre_env.agents.neural.policy import policy_agent
from euchre_env.agents.neural.pretrained import policy_file, with_the_rest
from euchre_env.agents.neural.saving import write_network
from euchre_env.agents.neural.shipped import LATEST
from euchre_env.agents.neural.softmax import Diverged
from euchre_env.agents.neural.weights import NETWORKS, read_policy, require_deal
from euchre_env.agents.player import Player
from euchre_env.engine import Rules
from euchre_env.errors import EuchreError
from euchre_env.learn.algorithm import Setup
from euchre_env.learn.collect import Collector
from euchre_env.learn.opponents import OWN, Opponents
from euchre_env.learn.run.attributes import missing_attributes, restore_attributes, save_attributes
from euchre_env.learn.run.config import Config, can_start
from euchre_env.learn.run.devices import choose_device, fastest_precision, require_room
from euchre_env.learn.run.placement import hand_bytes, needs_seating
from euchre_env.learn.tensor.games import CPU
from euchre_env.learn.tensor.self_play import SelfPlay
from euchre_env.support.plugins import blaming


class Learner:
    def __init__(self, config: Config, rank: int = 0, is_new: bool = True) -> None:
        self.config, self.device = config, choose_device(config.trainer.device, rank)
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)  # or every rank would also take memory on the first
        rules, trainer = config.rules, config.trainer
        self.encoder = make_encoder(config.source(trainer.encoder), rules)
        inputs, outputs = measure(self.encoder)
        critic_inputs = self._critic_inputs() if config.algorithm.uses_hidden_cards else 0
        start = None
        if trainer.start_from is not None and is_new:
            fits = partial(can_start, encoder=trainer.encoder, hidden=trainer.hidden, inputs=inputs)
            card, _ = read_policy(start := policy_file(trainer.start_from, rules, fits))
            require_deal(start, card, rules)
            if trainer.network in NETWORKS and trainer.encoder in ENCODERS and not fits(card):
                raise EuchreError(
                    f"The weights in {start} do not fit this network. They have hidden: "
                    f"{card.hidden} and encoder: {card.encoder}. Leave out those two keys."
                )
        opponents = Opponents(trainer, self.encoder, config.source)
        self.collector = Collector(trainer, opponents, self.encoder, self.device, critic_inputs)
        sizes = inputs, critic_inputs, outputs, trainer.batch_hands, self.device
        precision: str = trainer.precision
        if precision == "auto":
            precision = fastest_precision(self.device, trainer.hidden)
        network = config.source(trainer.network), trainer.hidden, precision, self.encoder
        self.setup = Setup(rules, *sizes, *network, self.collector, trainer.goal, start)
        torch.manual_seed(trainer.seed)
        with self.blaming("__init__"):
            self.algorithm = config.algorithm(self.setup, config.settings)
        if not isinstance(getattr(self.algorithm, "policy", None), nn.Module):
            raise self._fault("must call super().__init__(setup, settings), to make its policy.")
        if is_recurrent(self.algorithm.policy) and not self.algorithm.trains_recurrent:
            raise self._fault(
                f"cannot carry the state of {trainer.network}, which is recurrent. Use ppo, or in "
                "your own, learn through rollout.logits and set trains_recurrent = True."
            )
        if start:
            self._require_start(start)
        self._require_agents()
        require_one_size(trainer.encoder, self.encoder, config.rule_sets)
        if trainer.goal == "match":
            for each in config.rule_sets[1:]:
                match_equity(each)  # which refuses too long a match

        reason = needs_seating(trainer, config.algorithm, self.algorithm.policy, self.device)
        self.obstacle = reason and (config.obstacle or reason)
        self.place = CPU if reason else self.device  # where the hands are played
        as_tensors = () if reason else set(config.rule_sets)
        self.self_play = {own: SelfPlay(self.algorithm, own, trainer.encoder) for own in as_tensors}

    def _critic_inputs(self) -> int:
        rules, trainer = self.config.rules, self.config.trainer
        if trainer.encoder in COMPILED and not trainer.double_dummy:
            return encoding_of(rules, COMPILED[trainer.encoder].parts).hidden_cards
        return self.encoder.critic_features(opening_views(rules, all_cards=True)).shape[1]

    def batch_bytes(self) -> int:
        setup = self.setup
        floats = setup.inputs + setup.critic_inputs
        if not hasattr(self.config.settings, "minibatch"):  # it may learn from all rows at once
            floats += sum(setup.hidden)
        return setup.batch_hands * hand_bytes(setup.rules, floats)

    def require_room(self, processes: int) -> None:
        """For so many processes on this machine."""
        sharing = processes if self.place == CPU else 1
        batch = f"A batch of {self.setup.batch_hands:,} hands"
        batch += f" in each of {sharing} processes" * (sharing > 1)
        require_room(self.place, sharing * self.batch_bytes(), batch, "Lower batch_hands.")

    def chosen(self) -> dict[str, Any]:
        """The config, with the precision that `auto` gave on this machine."""
        return self.config.flat() | {"precision": self.setup.precision}

    def _require_start(self, path: Path) -> None:
        """For an algorithm that makes a policy of its own, and for any copies that it took."""
        built = [weight.clone() for weight in self.algorithm.policy.parameters()]
        for network in self.modules().children():
            own = list(network.parameters())
            if len(own) == len(built) and all(map(torch.equal, built, own)):
                start_from(network, path, self.encoder)

    def _require_agents(self) -> None:
        """Load every agent that the run names, so that a bad one is reported before it starts."""
        trainer = self.config.trainer
        named = trainer.opponents | trainer.partners | trainer.eval_partners
        met = [name for name in named if name.lower() not in OWN]
        for name in [*met, *[trainer.rest] * (trainer.learn != "all"), *trainer.baselines]:
            for rules in self.config.rule_sets:
                Player(self.config.source(name), rules, 0).close()

    def checked(self, logs: Any) -> dict[str, float]:
        """What an update returned, as numbers, if they and the weights are all finite."""
        total = torch.stack([tensor.sum() for tensor in self.shared_tensors()]).sum()
        try:
            named = {str(name): value for name, value in ({} if logs is None else logs).items()}
            on_device = {k: v for k, v in named.items() if getattr(v, "device", 0) == total.device}
            parts = [value.detach().reshape(()) for value in (total, *on_device.values())]
            weights, *numbers = torch.stack(parts).tolist()  # one wait for a GPU
            named |= dict(zip(on_device, numbers, strict=True))
            metrics = {name: float(torch.as_tensor(value)) for name, value in named.items()}
        except (AttributeError, TypeError, ValueError, RuntimeError):
            raise self._fault("must return None or a dict of single numbers from update.") from None
        for name, value in [*metrics.items(), ("the weights", weights)]:
            if not math.isfinite(value):
                raise Diverged(name)
        return metrics

    def shared_tensors(self) -> list[Tensor]:
        """What is averaged across processes."""
        held, modules = vars(self.algorithm).values(), self.modules()
        loose = [
            value
            for value in held
            if isinstance(value, Tensor) and value.requires_grad and value.is_leaf
        ]
        tensors = *modules.parameters(), *modules.buffers(), *loose
        return [tensor.data for tensor in tensors if tensor.is_floating_point()]

    def modules(self) -> nn.Module:
        held = vars(self.algorithm).values()
        return nn.ModuleList(value for value in held if isinstance(value, nn.Module))

    def state(self) -> dict[str, Any]:
        with self.blaming("saving a checkpoint"):
            return save_attributes(self.algorithm)

    def restore(self, state: Mapping[str, Any], rehearse: Callable[[], object]) -> None:
        """An attribute that only an update creates is brought about by an update, and then set."""
        if missing_attributes(self.algorithm, state):
            rehearse()
        for _ in range(2):  # the second is for one that is created only once the run is under way
            with self.blaming("loading the checkpoint"):
                restore_attributes(self.algorithm, state, self.device)
            if not (missing := missing_attributes(self.algorithm, state)):
                return
            rehearse()
        raise self._fault(f"has no self.{missing[0]} to resume. Create it in __init__.")

    def trained_policy(self, rules: Rules, seed: int, frozen: bool = False) -> Agent:
        """The policy as it stands, with the config's other agent for any part that it skips."""
        trainer = self.config.trainer
        policy = copy.deepcopy(self.algorithm.policy) if frozen else self.algorithm.policy
        sample = trainer.eval_policy == "sampled"
        agent = policy_agent(rules, seed, self.encoder, TorchForward(policy), sample)
        return with_the_rest(agent, trainer.learn, self.config.source(trainer.rest), seed)

    def save_policy(self, path: Path, hands: int, progress: float) -> None:
        trainer = self.config.trainer
        about: dict[str, Any] = {"algorithm": trainer.algorithm.rpartition(":")[2], "hands": hands}
        about |= {"progress": progress, "sample": trainer.eval_policy == "sampled"}
        if trainer.learn != "all":  # with the version that `pretrained` means today
            rest = f"pretrained:version={LATEST}" if trainer.rest == "pretrained" else trainer.rest
            about |= {"learn": trainer.learn, "rest": rest}
        network = self.algorithm.policy, self.encoder, self.config.rule_sets, self.setup.hidden
        write_network(path, *network, **about)

    def blaming(self, step: str) -> AbstractContextManager[None]:
        return blaming(f"The algorithm {self.config.trainer.algorithm} failed in {step}")

    def _fault(self, problem: str) -> EuchreError:
        return EuchreError(f"The algorithm {self.config.trainer.algorithm} {problem}")
