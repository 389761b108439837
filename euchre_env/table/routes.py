"""The web table's routes. docs/table.md lists them."""

import mimetypes
import sys
from pathlib import Path
from typing import Annotated, Literal

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from euchre_env.agents.failures import AgentError
from euchre_env.engine import Rules
from euchre_env.engine.events import position_names
from euchre_env.engine.rules import CHOICES, HOUSE_RULES, PRESETS, never_paid
from euchre_env.envs.rendering.captions import game_in_words, who
from euchre_env.errors import EuchreError, HouseRuleError, printable_lines
from euchre_env.records.storage import text_of
from euchre_env.review.advice import consult, fair_adviser
from euchre_env.review.interview import Interview
from euchre_env.review.page import review_page
from euchre_env.review.position import position, read_score
from euchre_env.support.parsing import complaint
from euchre_env.table.game import TableGame
from euchre_env.table.guard import FRAMED, guard, refusal
from euchre_env.table.lobby import Lobby, LobbyFull, NoSuchGame
from euchre_env.table.scene import (
    Json,
    advice_json,
    face_up_json,
    game_json,
    hint_json,
    interview_json,
)


class StaleStep(EuchreError):
    pass


class NewGame(BaseModel, extra="forbid", strict=True):
    rules: str
    seats: list[str | None]  # null for the person's
    adviser: str = "search"


class Position(BaseModel, extra="forbid"):
    rules: str
    hand: str = ""
    upcard: str | None = None
    seat: str = "first"
    score: str | None = None
    moves: str | None = None
    piles: str | None = None
    adviser: str = "search"


class Step(BaseModel, extra="forbid", strict=True):
    step: int  # of the position that the page was showing


class Move(Step):
    move: str


def make_app(lobby: Lobby) -> FastAPI:
    app = FastAPI(openapi_url=None)  # its docs pages would load scripts from other hosts
    app.middleware("http")(guard)
    app.exception_handler(EuchreError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_request)

    @app.get("/api/options")
    def options() -> Json:
        return {
            "preset": lobby.rules.name,
            "house_rules": lobby.rules.house_rules,
            "presets": {name: _preset_json(Rules.preset(name)) for name in PRESETS},
            "choices": CHOICES,
            "agents": [{"name": n, "sees_all_cards": sees} for n, sees in lobby.agents.items()],
        }

    def parsed(rules: str) -> Rules:
        with lobby.loading([]):  # which keeps a warning off the terminal
            return Rules.parse(rules)

    @app.get("/api/rules")
    def check_rules(rules: str) -> Json:
        game = parsed(rules)
        return _values_of(game) | {"never_paid": never_paid(game), "agents": lobby.able(game)}

    @app.get("/api/position")
    def next_question(asked: Annotated[Position, Query()]) -> Json:
        rules, told = parsed(asked.rules), asked.model_dump(exclude={"rules", "seat", "adviser"})
        game: Json = {"game": game_in_words(rules), "preset": rules.name, "deck": rules.deck}
        game["house_rules"] = rules.house_rules
        if asked.seat in position_names(rules):
            return game | interview_json(
                Interview(rules, position_names(rules).index(asked.seat), **told)
            )
        read_score(rules, 0, asked.score)  # so that a bad one is refused before any answer
        seats = [
            {"move": place, "label": who(place).capitalize(), "then": {"seat": place}}
            for place in position_names(rules)
        ]
        question = "Where do you sit? First seat is on the dealer's left."
        return game | {"question": question, "choices": seats}

    @app.get("/api/advice")
    def advice(asked: Annotated[Position, Query()]) -> Json:
        view = position(parsed(asked.rules), **asked.model_dump(exclude={"rules", "adviser"}))
        with lobby.loading([asked.adviser]) as notes:  # others wait for this, so it ends soon
            agent = fair_adviser(asked.adviser, view.rules, 0)
        return advice_json(consult(agent, asked.adviser, view)) | {"notes": notes}

    @app.post("/api/games", status_code=201)
    def open_game(asked: NewGame) -> Json:
        key, notes = lobby.open(parsed(asked.rules), asked.seats, asked.adviser)
        return {"key": key, "notes": notes}

    @app.get("/api/games/{key}")
    def show(key: str) -> Json:
        with lobby.game(key) as game:
            return game_json(game)

    @app.post("/api/games/{key}/move")
    def move(key: str, asked: Move) -> Json:
        with lobby.game(key) as game:
            _at_step(game, asked).play(asked.move)
            return game_json(game)

    @app.post("/api/games/{key}/advance")
    def advance(key: str, asked: Step) -> Json:
        with lobby.game(key) as game:
            _at_step(game, asked).advance()
            return game_json(game)

    @app.post("/api/games/{key}/hint")
    def hint(key: str, asked: Step) -> Json:
        with lobby.game(key) as game:
            return hint_json(*_at_step(game, asked).hint())

    @app.get("/api/games/{key}/hands/{number}")
    def finished_hand(key: str, number: int) -> Json:
        with lobby.game(key) as game:
            return {"scenes": face_up_json(game, number, game.finished_hand(number))}

    @app.post("/api/games/{key}/hands/{number}/review")
    def judge_hand(key: str, number: int) -> Json:
        with lobby.game(key) as game:
            return {"mistakes": sum(verdict.mistake for verdict in game.verdicts(number))}

    @app.get("/api/games/{key}/review.html")
    def review(key: str, first: int, last: int) -> Response:
        with lobby.game(key) as game:
            page = review_page(game.review(first, last), game.person, first)
        return Response(page, media_type="text/html", headers=FRAMED)

    @app.get("/api/games/{key}/record.{kind}")
    def record(key: str, kind: Literal["jsonl", "egn"]) -> Response:
        with lobby.game(key) as game:
            text = text_of(game.record(), as_egn=kind == "egn")
        return Response(text, media_type="text/plain")

    mimetypes.add_type("text/javascript", ".js")  # some systems' tables get it wrong
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _preset_json(rules: Rules) -> Json:
    sizes = {name: getattr(rules, name) for name in ("seats", "teams", "hand_size", "piles")}
    words = {"title": game_in_words(rules), "places": position_names(rules)}
    return sizes | words | {"defaults": _values_of(rules)}


def _values_of(rules: Rules) -> Json:
    return {keyword: getattr(rules, keyword) for keyword in HOUSE_RULES}


def _at_step(game: TableGame, asked: Step) -> TableGame:
    if asked.step != game.step:
        raise StaleStep("The game has moved on since then, so nothing was changed.")
    return game


def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, AgentError):  # its message gives away the deal
        print(f"Error: {printable_lines(error)}", file=sys.stderr)
        return refusal(500, "An agent failed. The terminal that runs `euchre serve` says why.")
    if isinstance(error, HouseRuleError):
        return refusal(400, str(error), field=error.keyword, reason=error.reason)
    statuses: dict[type, int] = {NoSuchGame: 404, StaleStep: 409, LobbyFull: 429}
    return refusal(statuses.get(type(error), 400), str(error))


def _refuse_request(_: Request, error: RequestValidationError) -> Response:
    return refusal(400, complaint(error.errors()[0]))
