"""`euchre review`"""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from euchre_env.cli.options import GameFile, GameNumber, Json
from euchre_env.cli.output import agents_running, print_json, print_table, progress_bar
from euchre_env.support.files import new_file

if TYPE_CHECKING:
    from euchre_env.review.judge import Review


def review(
    file: GameFile,
    game: GameNumber = 1,
    html: Annotated[Path | None, Option(help="Also write the review as a new page.")] = None,
    samples: Annotated[
        int | None, Option(help="Deals to play out for a move. By default, 3 times search's.")
    ] = None,
    policy: Annotated[str, Option(help="The network that plays them out.")] = "pretrained",
    seed: Annotated[int, Option(help="Decides the deals that are sampled.")] = 0,
    as_json: Json = False,
) -> None:
    """Judge each decision of a recorded game from its player's view, and sum up each player."""
    from euchre_env.records.storage import chosen_replay
    from euchre_env.review.judge import review as judge
    from euchre_env.review.page import review_page

    chosen, _ = chosen_replay(file, game, check_all=False)
    with new_file(html) if html else nullcontext() as write:
        with agents_running(), progress_bar(len(chosen.hands)) as advance:
            judged = judge(
                chosen.record, samples=samples, seed=seed, policy=policy, progress=advance
            )
        try:
            if as_json:
                print_json(judged.to_json())
            else:
                _show(judged)
        finally:  # even if the output's pipe has closed
            if write:
                write(review_page(judged))


def _show(judged: "Review") -> None:
    from textwrap import fill

    from euchre_env.records.transcript import hand_title
    from euchre_env.review import report

    for number, (hand, verdicts) in enumerate(zip(judged.game.hands, judged.hands, strict=True), 1):
        rows = report.decision_rows(judged, verdicts)
        print_table(hand_title(hand, number), report.DECISION_HEADER, rows)
    print_table("The players", report.PLAYER_HEADER, report.player_rows(judged))
    print(f"\n{fill(report.method(judged), 100)}")
