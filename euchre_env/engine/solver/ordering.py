"""Which cards are worth trying, and which to try first."""

from euchre_env.engine.core.jit import compiled
from euchre_env.engine.solver.position import (
    LANE,
    LANE_STARTS,
    TRUMP_SHIFT,
    TRUMPS,
    Node,
    Search,
    above,
    up_to,
)


@compiled
def list_moves(search: Search, node: Node) -> tuple[int, int]:
    """Choose the cards to try. Return 1 for the makers or the defenders if this trick is theirs."""
    cards, making = search.playable[node.seat], search.making[node.seat]
    if node.to_play == search.players:
        node.untried = distinct(search, cards, 0)
        node.promising = promising_leads(search, node)
        return (making, 1 - making) if node.promising else (0, 0)
    node.untried = distinct(search, cards & node.led if cards & node.led else cards, node.best)
    node.promising, takes_it = promising_plays(search, node)
    return (making, 1 - making) if takes_it else (1 - making, making)


@compiled
def distinct(search: Search, cards: int, best: int) -> int:
    """One card from each run that no card still in play separates: the rest play the same."""
    live = search.live | best
    plain = cards & ~search.covering
    dividers = live ^ plain
    gaps = LANE_STARTS * LANE & ~live
    # Adding a one at the start of each run carries through the gaps up to its first card.
    return (gaps + (dividers << 1 | LANE_STARTS)) & plain | cards & search.covering


@compiled
def later_cards(search: Search, node: Node, led: int) -> tuple[int, int]:
    """The cards that could take the trick, for the friends and the foes who have yet to play."""
    friends = foes = 0
    seat = node.seat
    for _ in range(node.to_play - 1):
        seat = search.after[seat]
        cards = search.playable[seat]
        cards = cards & led if cards & led else cards & TRUMPS
        is_friend = search.making[seat] == search.making[node.seat]
        friends |= cards if is_friend else 0
        foes |= 0 if is_friend else cards
    return friends, foes


@compiled
def promising_leads(search: Search, node: Node) -> int:
    """The leads with which the leader's side can be sure of the trick."""
    winners = 0
    for shift in range(0, TRUMP_SHIFT + 1, 16):
        cards = node.untried & LANE << shift
        if cards:
            friends, foes = later_cards(search, node, LANE << shift)
            winners |= cards & -cards if friends > foes else cards & above(foes)
    return winners


@compiled
def promising_plays(search: Search, node: Node) -> tuple[int, bool]:
    """The cards that win a trick which the side would otherwise lose, or else spare ones."""
    friends, foes = later_cards(search, node, node.led)
    if search.making[node.best_seat] == search.making[node.seat]:
        friends |= node.best
    else:
        foes |= node.best
    winners = node.untried & (node.led | TRUMPS) & above(foes)
    takes_it = winners != 0 or friends > foes
    if winners and friends < foes:
        return winners, takes_it
    # Spare a card that an opponent can beat before one that may yet take a trick.
    return node.untried & up_to(search.owned[search.after[node.seat]]) & ~TRUMPS, takes_it
