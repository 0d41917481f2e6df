"""Python."""

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import MAPPING, SEQUENCE

LANGUAGES = (
    Language(
        name="Python",
        suffixes=(".py", ".pyi", ".pyw"),
        syntax="python.syntax:PythonSyntax",
        resolver="python.modules:PythonResolver",
        manifests=("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"),
        class_names="body",
        private_prefix="_",
        container_members={
            SEQUENCE: yielding((), "pop popleft") | yielding((SEQUENCE,), "copy"),
            MAPPING: yielding((), "get pop setdefault")
            | yielding((SEQUENCE,), "values")
            | yielding((MAPPING,), "copy"),
        },
    ),
)
