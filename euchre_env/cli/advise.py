"""`euchre advise`"""

from typing import Annotated

from typer import Option

from euchre_env.cli.options import AGENT_HELP, Json, RulesOption
from euchre_env.cli.output import agents_running, print_json, show

_MOVES = "Everyone's so far, without a discard that you did not see. By default, passes."
_PILES = "For two_player, your four face-up cards and then theirs. Once played: KH/9S."


def advise(
    hand: Annotated[str, Option(help='Your cards, as in "JH JD AH 10c A♠".')],
    upcard: Annotated[str | None, Option(help="The card turned up.")] = None,
    seat: Annotated[str, Option(help="Your place in the bidding, as in second or S2.")] = "first",
    score: Annotated[str | None, Option(help="Your team's first, as in 8-6.")] = None,
    moves: Annotated[str | None, Option(help=_MOVES)] = None,
    piles: Annotated[str | None, Option(help=_PILES)] = None,
    rules: RulesOption = None,
    adviser: Annotated[str, Option(help=AGENT_HELP)] = "search",
    seed: Annotated[int, Option(help="Decides the deals that are sampled.")] = 0,
    as_json: Json = False,
) -> None:
    """Say what to do in one position, and why."""
    from euchre_env.agents.loading import rules_for
    from euchre_env.review.advice import advise as consult
    from euchre_env.review.position import position
    from euchre_env.review.report import advice_text

    view = position(rules_for([adviser], rules), hand, upcard, seat, score, moves, piles)
    with agents_running():
        advice = consult(view, adviser, seed)
    if as_json:
        print_json(advice.to_json())
    else:
        show(advice_text(advice))
