"""Putting any model's cosines on the scale that ranking expects, where unrelated texts score 0.

Many models add one large vector to all that they embed: no cosine of e5's is much under 0.7. It is
measured on texts that have nothing in common, and taken out. Questions have one of their own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import sha256

from engrain.base.arrays import Floats
from engrain.inference.embedder import unit
from engrain.inference.prompts import Prompts

Vectors = Callable[[Sequence[str], str], Floats]
"""A model's own vectors for some texts, each after a prompt."""

_PROBES = (
    ("When does the ferry leave?", "The ferry leaves the harbour at dawn"),
    ("why did the build fail", "The build failed because a header was missing."),
    ("Who repaired the violin?", "Marta had her violin repaired last spring"),
    ("interest rates", "Interest rates rose by half a point in March."),
    ("How long should dough rest?", "Let the dough rest for twenty minutes"),
    ("what do they think of the new manager", "I'm not sure about our new manager, honestly."),
    ("volcano", "Basalt forms when lava cools quickly"),
    ("Where is the spare key kept?", "We keep a spare key under the blue pot."),
    ("rename a column in the table", "Columns are renamed with a migration script"),
    ("Which team won the final?", "Their goalkeeper saved two penalties in the final!"),
    ("Is the contract still valid?", "The tenant may end the lease with a month's notice."),
    ("headache", "He takes aspirin when his head aches"),
    ("What did the customer order?", "The customer returned a pair of boots, size 42"),
    ("tell me about the empire", "The empire split in two after the king died."),
    ("How are requests retried?", "A request is tried three times before it is dropped"),
    ("What colour does she like?", "She painted the hallway a pale green."),
    ("owl", "Owls hunt mostly by sound"),
    ("Can I bring a guest?", "Thanks, that sounds lovely, see you both there!"),
    ("prove the theorem", "Every even square is divisible by four."),
    ("Who approves the budget?", "Purchases over 500 euros need two signatures"),
    ("weather tomorrow", "Heavy snow is expected on Tuesday night."),
    ("What is the novel about?", "The novel follows a lighthouse keeper and his son"),
    ("How do I stop the engine overheating?", "Never open the radiator while it is hot."),
    ("Did the election change anything?", "Turnout fell in the northern districts"),
)


class Centred:
    def __init__(self, vectors: Vectors, prompts: Prompts) -> None:
        self._vectors, self._prompts = vectors, prompts
        self._centres: dict[bool, Floats] = {}

    def embed(self, texts: Sequence[str], *, are_questions: bool) -> Floats:
        prompt = self._prompts.question if are_questions else self._prompts.memory
        if are_questions not in self._centres:
            probes = [question if are_questions else memory for question, memory in _PROBES]
            self._centres[are_questions] = _shared(unit(self._vectors(probes, prompt)))
        return unit(unit(self._vectors(texts, prompt)) - self._centres[are_questions])


def stamp(*parts: object) -> str:
    """The end of a centred embedder's name, from all that its vectors depend on."""
    return sha256(repr((_PROBES, parts)).encode()).hexdigest()[:12]


def _shared(vectors: Floats) -> Floats:
    """The mean, less the part of its length that so small a sample would have by chance."""
    count, mean = len(vectors), vectors.mean(axis=0)
    square = float(mean @ mean)
    typical_cosine = max(count * square - 1, 0) / (count - 1)
    shared: Floats = mean * (typical_cosine / (square or 1))
    return shared
