"""Language models behind an OpenAI-compatible endpoint or Anthropic's, asked for JSON."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from engrain.inference.endpoint import Endpoint, RefusedError

MAX_ANSWER_TOKENS = 4096

Options = dict[str, Any]

_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Chat(ABC):
    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self._endpoint = endpoint.name, endpoint
        self._refused: dict[str, int] = {}  # for each schema, how many ways of asking are in vain

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def complete(self, instructions: str, prompt: str, schema: Mapping[str, Any]) -> str:
        schema = _with_root_inlined(schema)
        written = json.dumps(schema, separators=(",", ":"))
        # A server that enforces a schema need not show it to the model.
        system = f"{instructions}\n\nAnswer with JSON alone, which fits this schema: {written}"
        client, ways, was_too_long = self._client, self._ways(schema), False
        for number in range(self._refused.get(written, 0), len(ways)):
            try:
                answer = self._endpoint.call(
                    partial(self._ask, client, system, prompt, ways[number])
                )
                break
            except RefusedError as error:
                was_too_long |= error.is_too_long  # which dropping the answer's limit may cure
                if number == len(ways) - 1:
                    raise
        if not was_too_long:
            self._refused[written] = number
        answer = _THOUGHTS.sub("", answer).strip()
        return fenced[1].strip() if (fenced := _FENCED.fullmatch(answer)) else answer

    @cached_property
    def _client(self) -> Any:
        return self._endpoint.client(retries=0)  # the engine tries again, at its own pace

    @abstractmethod
    def _ways(self, schema: Options) -> list[Options]:
        """A request's options, from those that bind the answer most to those all servers take."""

    @abstractmethod
    def _ask(self, client: Any, system: str, prompt: str, options: Options) -> str: ...

    def _whole(self, text: str | None, *, is_truncated: bool, is_declined: bool) -> str:
        if is_truncated:
            fix = "Give the model a larger context, or use one that answers more briefly."
            raise self._endpoint.failure(f"gave a truncated answer. {fix}")
        if is_declined or not (text and text.strip()):
            what = "declined to answer" if is_declined else "gave an empty answer"
            raise self._endpoint.failure(f"{what}. If that goes on, use another model.")
        return text


class OpenAIChat(Chat):
    def _ways(self, schema: Options) -> list[Options]:
        # OpenAI's reasoning models refuse both; a small local model may never stop without them.
        limits = {"temperature": 0, "max_tokens": MAX_ANSWER_TOKENS}
        bound = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        fitting, any_json = {"response_format": bound}, {"response_format": {"type": "json_object"}}
        if self._endpoint.is_the_vendors:
            return [fitting, any_json, {}]
        return [fitting | limits, fitting, any_json | limits, {}]

    def _ask(self, client: Any, system: str, prompt: str, options: Options) -> str:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        reply = client.chat.completions.create(
            model=self._endpoint.model, messages=messages, **options
        )
        message, ending = reply.choices[0].message, reply.choices[0].finish_reason
        is_declined = bool(message.refusal) or ending == "content_filter"
        return self._whole(
            message.content, is_truncated=ending == "length", is_declined=is_declined
        )


class AnthropicChat(Chat):
    def _ways(self, schema: Options) -> list[Options]:
        from anthropic import transform_schema

        with suppress(ValueError, AssertionError):  # its API takes only a part of JSON Schema
            format = {"type": "json_schema", "schema": transform_schema(schema)}
            return [{"output_config": {"format": format}}, {}]
        return [{}]

    def _ask(self, client: Any, system: str, prompt: str, options: Options) -> str:
        reply = client.messages.create(
            model=self._endpoint.model,
            max_tokens=MAX_ANSWER_TOKENS,
            system=system,
            messages=[{"role": "user", "content": prompt}],
            **options,
        )
        return self._whole(
            "".join(block.text for block in reply.content if block.type == "text"),
            is_truncated=reply.stop_reason in ("max_tokens", "model_context_window_exceeded"),
            is_declined=reply.stop_reason == "refusal",
        )


def _with_root_inlined(schema: Mapping[str, Any]) -> Options:
    """The vendors want an object at the top, where a generated schema has a reference."""
    root = schema.get("$defs", {}).get(str(schema.get("$ref")).removeprefix("#/$defs/"))
    if root is None:
        return dict(schema)
    definitions = dict(schema["$defs"])
    if json.dumps(schema["$ref"]) not in json.dumps(definitions):
        del definitions[schema["$ref"].removeprefix("#/$defs/")]
    return {**root, "$defs": definitions} if definitions else dict(root)
