"""A network's state follows one seat through one episode, wherever it plays."""

from collections import namedtuple

import numpy as np
import pytest
import torch

from euchre_env import EuchreError, Game, GameBatch, Rules, ViewBatch
from euchre_env.agents import Agent, make_agent, make_encoder, play_out
from euchre_env.arena import evaluate, exploitability
from euchre_env.learn import compare, network_agent
from euchre_env.learn.algorithms.ppo import PPO
from euchre_env.table.game import TableGame

from helpers import PRESETS, small_run

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
Pair = namedtuple("Pair", "steps trace")


class Tracing(torch.nn.Module):
    """Its scores depend on all that it has been shown, and on the order of it."""

    def __init__(self, inputs, outputs):
        super().__init__()
        self.read, self.head = torch.nn.Linear(inputs, 8), torch.nn.Linear(9, outputs)

    def initial_state(self, count):
        return Pair(torch.zeros(count, 1), torch.ones(count, 8))

    def forward(self, features, state):
        state = Pair(state.steps + 1, (state.trace.roll(1, 1) + self.read(features)).sin())
        return self.head(torch.cat(state, 1).sin()) * 5, state


def tracing(rules="standard"):
    features, actions = make_encoder("relative", rules).encode(
        GameBatch.deal(rules, 1, seed=0).views()
    )
    torch.manual_seed(0)
    return Tracing(features.shape[1], actions.shape[1])


class ByHand(Agent):
    """What a user would write: it carries the state itself, for one game."""

    def __init__(self, rules):
        super().__init__(rules, 0)
        self.network, self.encoder = tracing(rules), make_encoder("relative", rules)
        self.state = self.network.initial_state(1)

    def step(self, features):
        with torch.no_grad():
            scores, self.state = self.network(torch.from_numpy(features), self.state)
        return scores[0].numpy()

    def act(self, view):
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        features, (actions,) = self.encoder.encode(ViewBatch.of([view]))
        return actions[np.where(actions >= 0, self.step(features), -np.inf).argmax()]

    def end_hand(self, view):
        self.step(self.encoder.endings(ViewBatch.of([view])))


@pytest.mark.parametrize("episodes", [{"deals": 12}, {"matches": 3}])
def test_in_the_arena_the_state_follows_a_seat_through_an_episode(episodes):
    agent = network_agent(tracing(), "standard")
    ours = evaluate(agent, "heuristic", "standard", **episodes)
    theirs = evaluate(ByHand, "heuristic", "standard", lifetime=1, **episodes)
    assert ours.points_by_deal.tolist() == theirs.points_by_deal.tolist()
    assert ours.agents[0].by_position == theirs.agents[0].by_position


def test_one_instance_starts_afresh_with_each_match_and_may_be_asked_twice():
    agent = network_agent(tracing(), "standard")
    for seed in 0, 1:
        game, twins = Game("standard", seed), [ByHand("standard") for _ in range(4)]
        for hand in range(3):
            while not game.hand_over:
                view = game.view(game.seat)
                assert view.hands_played == hand
                agent.analyse(view)
                move = agent.act(view)
                assert move == twins[game.seat].act(view)
                game.play(move)
            for seat, twin in enumerate(twins):
                agent.end_hand(game.view(seat))
                twin.end_hand(game.view(seat))
            game.next_hand()


def test_at_the_table_an_adviser_keeps_up_without_being_asked():
    rules, agent = Rules.parse("standard"), network_agent(tracing(), "standard")
    table, twin = TableGame(rules, [None, *["heuristic"] * 3], agent, seed=1), ByHand(rules)
    for step in range(70):
        view = table.view
        if view.turn == table.person:
            move = twin.act(view)
            assert step % 3 or table.hint()[0].best == move
            table.play(move)
        else:
            if view.turn is None:
                twin.end_hand(view)
            table.advance()
    assert table.view.hands_played >= 2


@pytest.mark.parametrize("episode", ["hand", "match"])
def test_learning_replays_the_states_of_the_play(episode):
    gaps = []

    class Checked(PPO):
        def update(self, rollout, progress):
            for rows in rollout.episodes(3):
                logits = rollout.logits(self.policy, rows).masked_fill(~rollout.mask[rows], -1e9)
                gaps.append((logits.softmax(1) - rollout.log_probs[rows].exp()).abs().max().item())
            return super().update(rollout, progress)

    others = {"opponents": ["self", "past", "simple"], "partner": ["self", "heuristic"]}
    small_run(algorithm=Checked, network=Tracing, episode=episode, **others)
    assert len(gaps) >= 6 and max(gaps) < 1e-3


@pytest.mark.slow
def test_a_gru_starts_as_the_shipped_network_and_is_measured_as_it_is_saved():
    same = "pretrained:version=2"
    start = {"network": "gru", "start_from": same, "hidden": [384, 256, 128]}
    run = {"encoder": "scored", "episode": "match", "hands": 64, "baselines": same}
    unmoved = small_run(**start, **run, critic_warmup=1, final_deals=100)["results"][same]
    assert (unmoved["episode"], unmoved["matches"], unmoved["points_per_hand"]) == ("match", 10, 0)

    report = small_run(**start, **run, critic_warmup=0, learning_rate=0.02, final_deals=100)
    result = report["results"][same]
    saved = evaluate(report["policy"], same, "standard", matches=10, seed=result["seed"])
    assert saved.points_per_hand == result["points_per_hand"] != 0


def test_runs_measured_on_matches_are_compared_in_points():
    reports = [
        small_run(episode="match", seed=seed, final_deals=60, partner=["self", "simple"])
        for seed in (0, 1)
    ]
    (group,) = compare([report["run_dir"] for report in reports])["groups"]
    points = [report["results"]["random"]["points_per_hand"] for report in reports]
    assert group["in_matches"] and group["points_per_hand"] == pytest.approx(np.mean(points))


@pytest.mark.parametrize("rules", [*PRESETS, "tiny"])
def test_an_ending_shows_the_last_trick(rules):
    games = GameBatch.deal(rules, 200, 0)
    play_out(games, ["random"] * games.rules.seats)
    views = ViewBatch.of([games.game(row).view(0) for row in range(len(games))])
    for name in "relative", "history", "observation", *["odds"] * (rules == "two_player"):
        encoder = make_encoder(name, rules)
        rows = encoder.endings(views)
        assert rows.shape[1] == encoder.encode(GameBatch.deal(rules, 1, seed=0).views())[0].shape[1]
        assert len(np.unique(rows, axis=0)) > 8


def test_what_cannot_carry_a_state_refuses():
    with pytest.raises(EuchreError, match="is recurrent"):
        exploitability(network_agent(tracing("tiny"), "tiny"), "tiny")
    with pytest.raises(EuchreError, match="recurrent"):
        make_agent("search", "standard", policy=network_agent(tracing(), "standard"))
    for algorithm in "dmc", "mmd", "nfsp", "rnad", "vine":
        with pytest.raises(EuchreError, match="cannot carry the state"):
            small_run(algorithm=algorithm, network="gru")


def test_with_a_horizon_of_a_hand_a_move_answers_for_its_hand_alone():
    most = {}

    class Watching(PPO):
        def update(self, rollout, progress):
            last = rollout.successors() == -1
            most.setdefault(horizon, (rollout.rewards.abs().max().item(), last.sum().item()))
            return super().update(rollout, progress)

    for horizon in "hand", "episode":
        small_run(algorithm=Watching, episode="match", horizon=horizon, hands=100, batch_hands=100)
    assert most["hand"][0] <= 4 < most["episode"][0]
    assert most["episode"][1] == 10 and most["hand"][1] > 40


@pytest.mark.parametrize("rules", ["standard", "two_player"])
def test_one_agent_that_is_never_told_of_an_end_still_starts_each_episode_afresh(rules):
    kept = network_agent(tracing(rules), rules)
    for seed in range(150):
        game, fresh = Game(rules, seed // 2), network_agent(tracing(rules), rules)
        while not game.hand_over and len(game.history) < 2 + seed % 9:
            view = game.view(game.seat)
            assert kept.analyse(view) == fresh.analyse(view)
            game.play(view.legal_actions[-(seed % 2)])  # each deal twice, played two ways
