"""A review as tables, and as one HTML page."""

from collections.abc import Sequence

from euchre_env.engine.action import spell
from euchre_env.envs.rendering.captions import by_suit, dashed
from euchre_env.pages import element, page, table
from euchre_env.records.transcript import hand_lines, seat_names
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
        f"Each choice is judged from its player's view alone, by playing out {review.samples:,} "
        "likely deals. Points lost are weighed by what they are worth at the score, and come with "
        "a 95% interval. Match lost is the fall in the chance of winning. A mistake is a loss of "
        f"over {STANDARD_ERRORS} standard errors. A move is not judged if the record does not give "
        "its player's cards."
    )


def hand_title(review: Review, number: int) -> str:
    return f"Hand {number}, at {dashed(review.game.hands[number - 1].score)}"


def decision_rows(review: Review, verdicts: Sequence[Verdict]) -> list[list[str]]:
    names = seat_names(review.game.record.players)
    return [[names[verdict.view.seat], *_cells(verdict)] for verdict in verdicts]


def _cells(verdict: Verdict) -> list[str]:
    view = verdict.view
    tops = [pile.top for pile in view.piles[view.seat] if pile.top]
    holding = spell(tuple(by_suit([*view.hand, *tops], view.trump)))
    moves = [verdict.place, holding, str(verdict.made), str(verdict.best)]
    if verdict.made == verdict.best:
        return [*moves, "0", "", ""]
    points = f"{verdict.points_lost:.3f} ± {verdict.points_ci95:.3f}"
    chance = "" if verdict.chance_lost is None else f"{verdict.chance_lost:.1%}"
    return [*moves, points, chance, "mistake" if verdict.mistake else ""]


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


def review_page(review: Review) -> str:
    record = review.game.record
    parts = [
        element("p", f"{record.rules}. Final score {dashed(review.game.score)}. {method(review)}"),
        table(PLAYER_HEADER, player_rows(review)),
    ]
    for number, (hand, verdicts) in enumerate(zip(review.game.hands, review.hands, strict=True), 1):
        mistakes = [row for row, verdict in enumerate(verdicts) if verdict.mistake]
        parts += [
            element("h2", hand_title(review, number)),
            element("pre", "\n".join(hand_lines(hand, seat_names(record.players)))),
            table(DECISION_HEADER, decision_rows(review, verdicts), mistakes),
        ]
    return page(f"Euchre review: {record.title or ', '.join(record.players)}", parts)
