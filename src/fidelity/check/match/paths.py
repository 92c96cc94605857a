"""Finds the files that a path in a task means, wherever they ended up."""

import fnmatch
import posixpath
import re

from fidelity.check.match.corpus import Corpus, plain_name, title_of
from fidelity.code.languages import LANGUAGE_OF_SUFFIX
from fidelity.code.roles import is_test_path, suffix_of
from fidelity.code.words import stems
from fidelity.system.accents import composed

COMPONENT_SUFFIXES = ("tsx", "jsx", "vue")
_SAME_KIND = {"yml": "yaml", "scss": "css", "less": "css", "htm": "html", "mdx": "md", "rst": "md"}
_OPPOSITES = (
    {"frontend", "client", "web", "ui"},
    {"backend", "server"},
)
# So many folders have one of these that the name alone says nothing.
_COMMON_NAMES = frozenset(
    "index page route main mod lib init layout views models urls forms tests types utils client "
    "config constants schema schemas service router routes handler base helpers readme".split()
)
# A migration gets its number or hash when it is made.
_SERIAL = re.compile(r"^(?:V?[\dxXYMDHS]{3,}|V\d+|\d+|[\da-f]{12}|\[\w+\]|\*)[_-]+")
_PAGES_ROUTER = re.compile(r"(?:.*/)?pages/(.+)\.[jt]sx?")
_APP_ROUTER = re.compile(r"(?:.*/)?app/(.*?)\w+\.[jt]sx?")
_TOOL_CONFIG = re.compile(r"(?:\.([a-z]+?)rc|([a-z]+)\.config)(?:\.\w+)?")


def kind_of(path: str) -> str:
    """Files of one kind can stand in for each other: `.js` for `.tsx`, `.yml` for `.yaml`."""
    suffix = suffix_of(path)
    return LANGUAGE_OF_SUFFIX.get(suffix) or _SAME_KIND.get(suffix, suffix)


def is_folder(hint: str) -> bool:
    name = hint.rpartition("/")[2]
    return name in ("", "*", "**") or ("." not in name and "/" in hint and name.islower())


def is_tool_config(path: str) -> bool:
    """Code that only configures a tool, such as `jest.config.ts`."""
    folder, _, name = path.rpartition("/")
    return _TOOL_CONFIG.fullmatch(name) is not None and "src" not in folder.split("/")


def resolve(corpus: Corpus, hint: str) -> list[str]:
    """The files at `hint`, or else those that are plainly the same file moved or respelt."""
    hint = _as_saved(corpus, re.sub(r"\{(\w+)\}", r"[\1]", hint))
    if is_folder(hint):
        return _in_folder(corpus, hint.rstrip("/*")) or _moved(corpus, hint.rstrip("/*"), None)
    if "*" in hint:
        pattern = hint.replace("[", "[[]").replace("**/", "*")
        return [p for p in _all(corpus) if fnmatch.fnmatchcase(f"/{p}", f"*/{pattern}")]
    name = hint.rpartition("/")[2]
    namesakes = corpus.by_file_name.get(plain_name(name.rpartition(".")[0] or name), [])
    if hint in namesakes:
        return [hint]
    if "." not in name and name.isupper():  # README, LICENSE
        return [min(namesakes, key=len)] if namesakes else []
    if hint.endswith("public/index.html") and (vites := hint.replace("public/", "")) in namesakes:
        return [vites]
    if served := _same_route(corpus, hint):
        return served
    deeper = [path for path in namesakes if path.endswith(f"/{hint}")]
    moved = deeper or _moved(corpus, hint, kind_of(hint))
    return moved or _same_setting(corpus, name) or _only_main(hint, namesakes)


def _as_saved(corpus: Corpus, hint: str) -> str:
    """A task's accents are composed, and those of a file's name may not be."""
    if hint.isascii():
        return hint
    saved = {composed(part): part for path in _all(corpus) for part in path.split("/")}
    return "/".join(saved.get(part, part) for part in hint.split("/"))


def _same_route(corpus: Corpus, hint: str) -> list[str]:
    """Next.js serves one address from `pages/a/[id].js` or from `app/a/[slug]/page.tsx`."""
    asked = _PAGES_ROUTER.fullmatch(hint)
    if not asked or any(path.endswith(hint) for path in corpus.index.files):
        return []
    name = "route" if asked[1].startswith("api/") else "page"
    address = _address(asked[1].removesuffix("index"))
    return [
        path
        for path in corpus.by_file_name.get(name, ())
        if (found := _APP_ROUTER.fullmatch(path)) and _address(found[1]) == address
    ]


def _address(folders: str) -> list[str]:
    """Without route groups, and with every parameter called the same."""
    parts = (re.sub(r"\[.*\]", "[]", part) for part in folders.split("/"))
    return [part for part in parts if part and not part.startswith("(")]


def _only_main(hint: str, namesakes: list[str]) -> list[str]:
    """A part of a project has one main file, whatever its package came to be called."""
    part, *_, name = hint.split("/") if "/" in hint else ("", hint)
    if not name.startswith("main.") or not any(part in side for side in _OPPOSITES):
        return []
    mains = [path for path in namesakes if path.startswith(f"{part}/") and path.endswith(name)]
    return mains if len(mains) == 1 and "/cmd/" not in hint else []


def _all(corpus: Corpus) -> list[str]:
    return [*corpus.index.listing.roles, *corpus.index.listing.skipped]


def _in_folder(corpus: Corpus, folder: str) -> list[str]:
    everything = _all(corpus)
    parts = folder.split("/")
    for start in range(max(1, len(parts) - 1)):
        tail = "/".join(parts[start:])
        inside = [p for p in everything if p.startswith(f"{tail}/") or p == tail]
        inside = inside or [p for p in everything if f"/{tail}/" in p and same_side(folder, p)]
        if inside:
            return inside
    return []


def _moved(corpus: Corpus, hint: str, kind: str | None) -> list[str]:
    folder, name = posixpath.split(hint)
    stem = plain_name(name.rpartition(".")[0] or name)
    candidates = list(corpus.by_file_name.get(stem, ()))
    if serial := _SERIAL.match(name):
        rest = name[serial.end() :]
        candidates += [p for p in _all(corpus) if _SERIAL.sub("", posixpath.basename(p)) == rest]
    # A module may have grown into a package.
    for entry in ("index", "init", "mod"):
        found = corpus.by_file_name.get(entry, ())
        candidates += [
            p for p in found if plain_name(posixpath.dirname(p).rpartition("/")[2]) == stem
        ]
    if stem not in _COMMON_NAMES:
        candidates += corpus.by_file_name.get(stem[:-1] if stem.endswith("s") else f"{stem}s", ())
    wanted = _folder_stems(folder)
    scored = [
        (len(wanted & _folder_stems(posixpath.dirname(path))), path)
        for path in candidates
        if (kind_of(path) == kind if kind is not None else path in corpus.index.files)
        and is_test_path(path) == is_test_path(hint)
        and same_side(hint, path)
        and _same_place(hint, path, stem)
    ]
    top = max(scored, default=(0, ""))[0]
    return [path for score, path in scored if score == top]


def _same_place(hint: str, path: str, stem: str) -> bool:
    """A common name, or a one-word one, is only the same file in a like-named folder."""
    if _is_a_neighbours(hint, path):
        return False
    if "/" not in hint or (stem not in _COMMON_NAMES and len(stems(title_of(hint))) > 1):
        return True
    ours, theirs = (_own_folder(name) for name in (hint, path))
    if ours == theirs:
        return True
    if stem in _COMMON_NAMES:
        return False
    layers = [_layer(folder) for folder in (ours, theirs)]
    return not all(layers) or layers[0] == layers[1]


def _is_a_neighbours(hint: str, path: str) -> bool:
    """Each package of a monorepo has its own `tsconfig.json`."""
    ours, theirs = hint.split("/"), path.split("/")
    is_alongside = len(ours) == len(theirs) == 3 and ours[0] == theirs[0] and ours[1] != theirs[1]
    return is_alongside and ours[0] in ("packages", "apps", "services", "crates")


def _own_folder(path: str) -> str:
    named = [part for part in _address(posixpath.dirname(path)) if part != "src"]
    return "/".join(named[-2:] if named[-1:] == ["[]"] else named[-1:])


def _layer(folder: str) -> str:
    layers = (
        "api routes routers handlers controllers endpoints views v1",
        "models entities domain",
        "schemas schema dto types",
        "services usecases",
        "repositories repository storage",
        "middleware",
        "commands",
    )
    return next((layer for layer in layers if folder in layer.split()), "")


def _folder_stems(folder: str) -> set[str]:
    return set(stems(folder)) - {"src"}


def same_side(hint: str, path: str) -> bool:
    ours, theirs = (set(re.split(r"[/_-]", posixpath.dirname(name))[:3]) for name in (hint, path))
    front, back = _OPPOSITES
    return not any(
        ours & one and theirs & other and not theirs & one
        for one, other in ((front, back), (back, front))
    )


def _same_setting(corpus: Corpus, name: str) -> list[str]:
    """A tool's settings under another of the names that it reads."""
    if tool := _TOOL_CONFIG.fullmatch(name):
        pattern = rf"\.?{tool[1] or tool[2]}(?:rc|\.config)(?:\.\w+)?"
    elif re.fullmatch(r"(?:docker-)?compose\.ya?ml", name):
        pattern = r"(?:docker-)?compose\.ya?ml"
    else:
        return []
    return [path for path in _all(corpus) if re.fullmatch(pattern, path.rpartition("/")[2])]
