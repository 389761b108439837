"""A review as one HTML page: the costliest mistakes in cards, and the rest folded away."""

from collections.abc import Iterable, Sequence

from euchre_env.engine import Action, View
from euchre_env.envs.rendering import captions
from euchre_env.records.replaying import ReplayedHand
from euchre_env.records.transcript import hand_lines, hand_title, kind_of_game, seat_names
from euchre_env.review import report
from euchre_env.review.judge import Review, Verdict
from euchre_env.support.pages import element, page, table

SHOWN = 5
STYLE = """
article { margin: 1rem 0; padding: .1rem 1rem .8rem; border-radius: 10px; background: #e8f3ec; }
h3, article p { margin: .5rem 0; }
summary { padding: .3rem 0; cursor: pointer; }
.rows, .cards { display: flex; flex-wrap: wrap; gap: .3rem; align-items: start; }
.rows { column-gap: 2rem; }
.cards { padding: 3px; }
figure { margin: 0; max-width: 100%; }
figcaption, small { color: #3d4d44; font-size: .8rem; }
.cards > span { display: grid; justify-items: center; max-width: 7rem; text-align: center; }
.card { width: 2.6rem; border: 1px solid #777; border-radius: 5px; background: #fff;
  font: 700 1.05rem/3.5rem Georgia, serif; font-variant-emoji: text; }
.red { color: #c2182b; }
.made { box-shadow: 0 0 0 3px #c2182b; }
.best { box-shadow: 0 0 0 3px #177245; }
"""


def review_page(review: Review, seat: int | None = None, first: int = 1) -> str:
    """With `seat`, it opens with that player's mistakes alone. `first` numbers the first hand."""
    record = review.game.record
    names = seat_names(record.players)
    hands = list(enumerate(zip(review.game.hands, review.hands, strict=True), first))
    mistakes = [
        (verdict, hand_title(hand, number))
        for number, (hand, verdicts) in hands
        for verdict in verdicts
        if verdict.mistake and seat in (None, verdict.view.seat)
    ]
    mistakes.sort(key=lambda pair: -pair[0].points_lost)
    count = f", {SHOWN} of {len(mistakes)}" * (len(mistakes) > SHOWN)
    last, score = first + len(hands) - 1, review.game.score
    standing = captions.dashed(score) if score else "unknown"
    parts = [
        element("p", f"{kind_of_game(record)}. After hand {last} the score is {standing}."),
        element("h2", f"{'The' if seat is None else 'Your'} costliest mistakes{count}"),
        *(_mistake(verdict, title, names) for verdict, title in mistakes[:SHOWN]),
        "" if mistakes else element("p", "None: no move was clearly worse than the judge's."),
        element("h2", "The players"),
        table(report.PLAYER_HEADER, report.player_rows(review)),
        element("h2", "Hand by hand"),
        *(_hand(review, number, hand, verdicts) for number, (hand, verdicts) in hands),
        folded("How moves are judged", element("p", report.method(review))),
    ]
    return page(f"Review of {record.title or 'a game of Euchre'}", parts, STYLE)


def _mistake(verdict: Verdict, title: str, names: Sequence[str]) -> str:
    view = verdict.view
    made, best = (captions.move_in_words(view, move) for move in (verdict.made, verdict.best))
    loss = f"{verdict.points_lost:.2f} ± {verdict.points_ci95:.2f} points"
    heading = f"{names[view.seat]} chose to {made}. Better: {best}."
    cost = f"That cost {loss}. {title}, {verdict.place}."
    return costly_move(view, verdict.made, verdict.best, names, heading, cost)


def costly_move(
    view: View, made: Action, best: Action, names: Sequence[str], heading: str, cost: str
) -> str:
    """A position in cards."""
    marks = {made: ("made", "chosen"), best: ("best", "better")}
    held = captions.by_suit(report.holding(view), view.trump)
    rows = [_figure("The hand", (_card(card, *marks.get(card, ())) for card in held))]
    if view.rules.piles:
        shown = (pile.top for pile in view.piles[1 - view.seat] if pile.top)
        rows.append(_figure("Their table", map(_card, captions.by_suit(shown, view.trump))))
    if view.trick:
        rows.append(_figure("The trick", (_card(card, "", names[by]) for by, card in view.trick)))
    elif view.upcard and view.phase != "play":
        rows.append(_figure("Up card", [_card(view.upcard, "", captions.upcard_fate(view))]))
    for number, trick in enumerate(view.past_tricks[-1:], len(view.past_tricks)):
        rows.append(_figure(f"Trick {number}", (_card(card, "", names[by]) for by, card in trick)))

    facts = [cost, f"{names[view.dealer]} dealt."]
    if view.maker is not None:
        facts.append(f"{names[view.maker]} called {view.trump}{' alone' * view.alone}.")
    if view.past_tricks:
        facts.append(f"Tricks {captions.dashed(view.tricks_won)}.")
    text = element("h3", heading) + element("p", " ".join(facts))
    return f"<article>{text}<div class=rows>{''.join(rows)}</div></article>"


def _figure(caption: str, cards: Iterable[str]) -> str:
    return (
        f"<figure>{element('figcaption', caption)}<div class=cards>{''.join(cards)}</div></figure>"
    )


def _card(card: Action, mark: str = "", note: str = "") -> str:
    colour = "red" if card.suit() in (Action.DIAMONDS, Action.HEARTS) else "black"
    face = f'<span class="card {colour} {mark}">{captions.card_name(card)}</span>'
    return f"<span>{face}{element('small', note)}</span>"


def _hand(review: Review, number: int, hand: ReplayedHand, verdicts: Sequence[Verdict]) -> str:
    marked = [row for row, verdict in enumerate(verdicts) if verdict.mistake]
    count = f"{len(marked) or 'no'} mistake{'s' * (len(marked) != 1)}"
    lines = hand_lines(hand, seat_names(review.game.record.players))
    rows = table(report.DECISION_HEADER, report.decision_rows(review, verdicts), marked)
    title = f"{hand_title(hand, number)}: {count}"
    return folded(title, element("pre", "\n".join(lines)) + rows)


def folded(title: str, contents: str) -> str:
    return f"<details>{element('summary', title)}{contents}</details>"
