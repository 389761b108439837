import numpy as np
import pytest

from euchre_env import EuchreError, GameBatch, Rules, ViewBatch, makers_tricks, solve
from euchre_env.agents.neural.encoder import ENCODERS, RelativeEncoder, make_encoder
from euchre_env.agents.neural.features import critic_layout, feature_layout

from helpers import positions

STANDARD = Rules.preset("standard")


@pytest.mark.parametrize("seed", range(8))
def test_the_critic_is_told_the_other_hands_and_the_face_up_result(seed):
    encoder, layout = RelativeEncoder(STANDARD), critic_layout(STANDARD)
    in_play = [g.copy() for g in positions(STANDARD, seed) if g.view(0).phase == "play"]
    assert in_play
    for game in in_play:
        view = game.view(game.seat, all_cards=True)
        (row,) = encoder.critic_features(ViewBatch.of([view]))
        (own,) = encoder.features(ViewBatch.of([game.view(game.seat)]))
        hands = row[layout["hands"]].reshape(3, -1)
        others = [(view.seat + step) % 4 for step in (1, 2, 3)]
        sizes = [0 if seat in view.sitting_out else view.hand_sizes[seat] for seat in others]
        assert hands.sum(1).tolist() == sizes and hands.sum(0).max() <= 1
        assert not hands.sum(0) @ own[feature_layout(STANDARD)["mine"]]  # the slots are shared
        side = 6 * (view.maker % 2 == view.team)
        # The solve stops once the points are settled, so it tells a euchre, a make and a march.
        (told,) = np.flatnonzero(row[layout["tricks"]]) - side
        assert np.digitize(told, [0, 3, 5, 6]) == np.digitize(makers_tricks(game), [0, 3, 5, 6])
        best = max(solve(game).values())
        assert row[layout["rewards"]] * 3 == pytest.approx([best, -best])


@pytest.mark.parametrize("name", sorted(ENCODERS.keys() - {"odds"}))
def test_views_that_hide_cards_are_refused(name):
    with pytest.raises(EuchreError, match="all_cards=True"):
        make_encoder(name, STANDARD).critic_features(GameBatch.deal(STANDARD, 2, seed=0).views())
