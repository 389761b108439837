"""An agent that plays a network's outputs. The built-in network runs on NumPy, without torch."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from euchre_env.agents.base import Agent, Assessment, require_turn
from euchre_env.agents.encoder import ENCODERS, Encoder, make_encoder, measure
from euchre_env.agents.weights import PolicyCard, read_policy
from euchre_env.engine.action import ACTIONS, Action
from euchre_env.engine.cards import NONE
from euchre_env.engine.rules import Rules
from euchre_env.engine.state import Array
from euchre_env.engine.view import View, ViewBatch
from euchre_env.errors import EuchreError, true_or_false

Forward = Callable[[Array], Array]  # features to a score for each output


class PolicyAgent(Agent):
    """Plays the legal move with the highest score, or with `sample` draws from their softmax."""

    def __init__(
        self, rules: Rules, seed: int | None, encoder: Encoder, forward: Forward, sample: bool
    ) -> None:
        super().__init__(rules, seed)
        self.encoder = encoder
        self.forward = forward
        self.sample = true_or_false("sample", sample)

    def act_batch(self, views: ViewBatch) -> Array:
        actions, scores = self._scores(views)
        if self.sample:
            scores = scores + self.rng.gumbel(size=scores.shape)
        return actions[np.arange(len(views)), scores.argmax(1)].astype(np.int64)

    def analyse(self, view: View) -> dict[Action, Assessment]:
        require_turn(view)
        (actions,), (chances,) = self.chances(ViewBatch.of([view]))
        pairs = sorted(zip(actions.tolist(), chances.tolist(), strict=True))
        return {ACTIONS[action]: Assessment(p, None) for action, p in pairs if action != NONE}

    def chances(self, views: ViewBatch) -> tuple[Array, Array]:
        """`[views, outputs]` twice: each output's action or -1, and its probability."""
        actions, scores = self._scores(views)
        weights = np.exp(scores - scores.max(1, keepdims=True), dtype=np.float64)
        return actions, weights / weights.sum(1, keepdims=True)

    def _scores(self, views: ViewBatch) -> tuple[Array, Array]:
        features, actions = self.encoder.encode(views)
        legal, scores = actions != NONE, np.zeros(actions.shape, np.float32)
        rows = np.flatnonzero(legal.sum(1) > 1)  # a forced move needs no network
        if len(rows):
            scores[rows] = self.forward(features if len(rows) == len(views) else features[rows])
        return actions, np.where(legal, scores, -np.inf)


def load_policy(
    path: Path,
    rules: Rules,
    seed: int | None,
    sample: bool = False,
    network: str | None = None,
    encoder: str | None = None,
) -> PolicyAgent:
    """The agent in a weights file. The caller names the source of a custom network or encoder."""
    card, tensors = read_policy(path, rules)
    if encoder is None and card.encoder not in ENCODERS:
        raise _needs_source(path, "encoder", card.encoder)
    if network is None and card.network != "mlp":
        raise _needs_source(path, "network", card.network)
    coder = make_encoder(encoder or card.encoder, rules)
    if measure(coder) != (card.inputs, card.outputs):
        raise EuchreError(
            f"{path} has {card.inputs} inputs and {card.outputs} outputs, but the encoder "
            f"{encoder or card.encoder} gives {measure(coder)}. Use the one it was trained with."
        )
    if network is None:
        return PolicyAgent(rules, seed, coder, _numpy_mlp(path, card, tensors), sample)

    from euchre_env.agents.networks import forward_of, load_weights, make_network

    module = make_network(network, card.inputs, card.outputs, card.hidden)
    load_weights(module, tensors, path)
    return PolicyAgent(rules, seed, coder, forward_of(module.eval()), sample)


def _needs_source(path: Path, part: str, name: str) -> EuchreError:
    return EuchreError(
        f"{path} uses the custom {part} {name}. Say where its code is: "
        f"{path}:{part}=your_file.py:{name}"
    )


def _numpy_mlp(path: Path, card: PolicyCard, tensors: dict[str, Any]) -> Forward:
    layers = []
    for index, (inputs, outputs) in enumerate(pairwise([card.inputs, *card.hidden, card.outputs])):
        weight, bias = (tensors.get(f"{2 * index}.{part}", ()) for part in ("weight", "bias"))
        if np.shape(weight) != (outputs, inputs) or np.shape(bias) != (outputs,):
            raise EuchreError(f"{path} is damaged: layer {index} does not match its header.")
        layers.append((np.asarray(weight).T, bias))

    def forward(values: Array) -> Array:
        for index, (weight, bias) in enumerate(layers):
            values = (np.maximum(values, 0, out=values) if index else values) @ weight
            values += bias
        return values

    return forward
