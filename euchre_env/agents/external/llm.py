"""A language model behind any server that speaks OpenAI's chat protocol."""

import os
import re
import reprlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from euchre_env.agents.base import Agent, agents_within, draw_key, require_turn
from euchre_env.engine.action import Action, spell
from euchre_env.engine.rules import Rules
from euchre_env.engine.rules_text import RANK_NAMES
from euchre_env.engine.view import View
from euchre_env.errors import EuchreError, IllegalActionError, positive_number, whole_number
from euchre_env.support.files import once_while_frozen, user_path
from euchre_env.support.hashing import digest

PROMPT_VERSION = 1  # it goes up with any change to these, or to what `describe` says
PROMPT = """You are playing Euchre. These are the rules.

$rules

This is the position.

$view

End your answer with a line that says "Move:" and then one of the legal actions."""
AGAIN = 'That names none of the legal actions. Answer with "Move:" and then one of: $legal'

_PATIENCE = {"timeout", "server_retries", "key_variable"}  # these may change on resuming
_RANKS = {name: rank for rank, name in RANK_NAMES.items()} | {"10": "T"}
_MOVES = re.compile(
    rf"\b(?:(?P<rank>(?i:{'|'.join(_RANKS)}|[AKQJT987]))"
    r"(?P<suit>(?i:[ ]of[ ](?:club|diamond|heart|spade)s?\b)|[ ]?[♣♦♥♠]|(?i:[CDHS])\b)"
    r"|(?i:(?P<word>pass|clubs|diamonds|hearts|spades|alone|partner))\b)"
)
_DENIED = re.compile(
    rf"(?i:(?:\b(?:not|never|without|than|instead of)|n't)(?: (?:to|go|play|call|with|my|a|the))*) "
    rf"(?:{_MOVES.pattern}|(?i:order|pick))"
)
_ORDERS_UP = re.compile(r"(?i)\b(?:order|pick)(?: it)?[ _-]up\b")


class LlmAgent(Agent):
    """It is asked about each choice afresh, and remembers nothing.

    Args:
        rules: The game.
        seed: Decides the seed that is sent with each request.
        model: Its name on the server.
        base_url: The server, such as `http://127.0.0.1:8080/v1`. There is no default.
        prompt: A text file to send in place of the usual, with `$view` and perhaps `$rules`.
        retries: How many times to ask again after an answer with no legal move.
        temperature: As for the server, as is `max_tokens`.
        timeout: Seconds for each request.
        server_retries: How many times to try a busy or failing server again.
        key_variable: The environment variable that holds the key, if the server needs one.
    """

    keeps_memory, skips_forced_moves = False, True

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        model: str = "",
        base_url: str = "",
        prompt: str | None = None,
        retries: int = 2,
        temperature: float = 0,
        max_tokens: int = 1024,
        timeout: float = 300,
        server_retries: int = 8,
        key_variable: str = "OPENAI_API_KEY",
    ) -> None:
        super().__init__(rules, seed)
        if not model or not re.fullmatch(r"https?://[^@?\s]+", str(base_url)):
            raise EuchreError(
                "llm needs a model and its server's address, with no key in that, as in "
                "llm:model=NAME,base_url=http://127.0.0.1:8080/v1"
            )
        self.prompt = PROMPT if prompt is None else _read_prompt(user_path(str(prompt)))
        self.retries = whole_number("retries", retries, 0, 100)
        self.request: dict[str, Any] = {
            "model": str(model),
            "temperature": temperature and positive_number("temperature", temperature),
            "max_tokens": whole_number("max_tokens", max_tokens, 1, 10**6),
            "timeout": positive_number("timeout", timeout),
        }
        self.server = base_url, key_variable, whole_number("server_retries", server_retries, 0, 100)
        self.usage, self.transcript = Counter[str](), list[dict[str, Any]]()
        _client(base_url, self._key(), server_retries)

    def act(self, view: View) -> Action:
        require_turn(view)
        if len(legal := view.legal_actions) == 1:
            return legal[0]
        parts = {"rules": view.rules.describe(), "view": view.describe(), "legal": spell(legal)}
        messages = list[dict[str, str]]()
        self.transcript.append(entry := {"seat": view.seat, "messages": messages, "move": None})
        for asking in [self.prompt, *[AGAIN] * self.retries]:
            messages.append({"role": "user", "content": Template(asking).safe_substitute(parts)})
            answer, is_cut_off = self._answer(messages)
            messages.append({"role": "assistant", "content": answer})
            if (move := move_in(answer, legal, is_cut_off)) is not None:
                entry["move"] = str(move)
                return move
            self.usage.update(illegal_answers=1, cut_off=is_cut_off)
        cause = ", and was cut off, so raise max_tokens" * is_cut_off
        raise IllegalActionError(
            f"The model named no legal move in {self.retries + 1} answers. The last was "
            f"{reprlib.repr(answer)}{cause}. To play on, set on_illegal to random."
        )

    def _answer(self, messages: list[dict[str, str]]) -> tuple[str, bool]:
        key, create = self._key(), _client(self.server[0], self._key(), self.server[2])
        try:
            raw = create(messages=messages, seed=draw_key(self) % 2**31, **self.request)
            reply = raw.parse()
            text = reply.choices[0].message.content or ""
        except Exception as error:  # a server's words may quote the key, so the cause is not kept
            problem = _without(key, f"{type(error).__name__}: {error}")[:500]
            raise EuchreError(
                f"The server at {self.server[0]} gave no answer ({problem}). Check that it is "
                f"running and has that model, and that any key is in {self.server[1]}."
            ) from None
        self.usage.update(calls=1, retries=raw.retries_taken)
        for name in "prompt_tokens", "completion_tokens":
            self.usage[name] += getattr(reply.usage, name, None) or 0
        return _without(key, text), reply.choices[0].finish_reason == "length"

    def _key(self) -> str:
        return os.environ.get(str(self.server[1]), "").strip()


def models_within(agent: Any) -> list[LlmAgent]:
    """Each call to one may cost money, so none is made but for a real move."""
    return [held for held in agents_within(agent) if isinstance(held, LlmAgent)]


def move_in(answer: str, legal: tuple[Action, ...], is_cut_off: bool = False) -> Action | None:
    """The first move after the last "Move:". Without that, the last that a whole answer names."""
    said = answer.rpartition("</think>")[2].partition("<think>")[0]
    *reasons, verdict = re.split(r"(?i)\bmove\W{0,3}:", _DENIED.sub("", said))
    if is_cut_off and not reasons:
        return None
    if len(calls := [move for move in legal if Action.CLUBS <= move <= Action.SPADES]) == 1:
        verdict = _ORDERS_UP.sub(str(calls[0]), verdict)
    moves = [
        Action.parse(found["word"] or _card(found["rank"], found["suit"]))
        for found in _MOVES.finditer(verdict)
        if found[0] not in ("as", "As", "ah", "Ah", "ad", "Ad") or len(verdict.split()) == 1
    ]
    moves = [move for move in moves if move.is_card == legal[0].is_card]
    return next((move for move in (moves[:1] if reasons else moves[-1:]) if move in legal), None)


def _card(rank: str, suit: str) -> str:
    return _RANKS.get(rank.lower(), rank) + suit.lower().removeprefix(" of ").strip()[0]


def _without(key: str, text: str) -> str:
    return text.replace(key, "[key]") if len(key) >= 8 else text  # a shorter one is a placeholder


@once_while_frozen
def _read_prompt(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig")
    if "view" not in Template(text).get_identifiers():
        raise EuchreError(f"The prompt in {path} needs $view, where the position goes.")
    return text


def identifying(options: dict[str, Any]) -> dict[str, Any]:
    """The options that decide its moves, and the prompt's version, with a hash of any file."""
    kept = {key: options[key] for key in options.keys() - _PATIENCE}
    own = f"+{digest([_read_prompt(user_path(str(kept['prompt'])))])}" if "prompt" in kept else ""
    return kept | {"prompt": f"v{PROMPT_VERSION}{own}"}


@cache
def _client(base_url: str, key: str, retries: int) -> Callable[..., Any]:
    """One for every seat and game, as each takes long to make."""
    try:
        from openai import OpenAI
    except ImportError:
        raise EuchreError("llm needs the openai library: pip install '.[llm]'") from None
    client = OpenAI(base_url=base_url, api_key=key or "none", max_retries=retries)
    return client.chat.completions.with_raw_response.create
