"""Every game, plain and under seeded house rules, works everywhere."""

import numpy as np
import pytest

from euchre_env import EuchreError, Game, Rules, VectorEnv, env
from euchre_env.agents.neural.shipped import has_shipped
from euchre_env.arena import evaluate
from euchre_env.learn import train

from helpers import PRESETS, house_variant

GAMES = [Rules.preset(preset) for preset in PRESETS]
GAMES += [
    house_variant(preset, 10 * n + seed) for n, preset in enumerate(PRESETS) for seed in range(3)
]
DECKS = ["tiny", "tiny:bidding=upcard", "standard:deck=AKQJT98", "four_player:deck=AKQJT987"]
GAMES += map(Rules.parse, DECKS)
every_game = pytest.mark.parametrize("rules", GAMES, ids=str)


def expected_rewards(game, episode, reward):
    rules, points = game.rules, game.hand_points
    if episode == "hand" or reward == "points":
        by_team = [mine - (sum(points) - mine) / (rules.teams - 1) for mine in points]
    elif game.winner is None:
        by_team = [0] * rules.teams
    else:
        by_team = [
            1 if team == game.winner else -1 / (rules.teams - 1) for team in range(rules.teams)
        ]
    assert sum(by_team) == 0
    return [by_team[seat % rules.teams] for seat in range(rules.seats)]


@every_game
@pytest.mark.parametrize(
    ("episode", "reward"), [("hand", None), ("match", None), ("match", "points")]
)
def test_game_aec_and_vector_agree_step_by_step(rules, episode, reward):
    game, aec, rng = Game(rules, 11), env(rules, episode, reward=reward), np.random.default_rng(0)
    envs = VectorEnv(rules, 1, seed=11, episode=episode, reward=reward)
    aec.reset(seed=11)
    batch, ended = envs.reset(), False
    while not ended:
        seen, legal = aec.observe(aec.agent_selection), game.legal_actions()
        assert aec.agent_selection == f"player_{game.seat}" and batch.seat[0] == game.seat
        assert (
            tuple(np.flatnonzero(seen["action_mask"]))
            == tuple(np.flatnonzero(batch.action_mask))
            == legal
        )
        assert np.array_equal(seen["observation"], batch.observation[0])
        assert np.array_equal(seen["observation"], game.view(game.seat).observation())
        assert game.seat != 0 or np.array_equal(aec.state(), envs.state()[0])

        action = rng.choice(legal)
        game.play(action), aec.step(action)
        batch = envs.step([action])
        ended = game.hand_over and (episode == "hand" or game.over)
        assert (
            list(aec.rewards.values())
            == batch.reward[0].tolist()
            == expected_rewards(game, episode, reward)
        )
        assert set(aec.terminations.values()) == {batch.terminated[0]} == {ended}
        if game.hand_over and not ended:
            game.next_hand()


@every_game
def test_every_agent_plays_legally_to_the_end(rules):
    pairs = [("heuristic", "simple", 200), ("random", "split:bid=simple", 50)]
    pairs += [("pimc:deals=2", "ismcts:simulations=50", 2), ("oracle:exact_tricks=4", "random", 2)]
    if not has_shipped(rules):
        with pytest.raises(EuchreError, match="euchre train --set rules="):
            evaluate("pretrained", "random", rules)
    else:
        pairs += [("pretrained", "pretrained:sample=true", 50), ("search:samples=1", "random", 1)]
        pairs += [("adaptive:samples=1", "random", 1)] * (str(rules) in PRESETS)
    for agent, opponent, deals in pairs:
        assert evaluate(agent, opponent, rules, deals=deals).hands == deals * rules.teams


@every_game
def test_it_renders(rules):
    text, picture = env(rules, render_mode="ansi"), env(rules, render_mode="rgb_array")
    for table in text, picture:
        table.reset(seed=0)
    first = picture.render()
    for _ in range(rules.seats + 2):
        for table in text, picture:
            table.step(table.game.legal_actions()[-1])
    assert all(str(card) in text.render() for card in text.view(text.agent_selection).hand)
    assert first.shape == (720, 960, 3) and first.dtype == np.uint8
    assert not np.array_equal(first, picture.render())


@pytest.mark.parametrize("rules", [*GAMES[:6], *GAMES[6:-4:3], "tiny:deck=AJ", GAMES[-2]], ids=str)
def test_it_trains_and_the_policy_loads(rules, tmp_path):
    sizes = {"hands": 64, "hidden": [8], "processes": 1, "eval_deals": 8, "final_deals": 20}
    report = train(rules=str(rules), run_dir=str(tmp_path), baselines="simple", quiet=True, **sizes)
    recorded = report["results"]["simple"]
    again = evaluate(report["policy"], "simple", rules, deals=20, seed=recorded["seed"])
    assert report["decisions"] > 64 and again.points_per_hand == recorded["points_per_hand"]
