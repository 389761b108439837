"""One network for several sets of rules, and networks that grow from smaller ones."""

import numpy as np
import pytest

from euchre_env import EuchreError, GameBatch, Rules, ViewBatch
from euchre_env.agents import make_agent, make_encoder
from euchre_env.agents.neural.odds import odds_layout
from euchre_env.arena import evaluate
from euchre_env.learn import compare
from euchre_env.learn.algorithms import PPO

from helpers import HOUSE_RULES, positions, small_run

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
RULES = ["standard", "standard:bidding=open", "four_player:deck=akqjt987"]


def test_each_batch_draws_its_rules_and_the_report_has_a_row_for_each(cli):
    drawn = []

    class Notes(PPO):
        def update(self, rollout, progress):
            drawn.append(str(rollout.views.rules))
            return super().update(rollout, progress)

    report = small_run(rules=RULES, encoder="rules", algorithm=Notes, batch_hands=8, goal="match")
    assert {*drawn} == {*RULES} and list(report["by_rules"]) == RULES
    for rules, row in report["by_rules"].items():
        again = evaluate(report["policy"], "random", rules, deals=8, seed=row["random"]["seed"])
        assert again.points_per_hand == row["random"]["points_per_hand"]
    with pytest.warns(UserWarning, match="trained for 3 other rule sets"):
        make_agent(report["policy"], "standard:deck=AKQJT98")
    assert compare("runs")["groups"][0]["rules"] == "standard"

    settings = "encoder=rules", "hands=8", "processes=1", "final_deals=2", "baselines=simple"
    out = cli("train", "--set", f"rules=[{','.join(RULES)}]", *settings)[1]
    assert all(f"simple on {rules}" in out for rules in RULES)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": ["standard", "cutthroat"]}, "do not seat the same players"),
        ({"rules": RULES, "encoder": "relative"}, "Set encoder to rules"),
        ({"rules": []}, "1 to 256 rule sets"),
        ({"encoder": "odds"}, "is for two_player"),
    ],
)
def test_rules_that_one_network_cannot_read_are_refused(changes, message):
    with pytest.raises(EuchreError, match=message):
        small_run(**changes)


def test_a_baseline_made_for_other_rules_does_not_warn_at_each_point_of_the_curve():
    def count(points):
        with pytest.warns(UserWarning, match="not trained for standard:bidding") as caught:
            small_run(rules=RULES[1], baselines="pretrained:version=2", eval_points=points)
        return len(caught)

    assert count(1) == count(4)


def test_the_encoder_shows_every_house_rule_that_changes_a_hand():
    base, encoder = Rules.parse("standard:defend_alone=always"), make_encoder("rules", "standard")
    changed = [
        Rules.parse(base, **{key: value})
        for key in HOUSE_RULES.keys() - {"target", "scoring"}
        for value in HOUSE_RULES[key]
    ]
    rows = {
        rules: encoder.features(GameBatch.deal(rules, 1, seed=0).views())[0, -16:]
        for rules in changed
    }
    assert len({row.tobytes() for row in rows.values()}) == len(rows) > 15


@pytest.mark.parametrize(
    ("rules", "encoder", "hidden"),
    [("standard", "rules", [400, 256, 128]), ("two_player", "odds", [256, 300, 256])],
)
def test_a_larger_network_starts_by_playing_as_the_smaller_did(rules, encoder, hidden):
    start = {"rules": rules, "start_from": "pretrained:version=2", "hands": 1}
    report = small_run(encoder=encoder, hidden=hidden, **start)
    assert not evaluate(report["policy"], start["start_from"], rules, deals=200).by_deal.any()


def test_the_odds_of_a_lead_are_borne_out_in_the_deals_that_fit():
    encoder, layout = make_encoder("odds", "two_player"), odds_layout(Rules.preset("two_player"))
    views = [game.view(game.seat) for game in positions("two_player", 4)]
    leads = [view for view in views if view.phase == "play" and not view.trick]
    uncertain = 0
    for view in leads[:-1]:
        (features,), (actions,) = encoder.encode(ViewBatch.of([view]))
        for output in np.flatnonzero(actions >= 0):
            games = GameBatch.fitting(view, 3000)
            games.step(np.full(len(games), actions[output]))
            rows, replies = games.action_mask().nonzero()
            (answered := games[rows]).step(replies)
            beaten = np.bincount(
                rows, answered.states["tricks"][:, view.seat] == view.tricks_won[view.seat]
            )
            odds = features[-layout.size :][layout["wins"]][output]
            assert odds == pytest.approx((beaten == 0).mean(), abs=0.035)
            uncertain += 0.1 < odds < 0.9
    assert uncertain > 3
