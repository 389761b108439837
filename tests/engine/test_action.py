import pytest

from euchre_env import Action, EuchreError


def test_the_left_bower_is_a_trump_between_the_right_and_the_ace():
    assert (Action.JD.suit(), Action.JD.suit(Action.HEARTS)) == (Action.DIAMONDS, Action.HEARTS)
    cards = [Action.JH, Action.AS, Action.JD, Action.NH, Action.AH]
    ranked = sorted(cards, key=lambda card: card.power("hearts"))
    assert " ".join(map(str, ranked)) == "AS 9H AH JD JH"


@pytest.mark.parametrize("trump", [None, Action.NH, Action.PASS, Action.ALONE])
def test_only_a_suit_can_be_trump(trump):
    with pytest.raises(EuchreError, match="trump must be a suit"):
        Action.JD.power(trump)
