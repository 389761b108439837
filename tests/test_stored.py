"""Versioned behaviour that must not change, and stored files that must always load."""

import hashlib
import json
from pathlib import Path
from shutil import copytree

import gymnasium
import numpy as np
import pytest

from euchre_env import Rules, VectorEnv, View
from euchre_env.agents import make_agent
from euchre_env.agents.neural.encoder import make_encoder
from euchre_env.arena import evaluate, run_league
from euchre_env.arena.evaluation import run_all
from euchre_env.arena.suites import Suite
from euchre_env.arena.workers import Workers
from euchre_env.learn import compare, sweep, train
from euchre_env.learn.run.attributes import _unpacked
from euchre_env.learn.run.config_file import read_config
from euchre_env.learn.run.folder import read_checkpoint
from euchre_env.records import read_games, replay
from euchre_env.support.hashing import content_hash
from euchre_env.support.migrations import attributes_in

from helpers import PRESETS, house_variant

FORMAT_1 = Path(__file__).parent / "stored" / "format-1"
RELEASE_2, RELEASE_3 = FORMAT_1.with_name("release-2"), FORMAT_1.with_name("release-3")
TRACES = {
    "four_player": "6fd017edeede",
    "standard": "c7836ca2a52f",
    "two_player": "edcf64e7e4f3",
    "three_player": "e4b5677c5297",
    "cutthroat": "9aac16817564",
    "six_player": "40bef6cd073e",
}


@pytest.mark.parametrize("preset", PRESETS)
def test_version_0_of_the_environment_and_version_1_of_the_suites_do_not_change(preset):
    """If this fails, old figures no longer compare: add a new version beside the old."""
    trace = hashlib.sha256()
    for name, games, steps in ("simple", 50, 300), ("heuristic", 200, 300), ("pimc:deals=3", 2, 60):
        envs, agent = (
            VectorEnv(preset, games, seed=0, episode="match"),
            make_agent(name, preset, seed=0),
        )
        envs.reset()
        for _ in range(steps):
            trace.update(
                b"".join(np.ascontiguousarray(a) for a in envs.step(agent.act_batch(envs.views())))
            )
    assert trace.hexdigest()[:12] == TRACES[preset]


def test_a_stored_run_still_loads_and_resumes(tmp_path):
    run = copytree(FORMAT_1, tmp_path / "run")
    result = evaluate(run, "simple", "standard", deals=500)
    assert result.points_per_hand == pytest.approx(-0.385)  # as release 0.3 measures it
    report = train(run / "config.yaml", run_dir=str(run), hands=8064, resume=True, quiet=True)
    assert report["hands"] == 8064


@pytest.mark.parametrize(("asked", "hands"), [(8064, 8064), (100, 8000)])
def test_a_stored_run_takes_a_larger_budget_from_any_config(asked, hands, tmp_path):
    run = copytree(FORMAT_1, tmp_path / "run")
    config = read_config(run / "config.yaml") | {"hands": asked, "run_dir": str(run)}
    assert train(config, resume=True, quiet=True)["hands"] == hands


def test_a_stored_run_from_saved_weights_resumes_with_no_newer_default(tmp_path):
    run = copytree(FORMAT_1.with_name("start-from-1"), tmp_path / "run")
    report = train(run / "config.yaml", run_dir=str(run), hands=640, resume=True, quiet=True)
    assert (report["config"]["critic_warmup"], report["hands"]) == (0, 640)


@pytest.mark.parametrize(
    ("name", "trace"),
    [
        ("relative", "d8215e718e12"),
        ("scored", "aac89a4d1d7e"),
        ("history", "7ec7cba8755f"),
        ("odds", "b2bafb18cb5b"),
        ("rules", "599e88f35cbf"),
    ],
)
def test_the_encoders_that_stored_weights_rely_on_do_not_change(name, trace):
    seen, house = hashlib.sha256(), [house_variant("standard:deck=AKQJT98", n) for n in range(4)]
    for rules in {"odds": ["two_player"], "rules": [*PRESETS, *house]}.get(name, PRESETS):
        envs, encoder = VectorEnv(rules, 20, seed=0, episode="match"), make_encoder(name, rules)
        agent = make_agent("heuristic", rules, seed=0)
        envs.reset()
        for _ in range(200):
            seen.update(b"".join(encoder.encode(envs.views())))
            envs.step(agent.act_batch(envs.views()))
    assert seen.hexdigest()[:12] == trace


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("games.jsonl", [(0, 8), (0, 4), (7, 17), (0, 3, 2), (0, 3, 2), (0, 8)]),
        ("game.egn", [(0, 4)]),
    ],
)
def test_stored_games_still_replay(name, scores):
    assert [replay(game).score for game in read_games(FORMAT_1 / name)] == scores


def test_a_suite_gives_the_released_result():
    """Against the opponents that draw nothing at random."""
    legs = Suite("three_player-v1", "simple").evaluations
    run_all(
        legs := [leg for leg in legs if leg.job.agents[1] in ("simple", "heuristic")], Workers()
    )
    found = [leg.result().points_per_hand for leg in legs]
    assert found == pytest.approx([0, -0.1055666667, -0.0882352941], abs=1e-9)


@pytest.mark.parametrize(
    ("suite", "points"),
    [
        ("partners-v1", [-26, -17.5, -16, -15, -28.5, -22.5, -20]),
        ("partners-v2", [-24, -20, -20.5, -10, -18.5, -20, -24, -9]),
    ],
)
def test_the_partners_of_a_suite_play_as_released(suite, points):
    legs = Suite(suite, "simple", share=0.001).evaluations
    run_all(legs := [leg for leg in legs if "careless" not in leg.job.agents[2]], Workers())
    assert [2 * float(leg.tally.scores()[0].sum()) for leg in legs] == points


def test_version_0_of_the_gymnasium_environments_does_not_change():
    name, options = "euchre_env.envs:Euchre-v0", {"rules": "standard", "opponent": "heuristic"}
    single, many = gymnasium.make(name, **options), gymnasium.make_vec(name, 6, **options)
    seen = [hashlib.sha256(), hashlib.sha256()]
    _, info = single.reset(seed=3)
    for _ in range(150):
        observation, *outcome, info = single.step(int(info["action_mask"].argmax()))
        seen[0].update(observation.tobytes() + repr(tuple(outcome)).encode())
        if any(outcome[1:]):
            _, info = single.reset()
    _, info = many.reset(seed=3)
    for _ in range(80):
        *arrays, info = many.step(info["action_mask"].argmax(1))
        seen[1].update(b"".join(arrays))
    assert [trace.hexdigest()[:12] for trace in seen] == ["2e42a655e7ad", "33ca66f520b9"]


@pytest.mark.parametrize("algorithm", ["ppo", "nfsp", "rnad", "deep_cfr", "vine"])
def test_a_run_of_release_2_resumes_with_its_optimizers_state(algorithm, tmp_path):
    def adam_steps():
        saved = attributes_in(read_checkpoint(run / "checkpoint.pt"), 0, {"optimizer": None})
        saved = saved["optimizer"]
        return _unpacked(saved, "cpu")["Adam"]["state"][0]["step"]

    run = copytree(RELEASE_2 / algorithm, tmp_path / "run")
    before = adam_steps()
    assert train(run / "config.yaml", hands=80, resume=True, quiet=True)["hands"] == 80
    assert before < adam_steps() < 1.5 * before


def test_a_sweep_of_release_2_is_compared_and_goes_on(tmp_path):
    out = copytree(RELEASE_2 / "sweep", tmp_path / "sweep")
    before = {path: path.read_bytes() for path in out.glob("*/*")}
    (group,) = compare(out)["groups"]
    assert (group["seeds"], group["paired"]) == ([0, 1], False)
    config = read_config(out / "seed-0/config.yaml")
    assert sweep(config, {"seed": [0, 1, 2]}, out, quiet=True)["complete"]
    assert {path: path.read_bytes() for path in before} == before
    (longer,) = compare(out)["groups"]
    assert sorted(longer["seeds"]) == [0, 1, 2] and set(group["by_run"]) < set(longer["by_run"])


def test_a_view_of_release_2_is_read():
    view = View.from_json((RELEASE_2 / "view.json").read_text())
    assert view.describe().splitlines() == (RELEASE_2 / "view.txt").read_text().splitlines()


@pytest.mark.parametrize(("name", "points"), [("recurrent", -0.2083333), ("rule-sets", -0.8479532)])
def test_a_run_of_release_3_plays_as_it_did_and_resumes(name, points, tmp_path):
    run = copytree(RELEASE_3 / name, tmp_path / "run")
    stored = json.loads((run / "report.json").read_text())
    again = evaluate(run, "simple", matches=10)
    assert again.points_per_hand == pytest.approx(points)  # as that release measures it
    report = train(run / "config.yaml", hands=160, resume=True, quiet=True)
    assert report["hands"] >= 160 and report["curve"][: len(stored["curve"])] == stored["curve"]
    assert (stored["config"] | {"hands": 160}).items() <= report["config"].items()


def test_the_snapshots_of_release_3_play():
    early, last = sorted((RELEASE_3 / "rule-sets/snapshots").iterdir())
    results = (
        evaluate(RELEASE_3 / "rule-sets", old, "standard", deals=50) for old in (early, last)
    )
    assert [result.by_deal.any() for result in results] == [True, False]


def test_a_sweep_of_release_3_goes_on_and_is_compared_deal_by_deal(tmp_path):
    out = copytree(RELEASE_3 / "sweep", tmp_path / "sweep")
    before = {path: path.read_bytes() for path in out.glob("*/*")}
    config = read_config(out / "seed-0/config.yaml")
    assert sweep(config, {"seed": [0, 1, 2]}, out, quiet=True)["complete"]
    assert {path: path.read_bytes() for path in before} == before
    (group,) = compare(out)["groups"]
    assert (sorted(group["seeds"]), group["paired"]) == ([0, 1, 2], True)


@pytest.mark.parametrize(
    ("name", "agents", "deals", "points"),
    [
        ("batched", ["heuristic", "random"], 20, 1.375),
        ("by-deal", ["pimc:deals=2", "simple"], 3, -2 / 3),
    ],
)
def test_the_deals_that_release_3_kept_are_not_played_again(
    name, agents, deals, points, tmp_path, monkeypatch
):
    monkeypatch.delattr("euchre_env.agents.seating.Seating.hands")
    out = copytree(RELEASE_3 / name, tmp_path / "out")
    result = evaluate(*agents, "standard", deals=deals, seed=3, out=out)
    assert result.points_per_hand == pytest.approx(points)


def test_the_pairings_that_release_3_kept_are_not_played_again(tmp_path, monkeypatch):
    monkeypatch.delattr("euchre_env.agents.seating.Seating.hands")
    out = copytree(RELEASE_3 / "league_out", tmp_path / "out")
    league = run_league(["heuristic", "simple", "random"], "standard", deals=10, seed=3, out=out)
    assert [row["rating"] for row in league["ratings"]] == pytest.approx([0, -7 / 30, -7 / 6])


def test_the_rules_in_an_agent_keep_the_identity_that_release_3_gave_them():
    assert hash(rules := Rules.preset("standard"))
    assert content_hash(rules) == "sha256:92121d04e016ea4e"
