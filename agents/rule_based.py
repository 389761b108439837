"""Rules of thumb to copy and improve: euchre eval agents/rule_based.py:RuleBased simple"""

from euchre_env import Action, View
from euchre_env.agents import Agent


class RuleBased(Agent):
    def act(self, view: View) -> Action:
        if view.trump is None:
            return self.call(view)
        if view.phase in ("go_alone", "defend_alone"):
            strong = likely_tricks(view, view.trump) >= 3.6
            return Action.ALONE if strong else view.legal_actions[-1]
        trump = view.trump
        weakest_first = sorted(view.legal_actions, key=lambda card: card.power(trump))
        if view.phase == "discard":
            return weakest_first[0]
        return (
            follow(view, weakest_first, trump) if view.trick else lead(view, weakest_first, trump)
        )

    def call(self, view: View) -> Action:
        suits = [move for move in view.legal_actions if move != Action.PASS]
        best = max(suits, key=lambda suit: likely_tricks(view, suit))
        # A partner is usually good for a trick, and a dear euchre asks for a little more.
        needed = (
            view.rules.tricks / 2
            - 0.4 * (view.rules.seats > 3)
            + 0.15 * (view.rules.euchre_points - 2)
        )
        can_pass = Action.PASS in view.legal_actions
        return Action.PASS if can_pass and likely_tricks(view, best) < needed else best


def likely_tricks(view: View, trump: Action) -> float:
    cards = [*view.hand, *(pile.top for pile in view.piles[view.seat] if pile.top)]
    if view.phase == "order_up" and view.seat == view.dealer and view.upcard:
        cards.append(view.upcard)
    trumps = [card for card in cards if card.suit(trump) == trump]
    bowers = sum(card.rank == "J" for card in trumps)
    aces = sum(card.rank == "A" for card in cards if card not in trumps)
    return 0.6 * len(trumps) + 0.4 * bowers + 0.5 * aces


def lead(view: View, weakest_first: list[Action], trump: Action) -> Action:
    """The maker draws trumps. Anyone else cashes an ace, or leads low."""
    strongest = weakest_first[-1]
    if view.seat == view.maker and strongest.suit(trump) == trump:
        return strongest
    aces = [card for card in weakest_first if card.rank == "A" and card.suit(trump) != trump]
    return (aces or weakest_first)[0]


def follow(view: View, weakest_first: list[Action], trump: Action) -> Action:
    """Leave a partner's trick alone, and otherwise win as cheaply as possible."""
    assert view.winning is not None
    seat, best = view.winning
    winners = [
        card
        for card in weakest_first
        if card.suit(trump) in (trump, best.suit(trump)) and card.power(trump) > best.power(trump)
    ]
    is_partners = seat % view.rules.teams == view.team
    return winners[0] if winners and not is_partners else weakest_first[0]
