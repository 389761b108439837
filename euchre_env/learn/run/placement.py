"""Where a run's hands are played, and the defaults that suit a GPU."""

from collections.abc import Sequence
from typing import Any

import torch

from euchre_env.agents.neural.encoder import COMPILED
from euchre_env.agents.neural.encoding import encoding_of
from euchre_env.agents.neural.networks import is_recurrent
from euchre_env.engine import Rules
from euchre_env.engine.core.cards import NUM_ACTIONS
from euchre_env.engine.core.state import STATE
from euchre_env.learn.algorithm import Algorithm
from euchre_env.learn.settings import OnGpu, TrainerSettings, marks_of
from euchre_env.learn.tensor import games

MIN_GPU_BATCH = 2048
_MIN_BATCHES = 500  # that a budget in hands is split into
_ROOM = 6.6e9  # bytes for a batch


def needs_seating(
    trainer: TrainerSettings, algorithm: type[Algorithm], network: Any, device: torch.device
) -> str | None:
    """Why the hands are not played as tensors on the device. `network` may be a class."""
    is_small = trainer.batch_hands < MIN_GPU_BATCH and device != games.CPU
    reasons = {
        "its algorithm has a collect of its own": algorithm.collect is not Algorithm.collect,
        "other agents share the table": not trainer.is_self_play,
        "its episodes are whole matches": trainer.episode == "match",
        f"the encoder {trainer.encoder} runs only there": trainer.encoder not in COMPILED,
        "its network is recurrent": network == "gru" or is_recurrent(network),
        f"a batch of under {MIN_GPU_BATCH:,} hands cannot fill a GPU": is_small,
        "double_dummy is on, and the solver runs only there": trainer.double_dummy,
    }
    found = [reason for reason, holds in reasons.items() if holds]
    return found[0] if found else games.obstacle(device)


def gpu_defaults(
    trainer: TrainerSettings, algorithm: type[Algorithm], rule_sets: Sequence[Rules]
) -> dict[str, Any]:
    """They are the same on every card, and fit in 8 GB."""
    rules, batch = rule_sets[0], trainer.batch_hands
    encoder = "rules" if len(set(rule_sets)) > 1 else "odds" if rules.piles else "history"
    if "batch_hands" not in trainer.model_fields_set:
        batch = algorithm.gpu_batch_hands
        if trainer.network != "mlp":  # which may take any amount of memory
            batch = min(batch, Algorithm.gpu_batch_hands)
        sizes = encoding_of(rules, COMPILED[encoder].parts)
        while batch * hand_bytes(rules, sizes.layout.size + sizes.hidden_cards) > _ROOM:
            batch //= 2
        batch = min(batch, max(1, trainer.hands // _MIN_BATCHES)) if trainer.hands else batch
    marked = marks_of(TrainerSettings, OnGpu) | marks_of(algorithm.Settings, OnGpu)
    scaled = {key: m.value * batch if m.per_hand else m.value for key, m in marked.items()}
    return {"batch_hands": batch, "encoder": encoder} | scaled


def hand_bytes(rules: Rules, inputs: int) -> int:
    """About the most that a hand takes: two copies of each row, as a batch's are joined."""
    decisions = rules.seats * (rules.tricks - 1)  # bids add some, and forced moves are left out
    return 2 * decisions * (4 * (inputs + NUM_ACTIONS) + STATE.itemsize)
