"""Ruby."""

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import SEQUENCE

LANGUAGES = (
    Language(
        name="Ruby",
        suffixes=(".rb", ".rake"),
        syntax="ruby.syntax:RubySyntax",
        resolver="ruby.requires:Requires",
        class_names="visible",
        later_bases_first=True,
        packages=True,
        container_members={
            SEQUENCE: yielding((), "detect fetch find first last max_by min_by pop sample shift")
            | yielding(
                (SEQUENCE,), "compact drop filter reject reverse select sort sort_by take to_a uniq"
            )
        },
    ),
)
