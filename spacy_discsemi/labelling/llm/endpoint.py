"""An OpenAI-compatible server. It alone is contacted, and it is sent no secret but the key that is given for it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ...errors import DiscsemiError
from ...formats.json_text import Record
from .prompts import Message

if TYPE_CHECKING:
    from openai import APIStatusError
    from openai.types.chat import ChatCompletion

KEY = "DISCSEMI_API_KEY"
RETRIES = 5  # after a timeout, a lost connection, 429 or 5xx. The library obeys a Retry-After of up to two minutes
TELLING = 4  # characters of the key, in a row, for which a word of a server's message is withheld

_ADVICE = {
    401: f"Check the key in {KEY}.",
    402: "Check your account.",
    403: f"Check the key in {KEY}, and what it allows.",
    404: "Check --llm, and --endpoint, which mostly ends in /v1.",
    405: "Check --endpoint, which mostly ends in /v1.",
    429: "Try later, or with fewer --jobs.",
}


class NoAnswerError(DiscsemiError):
    """One passage cannot be labelled, though others may be."""


class Endpoint:
    """`settings` are further fields of each request. `sent` and `received` count tokens, as the server reports them."""

    def __init__(self, url: str, llm: str, *, timeout: float, settings: Mapping[str, object]) -> None:
        self.url, self.llm, self.timeout = _checked(url), llm, timeout
        self.sent = self.received = 0
        self._given, self._defaults = dict(settings), {"temperature": 0}
        self._key = os.environ.get(KEY, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise DiscsemiError(f"{KEY} has a space or another character that no key has. Set it again.")
        with _without_openai_settings():
            try:
                import httpx2
                import openai
            except ImportError:
                advice = 'In a clone of spacy-discsemi, run: pip install ".[llm]"'
                raise DiscsemiError(f"autolabel needs the extra 'llm'. {advice}") from None
            # With a transport of its own, the client takes no proxy from the environment.
            direct = httpx2.AsyncClient(transport=httpx2.AsyncHTTPTransport(), follow_redirects=False)
            self._client = openai.AsyncOpenAI(
                base_url=self.url,
                api_key=self._key or "unused",
                timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
                max_retries=RETRIES,
                http_client=direct,
            )

    async def ask(self, messages: Sequence[Message], schema: Record) -> str:
        """Raises `NoAnswerError`, or another `DiscsemiError` if no request can succeed for now."""
        import httpx2
        import openai
        from openai.types.chat import ChatCompletion

        form = {"type": "json_schema", "json_schema": {"name": "findings", "strict": True, "schema": schema}}
        defaults = self._defaults
        body = {**defaults, "response_format": form, **self._given, "model": self.llm, "messages": messages}
        try:
            completion = await self._client.post(
                "/chat/completions",
                body=body,
                cast_to=ChatCompletion,
                options={"headers": {} if self._key else {"Authorization": openai.omit}},
            )
            return self._answer_in(completion)
        except openai.APIStatusError as error:
            if defaults and error.status_code == 400 and "temperature" in error.message:
                self._defaults = {}  # reasoning models take none
                return await self.ask(messages, schema)
            raise self._failure(error) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                raise NoAnswerError(f"no answer came within {self.timeout:g} s. See --timeout") from None
            cause = self._without_key(str(error.__cause__ or "") or error.message)
            raise DiscsemiError(f"{self.url} cannot be reached ({cause}). Check --endpoint and the server.") from None
        except DiscsemiError:
            raise
        except (ValueError, TypeError, AttributeError, LookupError):  # the library does not check what it is sent
            raise NoAnswerError("the server's reply is no chat completion. Check --endpoint") from None

    async def close(self) -> None:
        await self._client.close()

    def _answer_in(self, completion: "ChatCompletion") -> str:
        if usage := completion.usage:
            self.sent += usage.prompt_tokens or 0
            self.received += usage.completion_tokens or 0
        choice = completion.choices[0]
        if choice.finish_reason == "length":
            raise NoAnswerError("the answer was cut off. The server's context or its max_tokens is too small")
        if choice.finish_reason == "content_filter" or choice.message.refusal:
            raise NoAnswerError("the model refused to answer")
        if not (answer := (choice.message.content or "").strip()):
            raise NoAnswerError("the answer is empty")
        return answer.encode(errors="replace").decode()

    def _failure(self, error: "APIStatusError") -> DiscsemiError:
        status, said = error.status_code, error.body
        said = said.get("message") or said.get("detail") or said if isinstance(said, dict) else said
        cause = f"answered {status}" + (f" ({self._without_key(str(said))})" if said else "")
        if wait := error.response.headers.get("retry-after"):
            return DiscsemiError(f"{self.url} {cause}, with Retry-After: {self._without_key(wait)}. {_ADVICE[429]}")
        if status < 400:
            return DiscsemiError(f"{self.url} redirects, and no other address is contacted. Check --endpoint.")
        if status in _ADVICE:
            return DiscsemiError(f"{self.url} {cause}. {_ADVICE[status]}")
        return NoAnswerError(f"the server {cause}")

    def _without_key(self, message: str) -> str:
        """The start of a server's message. It may echo the key escaped, or only the key's ends."""
        size = min(TELLING, len(self._key))
        parts = {self._key[at : at + size] for at in range(len(self._key) - size + 1)} - {""}
        words = ("***" if any(part in word for part in parts) else word for word in message.split(maxsplit=60)[:60])
        return " ".join(words)[:300]


def _checked(url: str) -> str:
    """The address is not repeated in an error, since it may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not parts.geturl().isprintable():
        raise DiscsemiError("--endpoint takes an address such as http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise DiscsemiError(f"--endpoint takes an address without a password or a query. Put the key in {KEY}.")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


@contextmanager
def _without_openai_settings() -> Iterator[None]:
    """The library would send any server the keys, headers, organisation and project that are meant for OpenAI."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
