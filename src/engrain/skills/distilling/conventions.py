"""What is known of tools and programs before any log is read.

Signatures depend on these tables, so a change can part later runs from a stored skill.
"""

from __future__ import annotations

import re
from functools import lru_cache


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LOOKING = _set("""
    browse calculate check compute count describe diff fetch find get glob grep inspect list log
    logs look lookup ls ps query read retrieve search show status view
""")
"""Verbs that leave the world as it was. A tool with none is taken to change something."""
CHANGING = _set("""
    add append apply clear close create delete edit insert mark merge move post put remove replace
    reset run save send set start stop submit update write
""")
"""These settle a name that has both kinds, such as `set_status` or `find_and_replace`."""

# Whole names, in lower case and without separators.
SHELLS = _set("""
    bash cmd exec execcommand executebash executecommand localshell powershell runbash runcommand
    runinterminal runshell runshellcommand runterminalcmd sh shell shellcommand terminal
""")
EDITORS = _set("""
    applydiff applypatch createfile edit editfile multiedit notebookedit replaceinfile
    strreplacebasededittool strreplaceeditor write writefile writetofile
""")
BROWSERS = _set("""
    agent codebasesearch filesearch glob grep grepsearch listdir listdirectory listfiles ls
    notebookread read readfile searchfiles task view viewfile
""")
"""They find the way round a project, which by itself is no procedure."""
BOOKKEEPING = _set("""
    askuserquestion attemptcompletion bashoutput enterplanmode exitplanmode finalanswer finaloutput
    finish killbash killshell sequentialthinking taskcreate tasklist taskoutput taskupdate think
    todoread todowrite toolsearch updateplan
""")
"""The agent's notes to itself and its dealings with its host."""

BROWSING_PROGRAMS = _set("""
    ag awk basename cat cut date df diff dirname du echo fd file find grep head jq less ls lsof nl
    printenv printf ps pwd realpath rg sed sort stat tail tee tr tree type uname uniq wc which
    whoami
""")
IDLE_PROGRAMS = _set("cd clear exit false popd pushd read set sleep test true wait")
MINOR_ACTIONS = _set("chmod cp export kill mkdir mv rm source touch") | {"git add", "git stash"}
"""Steps of many procedures and the point of few, so they do not tell procedures apart."""
LOOKING_ACTIONS = frozenset({"git blame", "git rev-parse", "git remote", "git ls-files"})

INTERPRETERS = _set("bash node perl php python ruby sh ts-node tsx zsh")
WRAPPERS = _set("bunx command env exec nice nohup npx sudo time timeout uvx xargs") | {
    *(f"{runner} run" for runner in ("uv", "poetry", "pipenv", "pdm", "hatch")),
    *(f"{runner} exec" for runner in ("bundle", "pnpm", "npm")),
    "python -m",
}
WITH_SUBCOMMANDS = _set("""
    alembic apt apt-get artisan aws az brew bun bundle cargo composer conda deno django-admin docker
    docker-compose dotnet flutter gcloud gh git glab go gradle gradlew helm hg just kubectl make
    manage.py mix mvn mvnw npm pip playwright pnpm podman poetry pre-commit prisma rails rake ruff
    sbt swift systemctl terraform uv yarn
""")
"""For any other program, the next word may as well be somebody's name."""
COMMAND_GROUPS = _set("aws az gcloud gh glab") | {
    *(f"{runner} run" for runner in ("npm", "pnpm", "yarn", "bun")),
    *(f"docker {group}" for group in ("compose", "container", "image", "network", "volume")),
    *("git stash", "git submodule", "git worktree", "go mod", "kubectl rollout", "uv pip"),
    "prisma migrate",
}
"""Their subcommand has one more word."""
WORD_OPTIONS = _set("find go terraform")
"""Programs whose long options have one dash. Elsewhere `-psecret` is an option and its value."""
SWITCHES = _set("""
    --all --amend --cached --check --delete --dev --fix --force --global --hard --quiet --rebase
    --recursive --save --staged --upgrade --user --verbose --watch --write --yes
""")
"""The word after any other one-word option is taken for its value, and is named after it."""
OPERAND_NAMES = {
    **{f"git {verb}": "branch" for verb in _set("branch checkout merge pull push rebase switch")},
    **{f"docker {verb}": "image" for verb in _set("build pull push tag")},
    **{f"{tool} install": "package" for tool in _set("apt apt-get brew npm pip")},
    **{f"{tool} add": "package" for tool in _set("bun cargo pnpm poetry uv yarn")},
}

CHECKS = _set("""
    build check clippy ctest eslint flake8 jest lint mocha mypy nox phpunit pylint pyright pytest
    rspec test tests tox tsc typecheck unittest verify vet vitest
""")
"""Programs and subcommands that pass or fail on the state of a project."""

PROJECT_FILES = _set("""
    .env .env.example .gitignore build.gradle cargo.toml changelog changelog.md changes.md
    cmakelists.txt compose.yaml conftest.py docker-compose.yml dockerfile gemfile go.mod makefile
    models.py package-lock.json package.json pom.xml pyproject.toml readme.md requirements.txt
    schema.prisma settings.py setup.cfg setup.py tsconfig.json urls.py
""")
OPERANDS = _set("""
    . ./... HEAD head image latest main master origin pods public src src/ tests tests/ upstream
""")
"""With the project's files, the only values that a step may show: they are no one's own."""
COMMON_WORDS = _set("""
    api app auth branch bug build ci cli client config css csv database deploy doc docs feature fix
    html http id json latest lib migration migrations package pr production readme release script
    server sql src staging test tests ui url version yaml
""")
"""Words of the trade, which stay in a trigger even if a path or a branch's name holds them too."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a tool's name, less the prefix that says which MCP server has it."""
    return tuple(word.lower() for word in _WORD.findall(name.rpartition("__")[2] or name))


def only_looks(words: tuple[str, ...]) -> bool:
    """A later word counts, since many names start with their service: `github_list_issues`."""
    verbs = [word for word in words if word in LOOKING or word in CHANGING]
    if not verbs or verbs[0] in CHANGING or ("and" in words and verbs[-1] in CHANGING):
        return False
    if words[0] in ("check", "log"):  # check_in, log_event
        return words[0] == "check" and words[1:2] not in (("in",), ("out",))
    # In `archive_list` or `change_status` it is a noun.
    return verbs[0] == words[0] or verbs[0] not in _NOUNS or verbs[0] != words[-1]


_NOUNS = _set("check count diff list log logs query status view")


def project_file(path: str) -> str:
    """The file's name if every project of its kind has one, or nothing."""
    name = path.replace("\\", "/").rpartition("/")[2]
    return name if name.lower() in PROJECT_FILES else ""
