"""One contract for agents, wherever they sit."""

import gymnasium
import numpy as np
import pytest

from euchre_env import Action, EuchreError, Game, GameBatch, Rules, ViewBatch
from euchre_env.agents import Agent, make_agent, play_out
from euchre_env.arena import AgentError, evaluate
from euchre_env.learn import train
from euchre_env.table.game import TableGame

ENV_ID = "euchre_env.envs:Euchre-v0"
TALLY = {}


class Diarist(Agent):
    """Fails unless it is asked for every move of one seat, in order, and told of each end."""

    def __init__(self):
        self.made, self.seat = {}, None
        TALLY["open"] += 1

    def act(self, view):
        return self.note(view, key=None)

    def note(self, view, key):
        self.check(view, key)
        move = view.legal_actions[int(self.rng.integers(len(view.legal_actions)))]
        self.made[key].append(move)
        return move

    def check(self, view, key):
        assert self.seat in (None, view.seat)
        self.seat = view.seat
        own = [move.action for move in view.history if move.seat == view.seat]
        assert own == self.made.setdefault(key, [])

    def end_hand(self, view):
        key = view.game if self.plays_batches else None
        self.check(view, key)
        del self.made[key]
        TALLY["ends"] += 1

    def close(self):
        TALLY["open"] -= 1


class BatchDiarist(Diarist):
    def act_batch(self, views):
        return [self.note(view, game) for view, game in zip(views, views.game, strict=True)]


def in_play_out(name):
    play_out(GameBatch.deal("standard", 20, seed=0), [name] * 4)


def as_contestant(name):
    evaluate(name, "random", "standard", matches=2)


def as_partner(name):
    evaluate("random", "simple", "six_player", deals=10, partner=name)


def in_training(name):
    sizes = {"hands": 80, "batch_hands": 40, "hidden": [4], "eval_deals": 8, "final_deals": 2}
    train(
        opponents=[name, "self"], partner=name, processes=1, baselines="random", quiet=True, **sizes
    )


def in_gymnasium(name):
    single = gymnasium.make(ENV_ID, opponent=name)
    _, info = single.reset(seed=0)
    for step in range(60):
        *_, ended, _, info = single.step(Action.SC if step == 20 else info["action_mask"].argmax())
        if ended or step == 40:
            _, info = single.reset()
    single.close()


def in_make_vec(name):
    envs = gymnasium.make_vec(ENV_ID, 5, opponent=name, episode="hand")
    _, infos = envs.reset(seed=0)
    for step in range(30):
        infos = envs.step([Action.SC] * 5 if step == 9 else infos["action_mask"].argmax(1))[-1]
    envs.close()


def at_the_table(name):
    table = TableGame(Rules.preset("standard"), [name] * 4, "simple", seed=0)
    while not table.outcome:
        table.advance()
    table.close()


@pytest.mark.parametrize("kind", [Diarist, BatchDiarist])
@pytest.mark.parametrize(
    "place",
    [in_play_out, as_contestant, as_partner, in_training, in_gymnasium, in_make_vec, at_the_table],
)
def test_an_agent_may_keep_a_memory(place, kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TALLY.update(open=0, ends=0)
    place(f"{__name__}:{kind.__name__}")
    assert TALLY["ends"] > 10 and TALLY["open"] == 0


def test_forced_moves_are_skipped_only_for_the_class_that_says_so():
    choices = []

    class Skips(Agent):
        skips_forced_moves = True

        def act(self, view):
            choices.append(len(view.legal_actions))
            return view.legal_actions[-1]

    class Rewritten(Skips):
        def act(self, view):
            return super().act(view)

    for kind, fewest in (Skips, 2), (Rewritten, 1):
        evaluate(kind, "random", deals=10)
        assert min(choices) == fewest


def test_one_position_is_branched_many_times_and_played_out():
    games = GameBatch.of([Game("standard", 0)])[np.zeros(100_000, int)]
    play_out(games, ["random"] * 4)
    assert games.hand_over.all() and set(np.unique(games.rewards())) == {-4, -2, -1, 1, 2, 4}


@pytest.mark.parametrize("agents", [["simple"] * 3, "simple", ["simple"] * 3 + ["simpel"]])
def test_a_bad_lineup_moves_no_game(agents):
    games = GameBatch.deal("standard", 2, seed=0)
    with pytest.raises(EuchreError, match=r"4 agents|Did you mean"):
        play_out(games, agents)
    assert games.game(0).history == ()


def test_a_wrong_shape_in_make_vec_names_the_agent_and_the_shape():
    class Short(Agent):
        def act_batch(self, views):
            return np.full(1, Action.PASS)

    with pytest.raises(AgentError, match=r"Short returned .* shape \(1,\)"):
        gymnasium.make_vec(ENV_ID, 50, opponent=Short).reset(seed=0)


@pytest.mark.parametrize(
    "spec", ["random", "simple", "heuristic", "pretrained", "pimc", "ismcts", "search", "split"]
)
def test_a_built_in_refuses_a_view_off_turn_and_passes_over_an_ended_hand(spec):
    agent, game = make_agent(spec, "standard", 0), Game("standard", 0)
    with pytest.raises(EuchreError, match="cannot act"):
        agent.act_batch(ViewBatch.of([game.view(game.seat), game.view((game.seat + 1) % 4)]))
    ended = GameBatch.deal("standard", 1, seed=0)
    play_out(ended, ["heuristic"] * 4)
    games = GameBatch.of([ended.game(0), game])
    games.step(agent.act_batch(games.views()))
    assert games.game(0).history == ended.game(0).history and len(games.game(1).history) == 1
