"""A head that learns where the unseen cards are, on the shipped network.

    python train/belief_head.py --minutes 5

It then gives the head's log-loss for each unseen card, beside those of two other beliefs.
"""

import argparse
from typing import Any

import numpy as np
import torch
from torch import Tensor

from euchre_env import GameBatch
from euchre_env.agents import Agent, make_agent, make_encoder
from euchre_env.learn import MLP, Rollout, load_network, train
from euchre_env.learn.algorithms import PPO

PLACES = 5  # the four hands, and out of play


class WithBeliefs(torch.nn.Module):
    def __init__(self, inputs: int, outputs: int, hidden: list[int]) -> None:
        super().__init__()
        self.policy = MLP(inputs, outputs, hidden)  # `start_from` fills this
        self.beliefs = MLP(inputs + hidden[-1], outputs * PLACES, [256])

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        logits, hidden = self.policy.with_hidden(features)
        # Without `detach`, the beliefs would shape the policy's layers too.
        by_slot = self.beliefs(torch.cat([features, hidden.detach()], 1))
        return logits, by_slot.unflatten(1, (-1, PLACES)).log_softmax(2)


class Believer(PPO):
    def extra_losses(self, rollout: Rollout, rows: Tensor, outputs: Any, progress: float) -> Any:
        slots, places = rollout.card_slots[rows], rollout.card_places[rows]
        is_hidden = (slots >= 0) & (places > 0)
        cells = (slots * PLACES + places) * is_hidden
        log_probs = outputs[1].flatten(1).gather(1, cells)
        return {"belief": -(log_probs * is_hidden).sum(1) / is_hidden.sum(1)}


def log_losses(run: str, hands: int) -> dict[str, np.ndarray]:
    """For some hands that `pretrained` plays, each one's mean over its choices' unseen cards."""
    network = load_network(run, network=WithBeliefs)
    encoder, player = make_encoder("history", "standard"), make_agent("pretrained", "standard")
    others = {"uniform deals": Agent("standard", 0), "search": make_agent("search", "standard", 0)}
    losses: dict[str, Any] = {name: [[] for _ in range(hands)] for name in ("the head", *others)}
    games = GameBatch.deal("standard", hands, seed=4_100_007)
    while not games.hand_over.all():
        views, places = games.views(), games.views(all_cards=True).card_places()
        by_slot = network(torch.from_numpy(encoder.features(views)))[1].exp().detach().numpy()
        slots = encoder.card_slots(views)
        for row in np.flatnonzero(views.action_mask().sum(1) > 1):
            view = views[int(row)]
            cards, held = [*view.unseen], {}
            for name, agent in others.items():
                by_seat = np.roll([*agent.beliefs(view).values()], -view.seat, 1)
                held[name] = np.column_stack([by_seat, 1 - by_seat.sum(1)])
            for name, probs in (held | {"the head": by_slot[row, slots[row, cards]]}).items():
                # A sample of deals can miss the true place, so no chance counts as under 0.1%.
                chances = probs[np.arange(len(cards)), places[row, cards]].clip(0.001)
                losses[name][row].append(-np.log(chances).mean())
        games.step(player.act_batch(views))
    return {name: np.array([*map(np.mean, by_hand)]) for name, by_hand in losses.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--hands", type=int, default=200, help="to measure the beliefs on")
    options = parser.parse_args()
    report = train(
        algorithm=f"{__file__}:Believer",
        network=f"{__file__}:WithBeliefs",
        start_from="pretrained",
        rules="standard",
        baselines="pretrained",
        minutes=options.minutes,
        minibatch=1024,
        learn_share=1,
    )
    result = report["results"]["pretrained"]
    print(f"Against pretrained: {result['points_per_hand']:+.3f} ± {result['ci95']:.3f}")
    for name, by_hand in log_losses(report["run_dir"], options.hands).items():
        ci95 = 1.96 * by_hand.std() / len(by_hand) ** 0.5
        print(f"{name}: {by_hand.mean():.3f} ± {ci95:.3f} nats a card")
