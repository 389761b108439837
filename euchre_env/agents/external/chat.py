"""Asking any server that speaks OpenAI's chat protocol."""

import asyncio
import json
import os
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from euchre_env.errors import EuchreError
from euchre_env.support.waiting import awaited

_FINISHED = None, "stop", "eos", "eos_token", "end_turn", "stop_sequence"
_ASIDES = "reasoning", "reasoning_content", "refusal"
_NEEDED_HEADERS = "host", "content-length", "content-type", "accept", "user-agent"
_OWN_HEADER = "x-stainless-raw-response"  # the library reads it back
_WORTH_RETRYING = 408, 409, 429  # and any fault of the server's own


class Reply(NamedTuple):
    text: str
    cut_off_by: str | None
    asides: dict[str, Any]  # whatever else the model gave, such as its reasoning
    usage: dict[str, int]


class Server(NamedTuple):
    base_url: str
    key_variable: str | None
    timeout: float
    retries: int

    def ask(self, messages: list[dict[str, str]], fields: dict[str, Any]) -> Reply:
        key, create = self.connect()
        try:
            return awaited(self._persist(create, key, messages, fields))
        except Exception as error:  # a server's words may quote the key, so the cause is not kept
            problem = f"{type(error).__name__}: {error}"
            if isinstance(error, TimeoutError):
                problem = f"none was finished in {self.timeout:g} s"
            raise EuchreError(
                f"The server at {self.base_url} gave no answer ({_without(key, problem)[:500]}). "
                "Check that it is running and has that model, and that key_variable names any key."
            ) from None

    def connect(self) -> tuple[str, Any]:
        """The key, and the function that asks. Only OpenAI gets what is set for OpenAI."""
        is_openai = urlsplit(self.base_url)[:2] == ("https", "api.openai.com")
        name = self.key_variable or ("OPENAI_API_KEY" if is_openai else None)
        key = os.environ.get(name, "").strip() if name else ""
        if name and not key:
            raise EuchreError(
                "The server's key is not set. Put it in the variable that "
                "key_variable names, which for OpenAI is OPENAI_API_KEY by default."
            )
        return key, _client(self.base_url, key, is_openai)

    async def _persist(self, create: Any, key: str, messages: Any, fields: dict[str, Any]) -> Reply:
        attempt = 0
        while True:
            try:
                # The library's own limit starts again at every byte.
                async with asyncio.timeout(self.timeout):
                    raw = await create(model=fields["model"], messages=messages, extra_body=fields)
                return _reply_in(json.loads(_without(key, raw.text)), attempt)
            except Exception as error:
                status = getattr(error, "status_code", 500)
                if attempt == self.retries or (status < 500 and status not in _WORTH_RETRYING):
                    raise
                await asyncio.sleep(_pause(error, attempt))
                attempt += 1


def _reply_in(body: dict[str, Any], retries: int) -> Reply:
    choice = (body.get("choices") or [{}])[0]
    if (failure := body.get("error") or choice.get("error")) or "message" not in choice:
        raise RuntimeError(failure or body)  # some report a failure inside a 200
    message, ending = choice["message"], choice.get("finish_reason")
    text, asides = message.get("content") or "", {k: message[k] for k in _ASIDES if message.get(k)}
    if isinstance(text, list):
        asides["parts"] = text
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    counts = body.get("usage") or {}
    usage = {name: counts.get(name) or 0 for name in ("prompt_tokens", "completion_tokens")}
    usage |= {"calls": 1, "retries": retries}
    return Reply(text, None if ending in _FINISHED else str(ending), asides, usage)


def _pause(error: Any, attempt: int) -> float:
    """As long as the server asks, or else twice as long each time."""
    for header, unit in ("retry-after-ms", 0.001), ("retry-after", 1):
        with suppress(AttributeError, KeyError, ValueError):
            return min(float(error.response.headers[header]) * unit, 120)
    return min(0.5 * 2**attempt, 8)


def _without(key: str, text: str) -> str:
    return text.replace(key, "[key]") if len(key) >= 8 else text  # a shorter one is a placeholder


@cache
def _client(base_url: str, key: str, is_openai: bool) -> Any:
    """One for every seat and game, as each takes long to make."""
    try:
        import openai
    except ImportError:
        raise EuchreError("llm needs the openai library: pip install '.[llm]'") from None

    async def strip(request: Any) -> None:
        """The library adds headers from OpenAI's environment variables by itself."""
        for header in {*request.headers} - {*_NEEDED_HEADERS, _OWN_HEADER}:
            del request.headers[header]
        if key:
            request.headers["authorization"] = f"Bearer {key}"

    hooks = {"request": [] if is_openai else [strip]}
    http = openai.DefaultAsyncHttpxClient(event_hooks=hooks, follow_redirects=False)
    client = openai.AsyncOpenAI(
        base_url=base_url, api_key=key or "none", max_retries=0, timeout=None, http_client=http
    )
    return client.chat.completions.with_raw_response.create
