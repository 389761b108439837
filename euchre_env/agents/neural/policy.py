"""An agent that plays a network's outputs. The built-in MLP runs without torch."""

import warnings
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from euchre_env.agents.base import Agent, Assessment, agents_within, records_on_turn, require_turn
from euchre_env.agents.memory import EpisodeMemory
from euchre_env.agents.neural.encoder import ENCODERS, Encoder, make_encoder, measure
from euchre_env.agents.neural.forward import Forward, SparseMLP
from euchre_env.agents.neural.softmax import masked_softmax
from euchre_env.agents.neural.weights import NETWORKS, mlp_layers, read_policy
from euchre_env.engine import Action, Array, Rules, View, ViewBatch
from euchre_env.engine.core.cards import NONE, NUM_ACTIONS, PASS
from euchre_env.engine.rules import same_deal
from euchre_env.engine.view_batch import records_of
from euchre_env.errors import EuchreError, true_or_false
from euchre_env.support.files import once_while_frozen


class PolicyAgent(Agent):
    """Plays the legal move with the highest score, or with `sample` draws from their softmax."""

    keeps_memory, skips_forced_moves = False, True

    def __init__(
        self, rules: Rules, seed: int | None, encoder: Encoder, forward: Forward, sample: bool
    ) -> None:
        super().__init__(rules, seed)
        self.encoder = encoder
        self.forward = forward
        self.sample = true_or_false("sample", sample)

    def act_batch(self, views: ViewBatch) -> Array:
        return self._moves(views, *self._scores(views))

    def _moves(self, views: ViewBatch, actions: Array, scores: Array) -> Array:
        if self.sample:  # by Gumbel noise
            scores = scores - np.log(-np.log(views.random(scores.shape[1], self.rng)))
        return actions[np.arange(len(actions)), scores.argmax(1)].astype(np.int64)

    def action_probabilities(self, views: ViewBatch) -> Array:
        return self.softmax(views) if self.sample else super().action_probabilities(views)

    def analyse(self, view: View) -> dict[Action, Assessment]:
        require_turn(view)
        (probs,) = self.softmax(ViewBatch.of([view]))
        return {move: Assessment(float(probs[move]), None) for move in view.legal_actions}

    def softmax(self, views: ViewBatch) -> Array:
        """`[views, 39]`: the network's probability for each action."""
        actions, scores = self._scores(views)
        return _by_action(actions, masked_softmax(scores, actions != NONE).probs, 0)

    def action_scores(self, views: ViewBatch) -> Array:
        """`[views, 39]`: the network's score for each action, or -inf if it is illegal."""
        return _by_action(*self._scores(views), -np.inf)

    def _scores(self, views: ViewBatch, matters: Array | bool = True) -> tuple[Array, Array]:
        """By output. Where a move is forced, or none `matters`, every legal one scores 0."""
        if not same_deal(views.rules, self.rules):
            raise EuchreError(
                f"This network was made for {self.rules}, and cannot read a view of "
                f"{views.rules}. Use make_agent(name, rules) with those rules."
            )
        over = records_on_turn(views)["seat"] == NONE
        features, actions = self.encoder.encode(views)
        actions[over, 0] = PASS
        legal, scores = actions != NONE, np.zeros(actions.shape, np.float32)
        rows = np.flatnonzero((legal.sum(1, np.int16) > 1) & matters)
        if len(rows):
            asked = features if len(rows) == len(views) else features[rows]
            scores[rows] = self.logits(asked, views, rows)
        return actions, np.where(legal, scores, -np.inf)

    def logits(self, features: Array, views: ViewBatch, rows: Array | slice = slice(None)) -> Array:
        """For `views[rows]`, which `features` encode."""
        return self.forward(features)


def _by_action(actions: Array, by_output: Array, missing: float) -> Array:
    values = np.full((len(actions), NUM_ACTIONS + 1), missing, float)  # the last takes NONE's
    np.put_along_axis(values, actions, by_output, 1)
    return values[:, :-1]


class RecurrentAgent(PolicyAgent):
    """Its `forward` has `initial_state` and `step`. It steps at each choice and each hand's end."""

    keeps_memory = forgets = True
    forward: Any

    @cached_property
    def _episodes(self) -> EpisodeMemory:
        return EpisodeMemory()

    def logits(self, features: Array, views: ViewBatch, rows: Array | slice = slice(None)) -> Array:
        initial = self.forward.initial_state(len(features))
        return self._episodes.step(views[rows], initial, partial(self.forward.step, features))

    def end_hand_batch(self, views: ViewBatch) -> None:
        over = records_of(views)["seat"] == NONE
        self._episodes.forget(views[~over])  # their episodes were abandoned
        if over.any():
            self.logits(self.encoder.endings(views[over]), views, over)


def policy_agent(
    rules: Rules, seed: int | None, encoder: Encoder, forward: Any, sample: bool
) -> PolicyAgent:
    kind = RecurrentAgent if getattr(forward, "is_recurrent", False) else PolicyAgent
    return kind(rules, seed, encoder, forward, sample)


def is_recurrent_agent(agent: Any) -> bool:
    return any(isinstance(held, PolicyAgent) and held.keeps_memory for held in agents_within(agent))


def load_policy(
    path: Path,
    rules: Rules,
    seed: int | None,
    sample: bool | None = None,
    network: str | None = None,
    encoder: str | None = None,
) -> PolicyAgent:
    """The network in a weights file. The caller names the source of a custom one, or encoder."""
    card, tensors = read_policy(path, rules)
    sample = card.sample if sample is None else sample
    if card.progress < 1:
        share = f", {card.progress:.0%} of its budget" if card.progress else ""
        warnings.warn(
            f"{path} is from a run that has not finished: it has had {card.hands:,} hands{share}. "
            "To finish it, train with --resume.",
            stacklevel=1,
        )
    if encoder is None and card.encoder not in ENCODERS:
        raise _needs_source(path, "encoder", card.encoder)
    if network is None and card.network not in NETWORKS:
        raise _needs_source(path, "network", card.network)
    coder = make_encoder(encoder or card.encoder, rules)
    if measure(coder) != (card.inputs, card.outputs):
        raise EuchreError(
            f"{path} has {card.inputs} inputs and {card.outputs} outputs, but the encoder "
            f"{encoder or card.encoder} gives {measure(coder)}. Use the one it was trained with."
        )
    if (network := network or card.network) == "mlp":
        return PolicyAgent(rules, seed, coder, _sparse_mlp(path), sample)

    from euchre_env.agents.neural.networks import TorchForward, load_weights, make_network

    module = make_network(network, card.inputs, card.outputs, card.hidden)
    load_weights(module, tensors, path)
    return policy_agent(rules, seed, coder, TorchForward(module.eval()), sample)


@once_while_frozen
def _sparse_mlp(path: Path) -> SparseMLP:
    return SparseMLP(mlp_layers(path, *read_policy(path)))


def _needs_source(path: Path, part: str, name: str) -> EuchreError:
    return EuchreError(
        f"{path} uses the custom {part} {name}. Say where its code is: "
        f"{path}:{part}=your_file.py:{name}"
    )
