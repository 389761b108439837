"""More losses, hidden cards as targets, who was in each seat, and a paper's table."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from torch import nn

from euchre_env import EuchreError, GameBatch, ViewBatch
from euchre_env.agents import make_agent, make_encoder
from euchre_env.arena import evaluate, run_suite
from euchre_env.arena.suites import SUITES, Leg
from euchre_env.learn import MLP, Algorithm, compare, load_network, network_agent
from euchre_env.learn.algorithms import MMD, PPO, RNaD
from euchre_env.records import read_games

from helpers import ROOT, any_rules, positions, seeds, small_run, weights

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


class Beside(nn.Module):
    def __init__(self, inputs, outputs, hidden):
        super().__init__()
        self.guess, self.inner = MLP(inputs, 1, hidden), MLP(inputs, outputs, hidden)

    def forward(self, features):
        return {"moves": self.inner(features), "guess": self.guess(features)[:, 0]}


class Extended(MLP):
    def __init__(self, inputs, outputs, hidden):
        super().__init__(inputs, outputs, hidden)
        self.guess = nn.Linear(inputs, 1)

    def forward(self, features):
        return nn.Sequential(*[*self][:-1])(features), self.guess(features)


class Remembers(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.cell, self.heads = nn.GRUCell(inputs, 8), nn.Linear(8, outputs + 1)

    def initial_state(self, count):
        return torch.zeros(count, 8)

    def forward(self, features, state):
        both = self.heads(state := self.cell(features, state))
        return {"moves": both[:, 1:], "guess": both[:, 0]}, state


@pytest.mark.parametrize(
    ("parent", "network"), [(PPO, Beside), (MMD, Beside), (RNaD, Beside), (PPO, Remembers)]
)
@pytest.mark.slow
def test_an_extra_loss_trains_its_head_and_is_logged(parent, network):
    class Guesses(parent):
        def extra_losses(self, rollout, rows, outputs, progress):
            return {"guess": (outputs["guess"] - 1).square()}

    logged = []
    small_run(algorithm=Guesses, network=network, hands=1280, callback=logged.append)
    first, *_, last = (news["metrics"]["guess"] for news in logged)
    assert last < first / 2 and "losses/guess" in logged[-1]["logged"]


def test_beside_a_trained_policy_a_new_head_learns_quickly_and_resumes():
    class Guesses(PPO):
        def extra_losses(self, rollout, rows, outputs, progress):
            return {"guess": (outputs["guess"] - 1).square()}

    small_run(hands=8, run_dir="start")
    run = {"algorithm": Guesses, "network": Beside, "start_from": "start", "critic_warmup": 0}
    logged, run = [], run | {"hands": 1280}
    whole = small_run(callback=logged.append, **run)
    assert logged[-1]["metrics"]["guess"] < logged[0]["metrics"]["guess"] / 2
    small_run(callback=lambda news: False, **run)
    assert weights(small_run(resume=True, **run)) == weights(whole)


@pytest.mark.parametrize("name", ["one_number", "entropy"])
def test_an_extra_loss_of_the_wrong_shape_or_name_is_refused(name):
    class Slips(PPO):
        def extra_losses(self, rollout, rows, outputs, progress):
            return {name: outputs.sum() if name == "one_number" else outputs.sum(1)}

    with pytest.raises(EuchreError, match=f"must give {name} as a loss for each row"):
        small_run(algorithm=Slips)


@pytest.mark.parametrize("network", [Beside, Extended])
def test_start_from_serves_a_network_that_holds_the_built_in_one(network):
    class Still(Algorithm):
        def update(self, rollout, progress):
            pass

    report = small_run(algorithm=Still, network=network, start_from="pretrained", hands=8)
    agent = network_agent(load_network(report["run_dir"], network=network), "standard")
    assert not evaluate(agent, "pretrained", "standard", deals=30).by_deal.any()


@settings(max_examples=25)
@given(any_rules, seeds)
def test_each_card_has_its_true_place_and_its_slot_stands_for_it(rules, seed):
    encoder, seats = make_encoder("rules", rules), rules.seats
    for game in positions(rules, seed):
        view, expected = game.view(game.seat, all_cards=True), np.full(32, seats)
        for place in range(seats):
            expected[[*view.hands[(view.seat + place) % seats]]] = place
            for pile in view.piles[(view.seat + place) % seats]:
                expected[[*filter(None, [pile.below])]] = seats + 2 + place
                expected[[*filter(None, [pile.top])]] = seats + 4 + place
        for trick in *view.past_tricks, view.trick:
            expected[[move.action for move in trick]] = seats + 1
        shown, fair = ViewBatch.of([view]), ViewBatch.of([game.view(game.seat)])
        assert np.array_equal(shown.card_places()[0], expected)

        (slots,), (actions,) = encoder.card_slots(fair), encoder.encode(fair)[1]
        assert np.array_equal(slots, encoder.card_slots(shown)[0])
        assert all(actions[slots[move]] == move for move in view.legal_actions if move.is_card)
        assert len(set(slots[slots >= 0])) == (slots >= 0).sum()
        assert (slots[[*fair[0].unseen]] >= 0).all() and (slots[expected == seats + 1] < 0).all()
    with pytest.raises(EuchreError, match="all_cards=True"):
        fair.card_places()


def rollouts(**changes):
    seen = []

    class Keeps(Algorithm):
        def update(self, rollout, progress):
            seen.append(rollout)

    return seen, small_run(algorithm=Keeps, **{"hands": 64, "batch_hands": 64} | changes)


@pytest.mark.parametrize("changes", [{"double_dummy": False}, {"episode": "match", "target": 3}])
def test_a_rollout_has_the_hidden_cards_whether_or_not_it_is_played_as_tensors(changes):
    (rollout, *_), report = rollouts(**changes)
    encoder, places = make_encoder(report["config"]["encoder"], "standard"), rollout.card_places
    assert np.array_equal(rollout.card_slots, encoder.card_slots(rollout.views))
    assert np.array_equal(rollout.features, encoder.features(rollout.views))
    assert not rollout.seated.any()
    after, views = rollout.successors().tolist(), [*rollout.views]
    for row, view in enumerate(views):
        sizes = [view.hand_sizes[(view.seat + place) % 4] for place in range(4)]
        assert places[row].bincount()[:4].tolist() == sizes and not view.shows_all_cards
        later = views[after[row]]
        if view.phase == "play" and after[row] >= 0 and later.hands_played == view.hands_played:
            assert set(places[row, [*later.hand]].tolist()) == {(later.seat - view.seat) % 4}


def test_a_batch_of_views_gets_deals_that_fit_each():
    games = GameBatch.deal("standard", 50, seed=0)
    for _ in range(9):
        games.step(make_agent("heuristic", "standard").act_batch(games.views()))
    deals = GameBatch.fitting(views := games.views(), 3)
    assert [*deals.views()] == [view for view in views for _ in range(3)]
    assert len({*deals.views(all_cards=True)}) == 150
    with pytest.raises(EuchreError, match="shows every card"):
        GameBatch.fitting(games.views(all_cards=True), 1)


def test_the_table_and_the_games_say_which_member_of_a_mix_sat_there(cli):
    mix = "{random: 1, heuristic: 1}"
    options = "--deals", 60, "--workers", 1, "--csv", "deals.csv", "--save", "games.jsonl"
    assert cli("eval", "heuristic", mix, "--partner", "{heuristic: 3, random: 1}", *options)[0] == 0
    with Path("deals.csv").open() as file:
        rows = [*csv.DictReader(file)]
    alike = {(row["opponent"], row["partner"]) for row in rows if float(row["points"])}
    assert len(alike) == 3 and ("heuristic", "heuristic") not in alike
    for number, game in enumerate(read_games("games.jsonl")):
        row, turn = rows[number // 4], number % 4
        seated = game.players[turn:] + game.players[:turn]
        assert seated == (row["agent"], row["opponent"], row["partner"], row["opponent"])


class Alone:
    def act(self, view):
        return "alone" if view.phase == "go_alone" else view.legal_actions[-1]


def test_a_rollout_says_who_sat_where_and_the_returns_are_logged_for_each():
    logged, mixes = [], {"opponents": [Alone, "simple"], "partner": "strangers:version=2"}
    (rollout,), _ = rollouts(hands=256, batch_hands=256, callback=logged.append, **mixes)
    names = np.array(rollout.agents)[rollout.seated]
    assert set(names[:, 0]) == {"self"} and (names[:, 1] == names[:, 3]).all()
    assert {"heuristic", "stranger:run=ppo_2"} < set(names[:, 2])
    for view, (_, opponent, *_) in zip(rollout.views, names, strict=True):
        if view.phase == "play" and view.maker % 2 != view.team:
            assert view.alone == opponent.endswith("Alone")
    returns = {tag.rpartition(":")[2]: value for tag, value in logged[0]["logged"].items()}
    assert returns["Alone"] > returns["return_against/simple"] + 0.3
    assert "return_beside/heuristic" in returns


def test_an_algorithm_changes_the_weights_and_they_resume_with_the_run():
    class Narrows(PPO):
        def update(self, rollout, progress):
            met.append({rollout.agents[each] for each in rollout.seated[:, 1].tolist()})
            if not progress:
                self.setup.opponents["random"] = np.float32(0)
            return super().update(rollout, progress)

    run, met = {"algorithm": Narrows, "opponents": ["random", "simple"], "hands": 96}, []
    small_run(callback=lambda news: False, **run)
    assert weights(small_run(resume=True, **run)) == weights(small_run(**run))
    assert met[:3] == [{"random", "simple"}, {"simple"}, {"simple"}]

    class Invents(PPO):
        def update(self, rollout, progress):
            self.setup.opponents["heuristic_2"] = 1

    with pytest.raises(EuchreError, match="to the agents that the config names"):
        small_run(algorithm=Invents, opponents="simple")


def test_prioritised_play_meets_the_stronger_opponent_more():
    pfsp = f"{ROOT}/train/pfsp.py:PFSP"
    report = small_run(algorithm=pfsp, opponents=["random", "heuristic"], hands=640)
    saved = torch.load(Path(report["run_dir"], "checkpoint.pt"))["mixes"][0]["opponents"]
    assert saved["heuristic"] > 1.5 * saved["random"]


def test_eval_partner_is_measured_beside_and_never_met():
    (rollout,), report = rollouts(partner="random", eval_partner="simple", final_deals=30)
    result = report["results"]["random"]
    again = evaluate(report["policy"], "random", deals=30, seed=result["seed"], partner="simple")
    assert result["points_per_hand"] == again.points_per_hand and "simple" not in rollout.agents
    assert compare(report["run_dir"])["groups"][0]["baseline"] == "random, beside simple"


@pytest.fixture
def brief(monkeypatch):
    legs = [
        Leg("simple", seed, matches=12, partner=p) for seed, p in enumerate(["simple", "counter"])
    ]
    monkeypatch.setitem(SUITES, "brief", ("standard:target=3", legs))


@pytest.mark.slow
def test_two_stage_runs_are_grouped_by_a_key_and_compared_on_a_suite(brief, cli):
    for seed in range(2):
        small_run(seed=seed, hands=32, run_dir=f"first/{seed}")
        for name in "ppo", "mmd":
            start = {"start_from": f"first/{seed}", "run_dir": f"second/{name}-{seed}"}
            small_run(seed=seed, hands=32, algorithm=name, **start)
    assert [group["runs"] for group in compare("second")["groups"]] == [1] * 4
    options = "--group-by", "algorithm", "--suite", "brief", "--workers", 1
    found = json.loads(cli("compare", "second", *options, "--json")[1])
    assert len(found["differences"]) == 1 and len(found["groups"]) == 2
    for group in found["groups"]:
        assert (group["runs"], group["pooled_over"]) == (2, ["start_from"]) and group["ci95"] > 0
        each = [run_suite(run, "brief")["results"] for run in group["run_dirs"]]
        points = np.array([[leg["points_per_hand"] for leg in legs] for legs in each])
        assert [leg["points_per_hand"] for leg in group["results"]] == pytest.approx(points.mean(0))
        assert group["points_per_hand"] == pytest.approx(points.mean())
    assert "beside counter" in cli("compare", "second", *options)[1]
    assert "Did you mean 'algorithm'" in cli("compare", "second", "--group-by", "algoritm")[0]


def test_a_suite_needs_the_code_of_a_runs_own_network(brief):
    network = f"{__file__}:Beside"
    run = small_run(network=network, hands=8)["run_dir"]
    with pytest.raises(EuchreError, match=r"Add --code FILE\.py:Beside"):
        compare(run, suite="brief")
    assert len(compare(run, suite="brief", code=[network])["groups"][0]["results"]) == 2


def test_a_suite_of_partners_gives_the_paired_gain_and_each_match(brief, cli):
    own, reference = (run_suite(agent, "brief") for agent in ("heuristic", "simple"))
    assert (reference["overall"]["gain"], reference["overall"]["gain_on"]) == (0, "simple")
    lead = own["overall"]["points_per_hand"] - reference["overall"]["points_per_hand"]
    assert own["overall"]["gain"] == pytest.approx(lead) and own["overall"]["gain_ci95"] > 0
    for result in own["results"]:
        points, hands, wins = result["by_match"].values()
        assert sum(points) / sum(hands) == pytest.approx(result["points_per_hand"])
        assert len(wins) == 12 and np.mean(wins) == pytest.approx(result["match_win_rate"])
    assert "gain on simple" in cli("suite", "heuristic", "--suite", "brief", "--workers", 1)[1]


def test_the_manual_shows_the_belief_head_in_under_40_lines():
    code = (ROOT / "docs/algorithms.md").read_text().split("```python\n")[1].partition("```")[0]
    classes = code[code.index("PLACES = ") :]
    assert len(code.splitlines()) < 40 and classes in (ROOT / "train/belief_head.py").read_text()


def test_the_belief_head_learns():
    example, logged = f"{ROOT}/train/belief_head.py", []
    parts = {"algorithm": f"{example}:Believer", "network": f"{example}:WithBeliefs"}
    small_run(**parts, hands=480, learn_share=1, callback=logged.append)
    assert logged[-1]["metrics"]["belief"] < logged[0]["metrics"]["belief"] - 0.05
