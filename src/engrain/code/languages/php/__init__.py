"""PHP."""

from engrain.code.languages.language import Language

LANGUAGES = (
    Language(
        name="PHP",
        suffixes=(".php", ".phtml"),
        syntax="php.syntax:PhpSyntax",
        resolver="php.includes:IncludeResolver",
        # For `$this` in an anonymous class. No bare name has a member's key, so none finds one.
        class_names="visible",
        packages=True,
    ),
)
