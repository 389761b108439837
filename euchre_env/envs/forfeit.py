"""What an illegal move costs when it ends the episode instead of raising."""

import warnings
from collections.abc import Sequence

from euchre_env.engine import Rules
from euchre_env.engine.vector import Episode
from euchre_env.errors import one_of


class Forfeits:
    """Whether an environment allows them, and its one warning that they happen."""

    def __init__(self, on_illegal: str) -> None:
        self.allowed = one_of("on_illegal", on_illegal, ("raise", "forfeit")) == "forfeit"
        self._warned = False

    def warn(self) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(
                "An illegal move forfeited an episode. Most actions are illegal at any turn, so "
                "choose among those in the mask: info['action_mask'], or env.action_masks(). "
                "info['forfeit'] marks each episode that ends this way.",
                stacklevel=1,
            )


def forfeit_loss(rules: Rules, episode: Episode, score: Sequence[int], team: int) -> float:
    """The most that `team` could lose by playing on, so that an illegal move never pays."""
    if not episode.pays_points:
        return 1 / (rules.teams - 1)
    loss = float(rules.max_reward)
    if rules.teams == 3 and rules.scoring == "hand":  # two defenders share the cost of a march
        loss = max(rules.euchre_points, rules.super_euchre_points, rules.march_points / 2)
    if episode.is_match:  # the others could first creep up to a point short of the target
        others = [points for other, points in enumerate(score) if other != team]
        loss += sum(max(rules.target - 1 - points, 0) for points in others) / len(others)
    return loss
