"""JavaScript, TypeScript and TSX, which import each other's files."""

from dataclasses import replace

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX, MAPPING, SEQUENCE

_JAVASCRIPT = Language(
    name="JavaScript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    syntax="javascript.syntax:JavaScriptSyntax",
    resolver="javascript.modules:JavaScriptResolver",
    manifests=(
        *("package.json", "pnpm-workspace.yaml", "lerna.json"),
        *("tsconfig*.json", "jsconfig*.json"),
    ),
    family="JavaScript",
    exports_only=True,
    container_members={
        SEQUENCE: yielding((), "at find findLast pop shift")
        | yielding(
            (SEQUENCE,), "concat filter reverse slice sort splice toReversed toSorted values"
        ),
        MAPPING: yielding((), "get") | yielding((SEQUENCE,), "values"),
        BOX: yielding((BOX,), "finally"),
    },
    container_callbacks={
        *("every", "filter", "find", "findIndex", "findLast", "flatMap", "forEach", "map"),
        *("some", "sort", "then"),
    },
)

LANGUAGES = (
    _JAVASCRIPT,
    replace(
        _JAVASCRIPT,
        name="TypeScript",
        suffixes=(".ts", ".mts", ".cts"),
        syntax="javascript.typescript:TypeScriptSyntax",
    ),
    replace(_JAVASCRIPT, name="TSX", suffixes=(".tsx",), syntax="javascript.typescript:TsxSyntax"),
)
