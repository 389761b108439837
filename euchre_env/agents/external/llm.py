"""A language model in a seat: what it is asked, and how its move is read."""

import difflib
import inspect
import json
import re
import reprlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any

from euchre_env.agents.base import Agent, agents_within, require_turn
from euchre_env.agents.external.chat import Server
from euchre_env.engine import Action, Rules, View
from euchre_env.engine.action import abbreviated, spell
from euchre_env.errors import (
    EuchreError,
    IllegalActionError,
    positive_number,
    true_or_false,
    unknown,
    whole_number,
)
from euchre_env.support.files import once_while_frozen, user_path
from euchre_env.support.hashing import digest

PROMPT_VERSION = 2  # it goes up with any change to these, to `describe` or to how a move is read
PROMPT = """You are playing Euchre. These are the rules.

$rules

This is the position.

$view

$form"""
AS_A_LINE = 'End your answer with a line that says "Move:" and then one legal action, and no more.'
AS_JSON = 'Answer with a JSON object whose "move" is one legal action.'
AGAIN = "$fault $form The legal actions are: $legal"
FAULTS = {  # by their names in the report
    "cut_off": "Your answer was cut off, so be briefer.",
    "wrong_form": "Your answer does not state exactly one move in the form that was asked for.",
    "illegal_answers": "That move is not legal now.",
}

_PATIENCE = {"timeout", "server_retries", "key_variable"}  # these may change on resuming
_MARKUP = re.compile(r"""[*_`#"'“”{}\[\]]""")
_STATEMENT = re.compile(r"(?:^[\s>-]*|[.!?] +)(?:final |my )?move *:\s*(.*)", re.I | re.M)


class LlmAgent(Agent):
    """It is asked about each choice afresh, and remembers nothing.

    Args:
        rules: The game.
        seed: Unused. To send one, write the option `seed=N`, or pass `request_seed`.
        model: Its name on the server.
        base_url: The server, such as `http://127.0.0.1:8080/v1`. There is no default.
        prompt: A text file to send in place of the usual, with `$view`, and perhaps `$rules`,
            `$legal` and `$form`, which says how to answer.
        retries: How many times to ask again after an answer with no legal move.
        structured: Send the legal moves as a JSON schema's enum, if the server takes one.
        timeout: Seconds for the whole of each request.
        server_retries: How many times to try a busy or failing server again.
        key_variable: The environment variable that holds the key, if the server needs one. Only
            OpenAI's own server is sent `OPENAI_API_KEY` by default.
        **fields: Sent with each request, such as `max_tokens` or `reasoning_effort`. Text that
            starts with a bracket is read as JSON. No other field is sent.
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
        structured: bool = False,
        timeout: float = 300,
        server_retries: int = 8,
        key_variable: str | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(rules, seed)
        if not model or not re.fullmatch(r"https?://[^@?\s]+", str(base_url)):
            raise EuchreError(
                "llm needs a model and its server's address, with no key in that, as in "
                "llm:model=NAME,base_url=http://127.0.0.1:8080/v1"
            )
        self.prompt = PROMPT if prompt is None else _read_prompt(user_path(str(prompt)))
        self.retries = whole_number("retries", retries, 0, 100)
        self.structured = true_or_false("structured", structured)
        self.fields = {"model": str(model), **dict(map(_field, fields.items()))}
        tries = whole_number("server_retries", server_retries, 0, 100)
        self.server = Server(base_url, key_variable, positive_number("timeout", timeout), tries)
        self.server.connect()
        self.usage, self.transcript = Counter[str](), list[dict[str, Any]]()

    def act(self, view: View) -> Action:
        require_turn(view)
        if len(legal := view.legal_actions) == 1:
            return legal[0]
        parts = {"rules": view.rules.describe(), "view": view.describe(), "legal": spell(legal)}
        parts["form"] = AS_JSON if self.structured else AS_A_LINE
        fields = self.fields | ({"response_format": _schema(legal)} if self.structured else {})
        said = list[dict[str, Any]]()
        self.transcript.append(entry := {"seat": view.seat, "messages": said, "move": None})
        for asking in [self.prompt, *[AGAIN] * self.retries]:
            said.append({"role": "user", "content": Template(asking).safe_substitute(parts)})
            # Some servers refuse an empty turn.
            messages = [{"role": m["role"], "content": m["content"].strip() or "..."} for m in said]
            reply = self.server.ask(messages, fields)
            said.append({"role": "assistant", "content": reply.text, **reply.asides})
            self.usage.update(reply.usage)
            move = None if reply.cut_off_by else move_in(reply.text)
            if move and move in legal:
                entry["move"] = str(move)
                return move
            fault = "cut_off" if reply.cut_off_by else "illegal_answers" if move else "wrong_form"
            said[-1]["fault"], parts["fault"] = fault, FAULTS[fault]
            self.usage[fault] += 1
        cause = f", and was cut off by {reply.cut_off_by}" if reply.cut_off_by else ""
        cause += ", so raise max_tokens" * (reply.cut_off_by == "length")
        raise IllegalActionError(
            f"The model stated no legal move in {self.retries + 1} answers. The last was "
            f"{reprlib.repr(reply.text)}{cause}. To play on, set on_illegal to random."
        )


def models_within(agent: Any) -> list[LlmAgent]:
    """Each call to one may cost money, so none is made but for a real move."""
    return [held for held in agents_within(agent) if isinstance(held, LlmAgent)]


def move_in(answer: str) -> Action | None:
    """The one move that an answer states, after "Move:" or alone. Prose is never guessed at."""
    said = _MARKUP.sub("", answer.rpartition("</think>")[2].partition("<think>")[0])
    moves = set()
    for statement in _STATEMENT.findall(said) or [said]:
        # It may be spelt again in brackets.
        moves |= {*map(_spelt, statement.strip().rstrip(".!").removesuffix(")").split("(", 1))}
    return moves.pop() if len(moves) == 1 else None


def _spelt(text: str) -> Action | None:
    text = abbreviated(text.strip())
    with suppress(IllegalActionError):
        return Action.parse(text) if len(text) > 1 else None
    return None


def _schema(legal: tuple[Action, ...]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {"move": {"type": "string", "enum": [*map(str, legal)]}},
        "required": ["move"],
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "move", "strict": True, "schema": schema},
    }


def _field(pair: tuple[str, Any]) -> tuple[str, Any]:
    """A server would pass over a misspelt option of ours, and must never be sent a key as one."""
    name, value = pair
    own = [*inspect.signature(LlmAgent).parameters]
    if name in ("messages", "stream", "api_key", "key"):
        raise EuchreError(f"llm does not send {name}. For a key, give key_variable.")
    if difflib.get_close_matches(name, own, cutoff=0.8):
        raise EuchreError(unknown("option", name, own))
    is_json = isinstance(value, str) and value.startswith(("{", "["))
    return "seed" if name == "request_seed" else name, json.loads(value) if is_json else value


@once_while_frozen
def _read_prompt(path: Path) -> str:
    try:
        text = path.read_text(json.detect_encoding(path.read_bytes()))
    except UnicodeError:
        raise EuchreError(f"The prompt in {path} is not Unicode text. Save it as UTF-8.") from None
    if "view" not in Template(text).get_identifiers():
        raise EuchreError(f"The prompt in {path} needs $view, where the position goes.")
    return text


def identifying(options: dict[str, Any]) -> dict[str, Any]:
    """The options that decide its moves, and the prompt's version, with a hash of any file."""
    kept = {key: options[key] for key in options.keys() - _PATIENCE}
    own = f"+{digest([_read_prompt(user_path(str(kept['prompt'])))])}" if "prompt" in kept else ""
    return kept | {"prompt": f"v{PROMPT_VERSION}{own}"}
