"""Go."""

from engrain.code.languages.go.modules import package_name
from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX

LANGUAGES = (
    Language(
        name="Go",
        suffixes=(".go",),
        syntax="go.syntax:GoSyntax",
        resolver="go.modules:GoResolver",
        manifests=("go.mod",),
        declares_locals=True,
        packages=True,
        package_name=package_name,
        structural=True,
        container_members={BOX: yielding((), "Load Swap")},
    ),
)
