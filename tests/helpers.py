import json
import os
import subprocess
import sys
from textwrap import dedent

from forking import forked

from engrain import Config, Engine

WORDS = Config(embedder=None, llm=None)

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": '''
        from shop.tax import vat


        class Cart:
            """What a customer is about to buy."""

            def __init__(self):
                self.prices = []

            def total(self):
                # Rounding happens once, at the very end.
                return round(sum(self.prices) + vat(sum(self.prices)), 2)
    ''',
    "shop/tax.py": """
        RATE = 0.2


        def vat(amount):
            return amount * RATE
    """,
    "shop/mail.py": '''
        def send_receipt(address):
            """Email the customer."""
            return f"sent to {address}"
    ''',
}


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
        (root / path).write_bytes(data)
    return root


def project(root, files=None, config=WORDS):
    return Engine.for_project(write(root, files or {}), config=config)


def graph_of(root, files=None):
    with project(root, files) as engine:
        engine.update()
    return json.loads((root / ".engrain" / "graph.json").read_text("utf-8"))


def texts(hits):
    return [hit.text for hit in hits]


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit_all(folder):
    git(folder, "init")
    git(folder, "add", "--force", ".")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def cli(*arguments, cwd, stdin=None, **environment):
    """Run the real command, with no model unless ENGRAIN_EMBEDDER is given as empty."""
    arguments = list(map(str, arguments))
    settings = {**os.environ, "ENGRAIN_EMBEDDER": "none", **environment}
    if all(name.startswith("ENGRAIN_") for name in environment) and arguments[:1] != ["hook"]:
        return forked(arguments, cwd, settings, stdin or "")  # the rest bear on Python's start
    return subprocess.run(
        [sys.executable, "-P", "-m", "engrain", *arguments],
        cwd=cwd,
        env=settings,
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def python(script, *arguments, **options):
    command = [sys.executable, "-c", dedent(script), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
