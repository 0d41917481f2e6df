"""Time embedders, and compare each one's ranking with the first's.

The texts are the sentences of Engrain's manual, and the questions are its headings.
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np

from engrain import Config
from engrain.inference.embedder import unit
from engrain.memory.meanings import EMBEDDED_AT_ONCE

DOCS = Path(__file__).parents[1] / "docs"
TOP = 10


def manual(count):
    text = "\n".join(page.read_text("utf-8") for page in sorted(DOCS.glob("*.md")))
    text = re.sub(r"^```.*?^```$", "", text, flags=re.MULTILINE | re.DOTALL)
    headings = sorted(set(re.findall(r"^#+ (.+)", text, re.MULTILINE)))
    prose = " ".join(re.sub(r"^[#|].*", "", text, flags=re.MULTILINE).split())
    sentences = dict.fromkeys(s for s in re.split(r"(?<=\.) ", prose) if len(s) > 20)
    return list(sentences)[:count], headings


def measure(embedder, texts, questions):
    """Texts a CPU second and a second of the clock, and the best texts for each question."""
    embedder.embed(texts[:2])  # loads it
    cpu, clock = time.process_time(), time.perf_counter()
    starts = range(0, len(texts), EMBEDDED_AT_ONCE)
    made = np.concatenate([embedder.embed(texts[n : n + EMBEDDED_AT_ONCE]) for n in starts])
    cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
    asked = getattr(embedder, "embed_questions", embedder.embed)(questions)
    best = np.argsort(-(asked @ unit(made).T), axis=1, kind="stable")[:, :TOP]
    return len(texts) / cpu, len(texts) / clock, best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embedders", nargs="+", help="each as ENGRAIN_EMBEDDER takes it")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--texts", type=int, default=512)
    arguments = parser.parse_args()
    texts, questions = manual(arguments.texts)
    words = np.mean([len(text.split()) for text in texts])
    print(f"{len(texts)} texts of {words:.0f} words on average, and {len(questions)} questions\n")
    print(
        "| Embedder | Device | Texts a CPU second | A second | Same first | Shared of the top ten |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    reference = None
    for name in arguments.embedders:
        embedder = Config(embedder=name, device=arguments.device).embedder
        by_cpu, by_clock, best = measure(embedder, texts, questions)
        reference = best if reference is None else reference
        same = np.mean(best[:, 0] == reference[:, 0])
        shared = np.mean([len({*a} & {*b}) for a, b in zip(best, reference, strict=True)]) / TOP
        print(
            f"| {embedder.name} | {getattr(embedder, 'device', '')} | {by_cpu:.0f} "
            f"| {by_clock:.0f} | {same:.0%} | {shared:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
