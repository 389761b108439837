"""`advance`, on the CPU, against the engine and the encoders; and that it compiles for a GPU."""

import copy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from euchre_env import EuchreError, GameBatch, IllegalActionError, Rules
from euchre_env.agents import make_encoder
from euchre_env.agents.equity import match_equity
from euchre_env.learn import TensorEnv
from euchre_env.learn.tensor import cuda, games

from helpers import any_rules, seeds

MIXED = [
    "standard:bidding=open",
    "four_player:canadian_loner=true,target=7",
    "standard:deck=AKQJT987",
]


def random_outputs(batch, seed):
    return batch.mask.float().multinomial(1, generator=torch.Generator().manual_seed(seed))[:, 0]


def engines_copy(envs, rules):
    rows = envs.views(rules).game
    return rows, GameBatch(rules, games.records_in(envs._games.states))[rows]


def play_forced(batch):
    while (forced := batch.action_mask().sum(1) == 1).any():
        (moving := batch[forced]).step(batch.action_mask()[forced].argmax(1))
        batch.states[forced] = moving.states


def check_against_the_engine(rule_sets, encoder, goal, seed):
    envs = TensorEnv(rule_sets, 6, encoder, seed, goal=goal, critic=True)
    batch, hands = envs.reset(), 0
    for step in range(36):
        before = {rules: engines_copy(envs, rules) for rules in map(Rules.parse, rule_sets)}
        outputs = random_outputs(batch, seed + step)
        after = envs.step(outputs)
        for rules, (rows, engine) in before.items():
            coder, score = make_encoder(encoder, rules), engine.score
            features, actions = coder.encode(engine.views())
            hidden = coder.critic_features(engine.views(all_cards=True))[:, : envs.critic_inputs]
            assert features.tobytes() == batch.features[rows].numpy().tobytes()
            assert hidden.tobytes() == batch.critic_features[rows].numpy().tobytes()
            assert np.array_equal(actions >= 0, batch.mask[rows]) and batch.mask.sum(1).min() > 1
            assert np.array_equal(engine.seat % rules.teams, batch.team[rows])

            engine.step(actions[np.arange(len(rows)), outputs[rows]])
            play_forced(engine)
            paid, going = engine.rewards(), ~engine.hand_over
            if goal == "match":
                worth = match_equity(rules).payoffs(
                    score, engine.states["dealer"], engine.score - score
                )
                paid = np.where(going[:, None], 0, worth)
            assert np.array_equal(paid, after.reward[rows])
            assert np.array_equal(engine.hand_over, after.terminated[rows])
            assert list(engine.views()[going]) == list(envs.views(rules)[going])
        batch, hands = after, hands + after.terminated.sum()
    assert hands >= 6


@given(any_rules, st.data(), st.sampled_from(["points", "match"]), seeds)
@settings(max_examples=40)
def test_it_plays_and_encodes_as_the_engine_and_the_encoders_do(rules, data, goal, seed):
    names = ["relative", "scored", "history", "rules", *["odds"] * bool(rules.piles)]
    check_against_the_engine([rules], data.draw(st.sampled_from(names)), goal, seed)


@pytest.mark.parametrize("goal", ["points", "match"])
@pytest.mark.parametrize(
    ("rule_sets", "encoder"), [(MIXED, "rules"), (["two_player"], "odds"), (["tiny"], "history")]
)
def test_mixed_rule_sets_and_the_games_for_two(rule_sets, encoder, goal):
    check_against_the_engine(rule_sets, encoder, goal, seed=0)


def test_hands_for_the_match_start_at_the_scores_that_matches_reach():
    envs, rules = TensorEnv("standard", 20_000, seed=0, goal="match"), Rules.preset("standard")
    envs.reset()
    _, dealt = engines_copy(envs, rules)
    dealer = dealt.states["dealer"]
    expected = match_equity(rules).draw_scores(dealer, np.random.default_rng(1))
    for team in 0, 1:
        ours, theirs = (each[dealer % 2 == team] for each in (dealt.score, expected))
        assert ours.mean(0) == pytest.approx(theirs.mean(0), abs=0.15) and ours.max() == 9


def test_the_default_encoder_shows_what_the_reward_depends_on():
    made = TensorEnv("standard", 1), TensorEnv("standard", 1, goal="match"), TensorEnv(MIXED, 3)
    assert [envs.encoder for envs in made] == ["relative", "scored", "rules"]


def test_nothing_is_overwritten_and_no_hidden_card_is_given_unasked():
    envs = TensorEnv("standard", 8, seed=0)
    first = envs.reset()
    kept = copy.deepcopy(first)
    envs.step(random_outputs(first, 0))
    assert all(map(torch.equal, first, kept)) and first.critic_features.shape == (8, 0)
    assert not any(view.shows_all_cards for view in envs.views())


def test_a_copy_has_games_of_its_own():
    envs = TensorEnv("standard", 8, seed=0)
    outputs, before = random_outputs(envs.reset(), 0), list(envs.views())
    (twin := copy.copy(envs)).step(outputs)
    assert list(envs.views()) == before
    envs.step(outputs)
    assert list(envs.views()) == list(twin.views()) != before


def test_a_seed_repeats_a_reset_deals_on_and_the_arenas_deals_are_not_among_them():
    def hands(envs, seed=None):
        envs.reset(seed)
        return [view.hand for view in envs.views()]

    envs = TensorEnv("standard", 8, seed=0)
    first, second = hands(envs), hands(envs)
    assert hands(envs, 0) == first != second == hands(envs)
    assert first != [view.hand for view in GameBatch.deal("standard", 8, seed=0).views()]
    assert hands(TensorEnv("standard", 8)) != hands(TensorEnv("standard", 8))


@pytest.mark.parametrize("output", [-1, 0, 32, 2**40])
def test_an_illegal_output_moves_no_game(output):
    envs = TensorEnv("standard", 3, seed=0)
    outputs, before = random_outputs(envs.reset(), 0), list(envs.views())
    outputs[2] = output
    with pytest.raises(IllegalActionError, match=f"Game 2: the output {output} is illegal"):
        envs.step(outputs)
    assert list(envs.views()) == before


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: TensorEnv("standard", 2, "observation"), "encoder for TensorEnv 'observation'"),
        (lambda: TensorEnv("standard", 2, "odds"), "is for two_player"),
        (lambda: TensorEnv(MIXED, 3, "history"), "Set encoder to rules"),
        (lambda: TensorEnv(["standard", "cutthroat"], 2), "do not seat the same players"),
        (lambda: TensorEnv("standard", 0), "num_envs"),
        (lambda: TensorEnv("standard", 2, goal="win"), "Unknown goal"),
        (lambda: TensorEnv("standard", 2, device="abacus"), "no device"),
        (lambda: TensorEnv("standard", 2).step(torch.zeros(2)), "Call reset"),
        (
            lambda: [envs := TensorEnv("standard", 2), envs.reset(), envs.step(torch.zeros(2))],
            "2 integers",
        ),
        (
            lambda: [envs := TensorEnv(MIXED, 3), envs.reset(), envs.views()],
            "Name one of its rule sets",
        ),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(EuchreError, match=message):
        misuse()


def test_a_gpu_that_cannot_step_the_games_is_told_why(monkeypatch):
    def fail(*_):
        raise AttributeError("no row_stack\nand more")

    why, gpu = games.obstacle.__wrapped__, torch.device("cuda")
    monkeypatch.setattr(games, "find_spec", lambda name: None)
    assert "pip install -e '.[gpu]'" in why(gpu)
    monkeypatch.setattr(games, "find_spec", lambda name: True)
    monkeypatch.setattr(games, "plays_as_the_cpu", fail)
    assert why(gpu) == "numba-cuda raised AttributeError: no row_stack"


def test_the_check_of_a_gpu_notices_one_wrong_number(monkeypatch):
    other, error = torch.device("cpu", 0), []

    def launch(device, rows, *arguments):
        games.advance_all(*arguments)
        arguments[-1].reward[-1] += sum(error)

    monkeypatch.setattr(cuda, "shared", torch.Tensor.numpy)
    monkeypatch.setattr(cuda, "launch", launch)
    assert games.plays_as_the_cpu(other, [Rules.preset("standard")], "history")
    error.append(1e-6)
    assert not games.plays_as_the_cpu(other, [Rules.preset("standard")], "history")


@pytest.mark.slow
def test_it_compiles_for_a_gpu(monkeypatch):
    """One kernel serves all rules and encoders. 7.5 is a T4, the oldest card that CUDA 13 has."""
    pytest.importorskip("numba_cuda")
    import numba.cuda
    from numba.cuda.typing.typeof import typeof

    given, card = [], SimpleNamespace(compute_capability=(7, 5))
    monkeypatch.setattr(games, "advance_all", lambda *arguments: given.append(arguments))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: card)
    TensorEnv("two_player", 2, "odds").reset()
    TensorEnv(MIXED, 3, goal="match", critic=True).reset()
    (signature,) = {tuple(map(typeof, arguments)) for arguments in given}
    ptx, _ = numba.cuda.compile_ptx(cuda.grid_kernel().py_func, signature, cc=(7, 5))
    assert ".target sm_75" in ptx and "popc" in ptx
