"""The smallest useful agent: euchre eval agents/ten_lines.py:TenLines random"""

from euchre_env import Action, View
from euchre_env.agents import Agent


class TenLines(Agent):
    """Calls only when it must, never goes alone, and plays its strongest card."""

    def act(self, view: View) -> Action:
        moves, trump = view.legal_actions, view.trump
        if trump is None:
            return moves[0]  # pass comes first, when it is allowed
        if not moves[0].is_card:
            return moves[-1]  # partner comes after alone
        pick = min if view.phase == "discard" else max
        return pick(moves, key=lambda card: card.power(trump))
