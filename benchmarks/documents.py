"""Ask about design and see what the context holds: python benchmarks/documents.py FOLDER

FOLDER has the source releases of Flask 3.1, Django 5.2 and Sphinx 7.2 as flask/, django/ and
sphinx/. The questions, and the documents that answer each, are model-labelled.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from engrain import Config, Engine

QUESTIONS = Path(__file__).with_name("design_questions.jsonl")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=int, default=4000)
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in QUESTIONS.read_text("utf-8").splitlines()]
    answered, shares = [], []
    for project in dict.fromkeys(row["project"] for row in rows):
        root, config = arguments.folder / project, Config(embedder=None)
        with Engine.for_project(root, store=":memory:", config=config) as engine:
            for row in (row for row in rows if row["project"] == project):
                context = engine.build_context(row["question"], budget=arguments.budget)
                prose = [item for item in context.items if item.kind in ("document", "section")]
                answered.append(any(item.path in row["documents"] for item in prose))
                shares.append(sum(item.tokens for item in prose) / arguments.budget)
                if not answered[-1]:
                    print(f"Missed: {row['question']}")
    print(f"{sum(answered)} of {len(rows)} have a section of a right document.")
    print(f"Documents take {fmean(shares):.0%} of the budget, and at most {max(shares):.0%}.")


if __name__ == "__main__":
    main()
