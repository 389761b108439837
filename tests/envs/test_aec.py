import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.utils import TerminateIllegalWrapper

from euchre_env import Action, EuchreError, IllegalActionError, env
from euchre_env.envs import parallel_env

from helpers import PRESETS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
HANDS = ["JH JD AH KH QH", "AS KS QS JS TS", "AC KC QC JC TC", "AD KD QD TD 9D"]
DEAL = {"dealer": 3, "hands": HANDS, "upcard": "TH"}


def play_out(table):
    """The usual loop, with the first legal card or the last bid. Returns each seat's total."""
    totals = dict.fromkeys(table.possible_agents, 0)
    for agent in table.agent_iter():
        seen, reward, terminated, truncated, _ = table.last()
        totals[agent] += reward
        legal = np.flatnonzero(seen["action_mask"])
        table.step(None if terminated or truncated else legal[0 if legal[0] < 32 else -1])
    return list(totals.values())


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("episode", ["hand", "match"])
def test_pettingzoos_own_checks(preset, episode):
    api_test(env(preset, episode), num_cycles=200)
    seed_test(lambda: env(preset, episode), num_cycles=100)
    parallel_api_test(parallel_env(preset, episode), num_cycles=200)
    parallel_seed_test(lambda: parallel_env(preset, episode, on_illegal="forfeit"))


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has no registry until 1.28")
def test_both_forms_are_registered():
    assert pettingzoo.make("aec", "Euchre-v0", rules="cutthroat").rules.seats == 3
    assert len(pettingzoo.make("parallel", "Euchre-v0").possible_agents) == 4


def test_a_seat_that_sits_out_is_paid():
    table = env("standard", "hand")
    table.reset(options=DEAL)
    table.step("hearts"), table.step("alone")
    assert play_out(table) == [4, -4, 4, -4]


def test_reset_fixes_the_score_and_a_match_pays_the_win():
    table = env("standard")
    table.reset(options=DEAL | {"score": [9, 9]})
    assert play_out(table) == [1, -1, 1, -1] and table.game.score == (11, 9)


def test_a_match_paid_in_points_adds_up_to_the_score():
    table = env("standard", reward="points")
    table.reset(seed=3)
    assert play_out(table)[0] == table.game.score[0] - table.game.score[1]


def test_only_the_seat_on_turn_has_a_mask():
    table = env("standard")
    table.reset(seed=0)
    for _ in range(30):
        for agent in table.agents:
            mask = table.observe(agent)["action_mask"]
            assert mask.any() == (agent == table.agent_selection) and mask.dtype == np.int8
            assert np.array_equal(table.infos[agent]["action_mask"], mask)
        table.step(table.game.legal_actions()[0])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
def test_a_copy_made_mid_trick_plays_on_identically(clone):
    table = env("standard", reward="points")
    table.reset(seed=1, options=DEAL)
    for move in "hearts", "partner", "9D", "JH", "TS":
        table.step(move)
    twin = clone(table)
    assert play_out(twin) == play_out(table) and twin.game.history == table.game.history
    twin.reset(), table.reset()
    assert twin.game.deal == table.game.deal


def test_an_illegal_move_raises_and_changes_nothing():
    table = env("standard")
    table.reset(seed=0)
    before = pickle.dumps(table)
    with pytest.raises(IllegalActionError, match="Legal actions"):
        table.step(Action.ALONE)
    assert pickle.dumps(table) == before


@pytest.mark.parametrize(
    ("rules", "options", "loss"),
    [
        ("standard", {"episode": "hand"}, 4),
        ("two_player", {"episode": "hand"}, 12),
        ("cutthroat", {"episode": "hand"}, 2),
        ("standard", {}, 1),
        ("standard", {"reward": "points"}, 13),
    ],
)
def test_a_forfeit_costs_the_worst_that_the_rules_allow(rules, options, loss):
    table = env(rules, on_illegal="forfeit", **options)
    table.reset(options={"dealer": 0})
    table.step(Action.ALONE)
    totals = play_out(table)
    assert totals[1] == -loss and sum(totals[: table.rules.teams]) == 0


def test_a_match_of_passes_is_truncated():
    table = env("four_player")
    table.reset(seed=0)
    for _ in range(200 * 8):
        table.step("pass")
    assert table.last()[1:4] == (0, False, True)


def test_misuse_is_explained():
    with pytest.raises(EuchreError, match="Call reset"):
        env().step(0)
    with pytest.raises(EuchreError, match="Did you mean 'dealer'"):
        env().reset(options={"deeler": 1})
    with pytest.raises(EuchreError, match="Did you mean 'ansi'"):
        env(render_mode="ansii")


def test_rendering_shows_one_seats_cards_or_all(capsys):
    def shown(**options):
        table = env("standard", **options)
        table.reset(options=DEAL)
        text = table.render() or capsys.readouterr().out
        return [card in text for card in ("JH", "AS", "AC", "AD")]

    assert shown(render_mode="ansi") == shown(render_mode="human") == [True, False, False, False]
    assert shown(render_mode="ansi", render_view=2) == [False, False, True, False]
    assert shown(render_mode="ansi", render_view="all") == [True] * 4


def test_a_seats_picture_does_not_change_with_cards_that_it_cannot_see():
    def picture(hands, render_view):
        table = env("standard", render_mode="rgb_array", render_view=render_view)
        table.reset(options=DEAL | {"hands": hands})
        return table.render()

    swapped = [HANDS[0], HANDS[2], HANDS[1], HANDS[3]]
    assert np.array_equal(picture(HANDS, 0), picture(swapped, 0))
    assert not np.array_equal(picture(HANDS, "all"), picture(swapped, "all"))


def test_each_seat_gets_its_own_observation_even_if_a_wrapper_moves_the_turn():
    table = TerminateIllegalWrapper(env("standard", "hand"), illegal_reward=-1)
    table.reset(seed=0)
    table.step(int(table.last()[0]["action_mask"].argmin()))
    for name in table.agent_iter():
        own = table.unwrapped.view(name).observation()
        assert np.array_equal(table.last()[0]["observation"], own)
        table.step(None)
