"""Lifts routes, paths, commands and identifiers out of a clause.

Each function returns what it found, and the text with that blanked, for the next to read.
"""

import re

from fidelity.check.asks.ask import RouteAsk
from fidelity.check.asks.vocabulary import TECHNOLOGIES

# Latin, Greek and Cyrillic letters are part of a name. Scripts without spaces run on into the
# sentence, and so count only as the whole name of a file.
_LETTERS = r"À-ÖØ-öø-ɏ\u0370-\u04ff\u1e00-\u1eff"
_VERB = r"(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)"
_VERBS = rf"(?<![A-Za-z]){_VERB}(?:`?\s*(?:[/,|&+]|and|or)\s*`?{_VERB}){{0,6}}(?![A-Za-z])"
_URL_PATH = rf"/[\w{_LETTERS}\-./:{{}}\[\]<>*$]*(?:\?[\w{_LETTERS}=&{{}}\-]+)?"
_ROUTE = re.compile(
    rf"({_VERBS})[`:]*\s+`?({_URL_PATH})`?"
    rf"|(?<![\w{_LETTERS}./~*)\]}}>@<-])(?<!\w`)`?(/(?=[a-z\[{{:]){_URL_PATH[1:]})`?"
    rf"(?:\s+\(?({_VERBS}))?",
    re.ASCII,
)
_URL = re.compile(r"\b(?:https?|wss?|postgres\w*|redis)://\S+|~/[\w./-]+", re.ASCII)
_SYSTEM_FOLDER = re.compile(
    r"/(?:tmp|etc|var|usr|opt|dev|proc|home|Users|mnt|workspaces?|sys/(?:class|fs|devices))/"
)
_RUN_TIME_FOLDER = re.compile(
    r"/(?:tmp|etc|var|proc|sys|usr/(?:local|bin|lib|share))/|(?:.*/)?\.(?:tmp|cache)/"
    r"|node_modules/|__pycache__/|[^/]*\{[\w-]+\}[^/]*$"
)
# Where files are routes, a plan may give the file for the route.
_FILE_OF_ROUTE = re.compile(r"(?:/(?:route|index|\+server))?\.[jt]sx?$")
_HOSTED = re.compile(r"(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|in)/")

_TOKEN = re.compile(
    rf"(?:[\w.@$*+/\[\](){_LETTERS}-]|\{{[\w.,/ -]*\}}"
    r"|(?<=/)(?u:[^\W\x00-\x7f]){1,40}(?=\.[a-z]))+",
    re.ASCII,
)
_FILE = re.compile(
    r".*[\w\])}*]\.(?:py|[cm]?[jt]sx?|vue|svelte|astro|go|rs|java|kts?|swift|dart|rb|php|cs|cpp|"
    r"c|h|sol|sh|ps1|bat|sql|prisma|graphql|proto|html?|s?css|less|mdx?|rst|txt|json|ya?ml|toml|"
    r"ini|cfg|conf|xml|properties|gradle|tf|mod|svg|png|ico|ftl|j2|ejs|hbs|example|lock)"
    r"|(?:.*/)?(?:test[_-]?data|fixtures)/.*\w\.(?:[ct]sv|xlsx?|jsonl|parquet|pdf|zip|jpe?g)"
    r"|(?:.*/)?(?:(?:Docker|Make|Proc|Just|Caddy)file(?:\.\w+)?|LICENSE|README|CHANGELOG"
    r"|\.(?:env(?:\.\w+)*|\w+ignore|\w+rc|editorconfig|gitattributes|flake8))"
)
SOURCE_ROOT = re.compile(
    r"(?:src|apps?|lib|libs|pkg|cmd|internal|tests?|docs|scripts|backend|frontend|packages|server"
    r"|components|services|public|migrations|crates|\.\w+)/[a-z_(\[]"
)
_PLANNING_FILE = re.compile(
    r"(?:^|/)(?:spec|plan|research|data-model|design|requirements|tasks|proposal|constitution"
    r"|quickstart)\.md$|^contracts/|^specs?/\d|^openspec/|^\.kiro/|^\.specify/"
)
_CITING = re.compile(
    r"(?:\b(?:per|see|from|based on|following|according to|matching|like|against|defined in"
    r"|similar to|reference|ref|replac\w+|instead of|mirror\w*|reads?|loads?|parses?|writes? to)"
    r"|参考|参见|见|根据|参照|加载|读取)[\s:`(]*(?:the )?`?$",
    re.IGNORECASE,
)
_SPAN = re.compile(r"`([^`]+)`")
_COMMAND_WORDS = re.compile(r"[a-z][\w-]*(?:[ :][a-z][\w-]*){0,2}(?= +[-<\[]|$)", re.ASCII)
_IN_A_LIST = r"(?:,? and |, | ?[/、&] ?)"
_ANNOUNCES_COMMANDS = re.compile(
    rf"\s*(?:CLI|(?:sub-?)?command\b|子?命令|コマンド)"
    rf"|(?:{_IN_A_LIST}`[^`]+`){{0,12}} ?(?P<plural>(?:CLI )?(?:sub-?)?commands\b|子?命令|コマンド)"
)
_INTRODUCES_COMMANDS = re.compile(rf"command:?\s*$|commands:? (?:`[^`]+`{_IN_A_LIST}){{0,12}}$")
_OTHERS_PROGRAMS = frozenset(
    "npm npx pnpm yarn bun pip uv poetry python python3 node go cargo git docker make mvn gradle "
    "kubectl pytest vite tsc curl openspec alembic prisma import from export const def async await "
    "pub fn use select type class new return golangci-lint gofmt ruff mypy eslint prettier".split()
)
_IDENTIFIER = re.compile(
    rf"(?<=\s)@[A-Z][a-z]+[A-Z]\w*|(?<![\w{_LETTERS}$.@-])(?:[A-Za-z_]\w*(?:\.|::))*"
    r"(?:[A-Za-z_]\w*(?=\(\))|(?<=::)[A-Za-z_]\w*|_*[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+"
    rf"|[a-z]+[A-Z]\w*|[A-Z]+[a-z\d]+[A-Z]\w*|[A-Z]{{2,}}[a-z]{{3,}}\w*)(?![\w{_LETTERS}*])",
    re.ASCII,
)
_WORD = rf"[A-Za-z_{_LETTERS}][\w${_LETTERS}]*"
_PLAIN_NAME = re.compile(rf"@?{_WORD}(?:(?:\.|::){_WORD})*(?=[(<:]|$)", re.ASCII)


def take_routes(text: str) -> tuple[list[RouteAsk], str]:
    found: list[RouteAsk] = []

    def take(match: re.Match[str]) -> str:
        path = (match[2] or match[3]).partition("?")[0].rstrip(".:")
        if not match[1] and (_FILE.fullmatch(path) or _SYSTEM_FOLDER.match(path)):
            return match[0]
        if not match[1] and SOURCE_ROOT.match(path[1:]):
            return match[0]
        if not match[1] and match[3].endswith("/..."):
            return " "  # Some routes, which it does not name.
        if path.startswith("/api/"):
            path = _FILE_OF_ROUTE.sub("", path)
        methods = re.findall(_VERB, match[1] or match[4] or "") or [""]
        found.extend(RouteAsk(method, path) for method in methods)
        return " "

    return found, _ROUTE.sub(take, _URL.sub(" ", text))


def take_paths(text: str, *, planning_files: bool = False) -> tuple[list[str], str]:
    """The paths to work in. A path that is only cited as a source is blanked and dropped."""
    found: list[str] = []
    spans = {match[1] for match in _SPAN.finditer(text)}

    def take(match: re.Match[str]) -> str:
        token = _trimmed(match[0])
        folder = "/" in token and not token.startswith(("@", "-"))
        folder = folder and (token[-1] in "/*" or token in spans or bool(SOURCE_ROOT.match(token)))
        # In "MP3/其他", the slash means "or".
        folder = folder and (token.islower() or not text[match.end() : match.end() + 1].isalpha())
        paths = [path.removeprefix("./").lstrip("/") for path in _expanded(token)]
        if _is_a_package(token) or not (folder or _FILE.fullmatch(paths[0])):
            return match[0]
        if match[0].startswith(f"{token}(") or not re.search(r"[A-Za-z]", token):
            return match[0]
        is_cited = _CITING.search(text[max(0, match.start() - 30) : match.start()])
        if not is_cited and not _RUN_TIME_FOLDER.match(token):
            found.extend(p for p in paths if planning_files or not _PLANNING_FILE.search(p))
        return " \u2063 "  # Holds the place, so that "in <path>" still ends the subject.

    return found, _TOKEN.sub(take, text)


def _is_a_package(token: str) -> bool:
    """A library, a Go module or a container image, which may be written like a path."""
    return token.lower() in TECHNOLOGIES or bool(_HOSTED.match(token))


def _trimmed(token: str) -> str:
    token = token.rstrip(".")
    while token[-1:] == ")" and token.count(")") > token.count("("):
        token = token[:-1].rstrip(".")
    if token[:1] == "(" and (token.count("(") > token.count(")") or token[-1] == ")"):
        token = token[1:].removesuffix(")")
    # Square brackets round a path, or a list of them, as against `[id]` inside one.
    if re.match(r"\[[^\]]*/", token):
        token = token[1:]
    if token[-1:] == "]" and token.count("]") > token.count("["):
        token = token[:-1]
    return token


def _expanded(token: str) -> list[str]:
    """`src/{a,b}.ts` as two paths."""
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", token)
    if not braces or token.count("{") > 3:
        return [token]
    start, end = token[: braces.start()], token[braces.end() :]
    return [p for option in braces[1].split(",") for p in _expanded(start + option.strip() + end)]


def take_commands(text: str) -> tuple[list[str], str]:
    found: list[str] = []

    def take(match: re.Match[str]) -> str:
        words = _COMMAND_WORDS.match(match[1])
        if not words or words[0].split()[0] in _OTHERS_PROGRAMS:
            return match[0]
        announced = _ANNOUNCES_COMMANDS.match(text, match.end())
        if announced and announced["plural"] and "`" not in announced[0] and not found:
            return match[0]  # "The `config` commands" are a group, which may have no name in code.
        introduced = _INTRODUCES_COMMANDS.search(text[max(0, match.start() - 200) : match.start()])
        leading = " " in words[0] and len(text[: match.start()].split()) <= 2
        if not (announced or introduced or leading) or "_" in words[0]:
            return match[0]
        found.append(words[0].replace(":", " "))
        return " "

    return found, _SPAN.sub(take, text)


def take_names(text: str) -> tuple[list[str], str]:
    found: list[str] = []

    def take_span(match: re.Match[str]) -> str:
        name = _PLAIN_NAME.match(match[1])
        if not name or name[0].lower() in TECHNOLOGIES:
            return f" {match[1]} "
        found.append(name[0].lstrip("@").replace("::", "."))
        return " "

    def take_bare(match: re.Match[str]) -> str:
        if match[0].lower() in TECHNOLOGIES or re.fullmatch(r"[A-Z]+s|[a-z][A-Z]+", match[0]):
            return f" {match[0].lower()} "
        found.append(match[0].lstrip("@").replace("::", "."))
        return " "

    rest = _IDENTIFIER.sub(take_bare, _SPAN.sub(take_span, text))
    return list(dict.fromkeys(found)), rest
