from collections import Counter

import pytest

from euchre_env import Action, EuchreError, Game, GameBatch, Rules
from euchre_env.agents import Agent, make_agent
from euchre_env.arena import evaluate

from helpers import PRESETS, positions


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("better", "worse"), [("heuristic", "simple"), ("simple", "random")])
@pytest.mark.slow
def test_the_baselines_are_clearly_ordered(preset, better, worse):
    result = evaluate(better, worse, preset, deals=20_000)
    assert result.points_per_hand > 3 * result.ci95


@pytest.mark.parametrize(
    ("agent", "opponent", "deals"),
    [
        ("pimc:deals=20", "simple", 150),
        ("ismcts:simulations=200", "random", 60),
        ("oracle", "heuristic", 150),
    ],
)
@pytest.mark.slow
def test_search_is_strong(agent, opponent, deals):
    result = evaluate(agent, opponent, "standard", deals=deals)
    assert result.points_per_hand > result.ci95
    assert ("(sees all cards)" in str(result)) == (agent == "oracle")


def test_heuristic_calls_less_as_a_euchre_costs_more():
    results = [
        evaluate("heuristic", "heuristic", f"four_player:euchre_points={n}", deals=2000)
        for n in (1, 2, 4, 8)
    ]
    calls = [result.agents[0].by_position["all"]["euchre_rate"] for result in results]
    assert calls == sorted(calls, reverse=True) and calls[0] > 2 * calls[-1]


def heuristic_choices():
    """Each view that `heuristic` meets in some hands against itself, with its move."""
    games, agent = GameBatch.deal("standard", 400, seed=0), make_agent("heuristic", "standard")
    while not games.hand_over.all():
        views = games.views()
        moves = agent.act_batch(views)
        yield from ((view, Action(move)) for view, move in zip(views, moves, strict=True))
        games.step(moves)


def test_heuristic_keeps_the_usual_rules_of_thumb():
    seen = Counter()
    for view, move in heuristic_choices():
        trump, legal = view.trump, view.legal_actions
        plain = [card for card in legal if card.is_card and card.suit(trump) != trump]
        if view.phase == "discard" and plain:
            seen["buries no trump"] += 1
            assert move in plain
        if len(view.trick) == 3 and not view.sitting_out:
            led, (seat, best) = view.trick[0].action.suit(trump), view.winning
            rivals = [card for card in legal if card.suit(trump) in (led, trump)]
            winners = {card for card in rivals if card.power(trump) > best.power(trump)}
            if winners and winners != set(legal):
                seen[f"last to play, partner winning: {seat % 2 == view.team}"] += 1
                assert (move in winners) == (seat % 2 != view.team)
        if view.phase == "go_alone" and sum(c.suit(trump) == trump for c in view.hand) <= 1:
            seen["no loner on one trump"] += 1
            assert move == Action.PARTNER
    assert len(seen) == 4 and min(seen.values()) >= 5


@pytest.mark.parametrize(
    "spec",
    [
        "random",
        "heuristic",
        "pimc:deals=3",
        "ismcts:simulations=50",
        "openspiel:bot=random",
        "pretrained",
        "search:samples=8",
    ],
)
def test_a_move_depends_only_on_the_view_and_the_seed(spec):
    for game in positions("standard", 5):
        view = game.view(game.seat)
        first, second = (make_agent(spec, "standard", seed=1) for _ in range(2))
        assert first.act(view) == second.act(view) in view.legal_actions
        opinions = first.analyse(view)
        assert tuple(opinions) == view.legal_actions
        assert sum(opinion.probability for opinion in opinions.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "rules", ["standard", "standard:defend_alone=always,stick_the_dealer=false"]
)
def test_any_openspiel_bot_takes_a_seat(rules, tmp_path):
    bot = tmp_path / "bot.py"
    bot.write_text(
        "import pyspiel\ndef make(seat, seed): return pyspiel.make_uniform_random_bot(seat, seed)"
    )
    result = evaluate("heuristic", f"openspiel:bot={bot}:make", rules, deals=100)
    assert result.points_per_hand > 1


@pytest.mark.parametrize("name", ["openspiel", "openspiel_oracle"])
def test_openspiels_search_plays_and_is_labelled(name):
    result = evaluate(f"{name}:simulations=20", "random", "standard", deals=20)
    assert result.complete and result.agents[0].sees_all_cards == ("oracle" in name)


def test_openspiel_refuses_rules_that_it_lacks():
    with pytest.raises(EuchreError, match="cannot play four_player"):
        make_agent("openspiel", "four_player")


def test_split_gives_each_part_its_decisions_and_only_its_cards():
    class Fair(Agent):
        def act(self, view):
            assert not view.shows_all_cards and view.phase in ("discard", "play")
            return view.legal_actions[0]

    agent = make_agent("split", "standard", bid="oracle", play=Fair())
    assert evaluate(agent, "random", "standard", deals=10).agents[0].sees_all_cards


def test_oracle_says_that_it_needs_every_card():
    game = Game(Rules.preset("standard"), 0)
    with pytest.raises(EuchreError, match="all_cards=True"):
        make_agent("oracle", game.rules).act(game.view(game.seat))
    assert isinstance(
        make_agent("oracle", game.rules).act(game.view(game.seat, all_cards=True)), Action
    )
