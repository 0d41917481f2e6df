"""Python."""

from engrain.code.languages.language import Language, Syntax
from engrain.code.languages.python.modules import PythonResolver


def _syntax() -> Syntax:
    from engrain.code.languages.python.syntax import PythonSyntax

    return PythonSyntax()


PYTHON = Language(
    name="python",
    suffixes=(".py", ".pyi", ".pyw"),
    manifests=("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"),
    syntax=_syntax,
    resolver=PythonResolver,
)
