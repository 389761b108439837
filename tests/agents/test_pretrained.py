import pytest

from euchre_env import Action, Game, Rules
from euchre_env.agents import make_agent
from euchre_env.agents.pretrained import FOLDER, shipped_file
from euchre_env.agents.weights import read_policy
from euchre_env.arena import evaluate
from euchre_env.learn.config import resolve
from euchre_env.learn.config_file import read_config

from helpers import PRESETS, ROOT


@pytest.mark.parametrize("preset", PRESETS)
def test_it_beats_heuristic(preset):
    result = evaluate("pretrained", "heuristic", preset, deals=3000)
    assert result.points_per_hand > 2 * result.ci95


@pytest.mark.parametrize("preset", PRESETS)
def test_each_file_is_what_its_config_trains(preset):
    card, _ = read_policy(shipped_file(Rules.preset(preset)))
    config = resolve(read_config(ROOT / f"configs/pretrained/{preset}.yaml"))
    asked = config.trainer.hands, config.trainer.hidden, config.trainer.encoder, str(config.rules)
    assert (card.hands, card.hidden, card.encoder, card.rules) == asked


def test_the_files_are_small():
    assert 0 < sum(path.stat().st_size for path in FOLDER.iterdir()) < 15e6


def test_it_says_when_the_rules_are_not_its_own():
    with pytest.warns(UserWarning, match="trained for standard, and is playing standard:target=5"):
        make_agent("pretrained", "standard:target=5")


def test_house_rules_that_make_another_preset_get_its_network():
    rules = Rules.preset("four_player", euchre_points=2, stick_the_dealer=True)
    assert shipped_file(rules).stem == "standard"


def test_it_orders_up_junk_to_stop_a_loner_only_when_it_sees_the_score():
    def opening_bid(spec, score):
        hands = ["KH QC QH JH TD", "AC KC JC TC 9C", "AD KD QD JD 9D", "AS KS QS AH TH"]
        game = Game.from_deal("standard", dealer=3, hands=hands, upcard="JS", score=score)
        return make_agent(spec, "standard").act(game.view(0))

    assert opening_bid("pretrained", [9, 6]) == Action.SPADES
    assert opening_bid("pretrained", [0, 0]) == opening_bid("pretrained", [9, 8]) == Action.PASS
    assert opening_bid("pretrained:see_score=false", [9, 6]) == Action.PASS
