"""An embedder behind an OpenAI-compatible endpoint."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from engrain.base.arrays import Floats
from engrain.inference.centring import Centred, stamp
from engrain.inference.endpoint import Endpoint, RefusedError
from engrain.inference.prompts import usual_prompts

MOST_CHARACTERS, FEWEST_CHARACTERS = 4096, 128
"""A text is cut to the first, and halved down to the second while the server finds it too long."""

BATCH = 32  # the most that some servers take
RETRIES = 1


class RemoteEmbedder:
    def __init__(self, endpoint: Endpoint) -> None:
        prompts = usual_prompts(endpoint.model)
        # Two servers may give one name to different weights.
        self.name = f"{endpoint.name}@{stamp(endpoint.url, endpoint.model, tuple(prompts))}"
        self._endpoint, self._centred = endpoint, Centred(self._vectors, prompts)

    def __repr__(self) -> str:
        return f"RemoteEmbedder({self._endpoint.name!r})"

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._centred.embed(texts, are_questions=False)

    def embed_questions(self, texts: Sequence[str]) -> Floats:
        return self._centred.embed(texts, are_questions=True)

    @cached_property
    def _client(self) -> Any:
        return self._endpoint.client(RETRIES)

    def _vectors(self, texts: Sequence[str], prompt: str) -> Floats:
        sent = [(prompt + text)[:MOST_CHARACTERS] or " " for text in texts]  # "" is refused
        batches = (sent[first : first + BATCH] for first in range(0, len(sent), BATCH))
        return np.concatenate([self._fitted(batch) for batch in batches])

    def _fitted(self, texts: list[str]) -> Floats:
        """One long memory must not keep the rest from their vectors."""
        client = self._client
        try:
            return self._endpoint.call(lambda: self._asked(client, texts))
        except RefusedError as error:
            if not error.is_too_long or (len(texts) == 1 and len(texts[0]) <= FEWEST_CHARACTERS):
                raise
        if half := len(texts) // 2:
            return np.concatenate([self._fitted(texts[:half]), self._fitted(texts[half:])])
        return self._fitted([texts[0][: len(texts[0]) // 2]])

    def _asked(self, client: Any, texts: list[str]) -> Floats:
        reply = client.embeddings.create(
            model=self._endpoint.model, input=texts, encoding_format="float"
        )
        rows = sorted(reply.data, key=lambda row: row.index or 0)
        vectors = np.array([row.embedding for row in rows], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise self._endpoint.failure("did not give one vector a text. Use an embedding model.")
        return vectors
