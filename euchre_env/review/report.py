"""Reviews and advice as rows of text, for the terminal and for a page."""

from collections.abc import Sequence
from textwrap import fill

from euchre_env.engine import Action, View
from euchre_env.engine.action import spell
from euchre_env.envs.rendering.captions import by_suit, position_in_words
from euchre_env.errors import printable
from euchre_env.records.transcript import seat_names
from euchre_env.review.advice import Advice
from euchre_env.review.judge import STANDARD_ERRORS, Review, Verdict

DECISION_HEADER = ["player", "when", "holding", "made", "best", "points lost", "match lost", ""]
PLAYER_HEADER = [
    "player",
    "decisions",
    "best move",
    "mistakes",
    "points lost in them",
    "not judged",
]


def method(review: Review) -> str:
    return (
        f"Each choice is judged from its player's view alone, in up to {review.samples:,} "
        "likely deals. Points lost are weighed by what they are worth at the score, and come with "
        "a 95% interval. Match lost is the fall in the chance of winning. A mistake is a loss of "
        f"over {STANDARD_ERRORS} standard errors, and a move that cannot be told from the best is "
        "fine. A move is not judged if the record does not give its player's cards."
    )


def advice_text(advice: Advice) -> str:
    header, rows, legend = advice.table()
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows)]
    said = position_in_words(advice.view), f"{printable(advice.adviser)} says: {advice.advice}"
    return "\n".join([fill(said[0], 80), "", said[1], *lines, fill(legend, 80)])


def decision_rows(review: Review, verdicts: Sequence[Verdict]) -> list[list[str]]:
    names = seat_names(review.game.record.players)
    return [[names[verdict.view.seat], *_cells(verdict)] for verdict in verdicts]


def holding(view: View) -> list[Action]:
    """The cards in the seat's hand, and those that it can play from the table."""
    return [*view.hand, *(pile.top for pile in view.piles[view.seat] if pile.top)]


def _cells(verdict: Verdict) -> list[str]:
    cards = spell(tuple(by_suit(holding(verdict.view), verdict.view.trump)))
    moves = [verdict.place, cards, str(verdict.made), str(verdict.best)]
    if verdict.made == verdict.best:
        return [*moves, "0", "", ""]
    points = f"{verdict.points_lost:.3f} ± {verdict.points_ci95:.3f}"
    chance = "" if verdict.chance_lost is None else f"{verdict.chance_lost:.1%}"
    return [*moves, points, chance, "mistake" if verdict.mistake else "fine" * verdict.is_fine]


def player_rows(review: Review) -> list[list[str]]:
    return [
        [
            name,
            str(player.decisions),
            f"{player.best_moves / player.decisions:.0%}" if player.decisions else "-",
            str(player.mistakes),
            f"{player.points_lost:.2f}",
            str(player.not_judged),
        ]
        for name, player in zip(seat_names(review.game.record.players), review.players, strict=True)
    ]
