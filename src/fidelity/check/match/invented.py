"""Finds code that shows made-up data and does not say so."""

import re

from fidelity.check.match.corpus import Corpus
from fidelity.check.match.paths import COMPONENT_SUFFIXES
from fidelity.code.facts import CALLABLE
from fidelity.code.linking import Ref
from fidelity.code.roles import suffix_of
from fidelity.code.words import stem_set, stems

MADE_UP = "spells out sample records, and asks nothing for real ones"

# No real record has its date, its serial number or its owner's address written in the source.
_SAMPLE_FIELD = re.compile(
    r"""[:=] *["'`](?:20\d\d-\d\d-\d\d|[A-Za-z]+[-_]\d{3,}["'`]|[\w.]+@(?:example|test)\.)"""
)
_MAY_HAVE_ONE = re.compile(r"\d{3}|exampl|test")
_FEWEST_FIELDS = 3
_MEANT_TO = frozenset(
    stem_set("""
    seed sample mock fake stub dummy demo example fixture default init populate bootstrap test
    template schema doc swagger openapi help usage changelog version migrate holiday main
    """)
)
_ASKS_ELSEWHERE = re.compile(
    r"\bawait\b|\b(?:fetch|axios|requests|httpx|open|use(?:Query|SWR|Selector|Context))[.(<]"
    r"|(?i:\b(?:self|this|\w)\.\w+\.\w+\(|\b\w*(?:db|repo\w*|client|service|store|session|api)\.\w+\()"
    r"|\n.*\b(?i:get|load|fetch|find|query|read|list|select)\w+\("
)
_LOGGING = re.compile(r"(?i)\b[\w.]*(?:log|logger|tracer|metrics)\.\w+\(")
_LONGEST_BARE_PAGE = 20
_STYLES = re.compile(r"(?s)<style.*?</style>")
_SHOWS_DATA = re.compile(
    r"\buse[A-Z]|\bawait\b|\{\{|\bv-\w|[@:]\w+=|\bon[A-Z]\w+=|<[A-Z]|<\w+-\w|\bhref\b|\bprops\b"
    r"|\bimport\b(?! React)|\bredirect\b|[>\s=]\{\s*[\w.]+\s*[}(&?]|<slot|<iframe"
)
_MAY_BE_STATIC = stem_set(
    "about static landing home welcome privacy terms legal policy faq help contact found error "
    "loading offline maintenance unauthorized forbidden success thank index root initial"
)


def invents_its_records(corpus: Corpus, ref: Ref) -> bool:
    """Whether a function spells out sample records, and asks no store or service for real ones."""
    symbol = corpus.index.symbol(ref)
    if symbol.kind not in CALLABLE or symbol.end_line - symbol.line < 4:
        return False
    if not _MAY_HAVE_ONE.search(symbol.words):
        return False
    lines = corpus.code(ref.path).split("\n")[symbol.line - 1 : symbol.end_line]
    body = "\n".join(line for line in lines if not line.lstrip().startswith("@"))
    return (
        _MEANT_TO.isdisjoint(stems(f"{symbol.name} {ref.path.rpartition('/')[2]}"))
        and len(_SAMPLE_FIELD.findall(body)) >= _FEWEST_FIELDS
        and not _ASKS_ELSEWHERE.search(_LOGGING.sub("", body))
    )


def is_a_bare_page(corpus: Corpus, path: str, task: str) -> bool:
    """A few lines of fixed text, where the task asks for a page that does something."""
    if suffix_of(path) not in COMPONENT_SUFFIXES or not _MAY_BE_STATIC.isdisjoint(stems(task)):
        return False
    code = _STYLES.sub("", corpus.code(path))
    is_short = sum(bool(line.strip()) for line in code.split("\n")) <= _LONGEST_BARE_PAGE
    return is_short and bool(re.search(r"</\w+>", code)) and not _SHOWS_DATA.search(code)
