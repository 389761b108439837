"""How strong the learner is now."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from euchre_env.arena.evaluation import evaluate
from euchre_env.arena.exploit.exact import exploitability
from euchre_env.arena.exploit.reading import NotAPolicy
from euchre_env.arena.result import Result
from euchre_env.arena.statistics import mean_interval, share_interval
from euchre_env.engine.rules import Rules
from euchre_env.engine.tree import is_small
from euchre_env.learn.collect import matches_of
from euchre_env.learn.learner import Learner
from euchre_env.learn.opponents import OWN

# Training deals come from derived seeds, so these are deals that no run learns from.
CURVE_SEED, FINAL_SEED = 1_000_001, 1_000_002
FEW_PARTNERS = 4  # each plays every deal; with more, one is drawn for each, or it would take hours


def against(
    learner: Learner, baseline: str, deals: int, seed: int, rules: Rules | None = None
) -> Result:
    """The team in training, on its kind of episode, beside each of its partners by weight."""
    config, rules = learner.config, rules or learner.config.rules
    in_matches, weights = config.trainer.episode == "match", [*config.trainer.partners.values()]
    partners: list[Any] = [
        None if name.lower() in OWN else config.source(name) for name in config.trainer.partners
    ]
    if len(partners) > FEW_PARTNERS:
        mix = Counter[Any]()
        for partner, weight in zip(partners, weights, strict=True):
            mix.update({partner or learner.trained_policy: weight})
        partners = [mix]
    first, *_ = results = [
        evaluate(
            learner.trained_policy,
            config.source(baseline),
            rules,
            deals=None if in_matches else deals,
            matches=matches_of(rules, deals) if in_matches else None,
            seed=seed,
            partner=partner,
        )
        for partner in partners
    ]
    if len(results) == 1:
        return first
    scores, points = np.average([(r.by_deal, r.points_by_deal) for r in results], 0, weights)
    mean = mean_interval(points, 0 if in_matches else rules.max_reward)
    wins = share_interval(scores) if in_matches else (None, None)
    return replace(
        first,
        points_per_hand=mean.mean,
        ci95=mean.ci95,
        match_win_rate=wins[0],
        match_ci95=wins[1],
        hands=sum(result.hands for result in results),
        agents=(*first.agents[:2], *(each for result in results for each in result.agents[2:])),
        scores=scores,
        point_scores=points,
    )


def exact_exploitability(learner: Learner) -> float | None:
    """None unless the game is small, and any agent that plays the `rest` has a fixed policy."""
    if not is_small(learner.config.rules):
        return None
    try:
        return exploitability(learner.trained_policy, learner.config.rules)
    except NotAPolicy:
        return None
