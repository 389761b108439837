import random

import pytest

from euchre_env import Action, Game, Rules
from euchre_env.agents.external.openspiel import THEIR_ACTIONS, THEIR_NUMBER, deal_state, load_game


@pytest.mark.parametrize("stick", [True, False])
@pytest.mark.parametrize("defend_alone", ["never", "always"])
def test_seats_legal_moves_and_returns_match(stick, defend_alone):
    rules = Rules.preset("standard", stick_the_dealer=stick, defend_alone=defend_alone)
    their_game, outcomes = load_game(rules), set()
    for seed in range(1500):
        game, rng = Game(rules, seed), random.Random(seed)
        state, early_discard = deal_state(their_game, game), None
        while not game.hand_over:
            theirs = {THEIR_ACTIONS[number] for number in state.legal_actions()}
            ours = game.legal_actions()
            if Action.ALONE in ours and Action.ALONE not in theirs:
                # OpenSpiel asks for the discard before the question of a loner.
                early_discard = state.current_player(), theirs, rng.choice(sorted(theirs))
                state.apply_action(THEIR_NUMBER[early_discard[2]])
            elif game.view(0).phase == "discard":
                assert (game.seat, set(ours)) == early_discard[:2]
                game.play(early_discard[2])
            else:
                assert (game.seat, set(ours)) == (state.current_player(), theirs)
                move = (
                    Action.PASS if Action.PASS in ours and rng.random() < 0.6 else rng.choice(ours)
                )
                game.play(move)
                state.apply_action(THEIR_NUMBER[move])
        lead = game.hand_points[0] - game.hand_points[1]
        assert state.is_terminal() and state.returns() == [lead, -lead, lead, -lead]
        outcomes.add(abs(lead))
    assert outcomes == {1, 2, 4} | (set() if stick else {0})
