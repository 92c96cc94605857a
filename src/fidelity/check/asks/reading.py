"""Takes a task apart."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from fidelity.check.asks.ask import Ask, Clause, Side, Term, Verb
from fidelity.check.asks.named import take_commands, take_names, take_paths, take_routes
from fidelity.check.asks.terms import OTHER_LETTER, terms_of
from fidelity.check.asks.trials import is_a_trial
from fidelity.check.asks.verbs import asks_to_make, verb_of
from fidelity.code.roles import Role, is_test_path, role_of
from fidelity.model.brief import Task
from fidelity.system.accents import composed

_END_OF_SUBJECT = re.compile(
    r"\s(?:with|for|in|to|from|using|via|that|which|when|on|by|into|per|based on|including|at|as"
    r"|before|after|so|inside|within|across|extending|wrapping|implementing|showing|covering|if)\s"
    r"|\s[-–—→=]+\s|\.\s|(?<!:):(?!:)|[;：（，]|\s\(|(?<=[^\x00-\x7f])\(|\u2063",
    re.IGNORECASE,
)
_FILES_LABEL = re.compile(r"(?:files?|paths?|location|文件|ファイル)(?:\(s\))?\s*[:：]", re.I)
# Bookkeeping, and the agent's own report of what it did, which is no part of what was asked.
_NOT_ASKED = re.compile(
    r"\W*(?:depend\w*(?: on)?|estimated?(?: \w+)?|effort|time|priority|status|owner|blocked by"
    r"|blocks|notes?|prerequisites?|risks?|parallel|done|completed?|result|size|rationale|why"
    r"|agents?|skills|assignee"
    r"|依赖|预计|状态)\W*[:：]"
    r"|[✅✓⚠❌]",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(r"(?i)description\s*[:：]\s*")
_SENTENCE_END = re.compile(r"(?<=[\w)`]{2}\.) (?=[A-Z])")
_CRITERIA = re.compile(r"(?i)acceptance(?: criteria)?\s*[:：]")
_LABEL = re.compile(r"(?:property|属性|プロパティ)\s*\d+\s*[:：]|(?:include|details?)\s*:", re.I)
# In "Knowledge service: Implement ...", the words before the colon are the plan's, not the code's.
_HEADING = re.compile(
    r"^(?!.{0,40}(?i:test|front|back-? ?end|doc))[A-Z][a-z]\w*(?: [\w&/-]+){0,3}: "
    r"(?=(?:Implement|Create|Build|Define) (?:an? |the )?(?:`|[A-Za-z][a-z]+[A-Z]))"
)
# Kiro's requirements write their defined terms so. They are no names in code.
_GLOSSARY_TERM = re.compile(r"`?\b([A-Z][a-z]+(?:_[A-Z][a-z]+)+)\b`?")
_PROPERTY = re.compile(r"(?:property|属性|プロパティ)\s*(\d{1,4})\s*[:：](.*)", re.I)
_ASIDE = re.compile(
    r"[✅💡].*|\((?:depends|after|blocked|requires|see|deferred|skipped|done|already|deprecated|currently)\b[^)]*\)"
    r"|\((?:est(?:\.|imated?)?|effort|owner|priority|time|status|notes?)\b ?[:~\d][^)]*\)"
    r"|\((?:implemented|completed?|mentioned|configured|covered|maps)\b[^)]*\)"
    r"|(?-i: (?:(?:PARTIAL(?:LY)? )?COMPLET(?:ED?|ION)|DEFERRED|SKIPPED|REMOVED) *(?:[-–—(:].*|$))"
    r"|\b(?:as )?per (?:the )?(?:constitution|spec|design|requirements|implementation plan)\b"
    r"|\b(?:in|per|from|according to) the openapi (?:spec\w*|contract)\b"
    r"|\bfor (?:better|improved|optimal|faster|easier|enhanced) [\w -]{1,40}(?=[,;.]|$)"
    r"|\(~?\d[\d. -]*(?:h|hrs?|hours?|d|days?|weeks?)\)\.?$"
    r"|\b\d+ ?[KM]B gzipped\b|\((?:all )?(?:red|green)\)|\b(?:red|green) (?:phase|state)\b"
    r"|\((?:partial(?:ly)?|wip|in progress)(?: [-–—:] [^)]*)?\)"
    r"| to (?:make (?:the )?tests pass|(?:satisfy|pass) .*tests)$"
    r"|(?-i: [-–—] DONE:|\. Done [-–—] ).*"
    r"|\b\w+-(?:style|like|inspired)\b|\b(?:FR|NFR|SC|US|REQ|AC)-?\d+\b|\bT\d{3}[a-z]?\b",
    re.IGNORECASE,
)
# The old thing is meant to be gone, so only the new one is looked for.
_SUPERSEDED = re.compile(
    r"(?i)^(?:rename|replace|(?:migrate|switch|move) from) (?:(?! in ).){1,120}? (?:to|with|by) "
)
# What follows is to be avoided, so not finding it is right.
_NEGATED = re.compile(
    r"\b(?:without|instead of|rather than|no longer|never|not|no|don't|replac(?:e|es|ing))\s"
    r"(?:(?! with )[^,;.()]){1,60}",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\b(?:stub\w*|placeholders?|scaffold\w*|mock\w*|no-?op|dummy|empty(?! states?)|shell"
    r"|(?<!loading )skeleton(?! load| screen| comp)|coming soon)\b"
    r"|占位|骨架|スタブ",
    re.IGNORECASE,
)
_AUTOMATED_TESTS = re.compile(
    r"(?i)(?!.*manual).*\b(?:unit|integration|contract|automated) test.*|[\d. ]*tests(?: \(.*)?"
)
_WRITES_A_MANUAL = re.compile(
    r"(?i)[^a-z]*(?:(?:task|phase|step)[^a-z]*)?(?:(?:update|write|create) (?:the )?)?"
    r"(?:readme(?:\.md)?|documentation|docs)\W*"
)
_OF_DOCUMENTS = re.compile(r"(?i)\bdoc(?:s\b|umenta)|\bguides?\b|文档|文檔|ドキュメント|문서")
_REMARK = re.compile(r"[(（][^()（）]* [^()（）]*[)）]")
_ASKS_FOR_MORE = re.compile(r"(?i)\b(?:add|create|write|update|also)\b|添加|新增|创建|更新")
_MOCKED = re.compile(r"(?i)(?:\(|with |us(?:e|ing) )(?:mock|dummy|fake|sample) ")
_LATIN_LANGUAGE = re.compile(
    r"(?-i:[à-öø-ɏа-яẠ-ỹ])|(?<![\w./-])(?:de|del|para|con|los|las|com|und|mit|für|les|des|pour|avec|dan|untuk"
    r"|testar|crear|criar|implementar|agregar|adicionar|configurar|och|skapa|skriv|implementera|voor|het"
    r"|erstellen|implementieren|buat|tambah\w*|della|creare|implementare) ",
    re.IGNORECASE,
)
# "CORS for frontend requests" is no work on the front end.
_THE_OTHER_PARTY = re.compile(
    r"(?i)\b(?:for|from) (?:the )?(?:front|back)-? ?end (?=comm|req|acc|call)"
    r"|^(?:embed|serve|host) (?:the )?(?:\w+ )?front-? ?end"
)
_SIDES = {
    Side.FRONT: re.compile(
        r"(?i)(?<![\w/])(?:front-? ?end|client-side)(?![\w/])|前端|フロントエンド"
    ),
    Side.BACK: re.compile(
        r"(?i)(?<![\w/])(?:back-? ?end|server-side)(?![\w/])|后端|後端|バックエンド"
    ),
}


def read_task(task: Task) -> Ask:
    # YAML and `--brief` keep their words as typed, since keys and locks are made of them.
    task = replace(task, description=composed(task.description))
    asked = _steps_in(task.details)
    labelled = [detail for detail in asked if _FILES_LABEL.match(detail)]
    homes = [path for detail in labelled for path in take_paths(detail)[0]]
    foreign = bool(_LATIN_LANGUAGE.search("\n".join((task.description, *asked))))
    title = read_clause(task.description, homes, foreign=foreign)
    details = tuple(
        read_clause(detail, foreign=foreign) for detail in asked if detail not in labelled
    )
    if title.verb is Verb.BY_HAND and not _all_by_hand(title, details):
        title = replace(title, verb=Verb.ADD)
    if title.verb is Verb.ADD and _is_an_item_of_a_manual(task, title):
        title = replace(title, verb=Verb.DOCUMENT)
    wants_mock_data = any(map(_MOCKED.search, asked))
    wants_placeholder = wants_mock_data or bool(_PLACEHOLDER.search(task.description))
    cited = _PROPERTY.search("\n".join((task.description, *task.details)))
    return Ask(
        title=title,
        details=details,
        wants_placeholder=wants_placeholder,
        among_tests=any(map(_AUTOMATED_TESTS.fullmatch, task.context[-1:])),
        among_documents=any(map(_OF_DOCUMENTS.search, task.context[-1:])),
        is_a_trial=is_a_trial(task, title, details),
        section=_section(task) if title.verb is Verb.TEST else (),
        within=tuple(name for heading in task.context[-1:] for name in take_names(heading)[0]),
        numbered_property=(int(cited[1]), cited[2]) if cited else None,
    )


def _steps_in(details: Sequence[str]) -> list[str]:
    """A "Description:" holds the steps as sentences, and the criteria beside it repeat them."""
    is_described = any(map(_DESCRIPTION.match, details))
    steps = []
    for detail in details:
        if label := _DESCRIPTION.match(detail):
            steps += _SENTENCE_END.split(detail[label.end() :])
        elif not _NOT_ASKED.match(detail) and not (is_described and _CRITERIA.match(detail)):
            steps.append(detail)
    return steps


def _section(task: Task) -> tuple[Term, ...]:
    return tuple(term for heading in task.context[-1:] for term in terms_of(heading)[0])


def _is_an_item_of_a_manual(task: Task, title: Clause) -> bool:
    """Under "Update the README", "Docker examples" is a section to write."""
    is_bare = not (title.paths or title.routes or title.made or asks_to_make(title.text))
    return is_bare and any(map(_WRITES_A_MANUAL.fullmatch, task.context[-1:]))


def _all_by_hand(title: Clause, details: tuple[Clause, ...]) -> bool:
    """A title such as "Final integration" may well head a list of things to build."""
    building = [d for d in details if re.match(r"(?i)(?:implement|create|add|build)\b", d.text)]
    return "checkpoint" in title.text.lower() or len(building) * 2 <= len(details)


def read_clause(text: str, homes: list[str] | None = None, *, foreign: bool = False) -> Clause:
    """`foreign`: the task is in a language that is written like English, and is not."""
    text = _LABEL.sub("", _ASIDE.sub("", text)).strip()
    text = _GLOSSARY_TERM.sub(lambda term: term[1].replace("_", " ").lower(), text)
    text = _HEADING.sub("", text)
    text = _SUPERSEDED.sub("Update ", text)
    routes, rest = take_routes(text)
    writes_a_plan_file = bool(re.match(r"(?i)(?:create|write|update) \W?\S+\.md", rest))
    paths, rest = take_paths(rest, planning_files=writes_a_plan_file)
    # A folder in brackets is a remark on the file before it.
    remarks = " ".join(_REMARK.findall(text))
    paths = homes or [p for n, p in enumerate(paths) if not (n and p[-1] == "/" and p in remarks)]
    if paths and role_of(paths[0]) is Role.PARSED:
        paths = [path for path in paths if not _is_only_remarked_on(path, text)]
    # In "sw.js in public/sw.js", the first is the same file.
    paths = [p for p in paths if "/" in p or not any(other.endswith(f"/{p}") for other in paths)]
    verb = verb_of(text, paths)
    if verb in (Verb.ADD, Verb.CHANGE):
        # Beside code, a document is something that it reads or writes, and a test its proof.
        paths = [path for path in paths if role_of(path) is not Role.DOC]
        paths = [path for path in paths if not is_test_path(path)] or paths
    commands, rest = take_commands(rest)
    if verb is not Verb.REMOVE:
        rest = _NEGATED.sub(" ", rest)
    head, tail = _split_at_subject(rest.replace("` \u2063 `", " \u2063 "))
    made, head = take_names(head)
    mentioned, tail = take_names(tail)
    subject, roles = terms_of(head, foreign=foreign)
    qualifiers, _ = terms_of(tail, operations=True, foreign=foreign)
    return Clause(
        text=text,
        verb=verb,
        paths=tuple(dict.fromkeys(paths)),
        routes=tuple(dict.fromkeys(routes)),
        commands=tuple(commands),
        made=tuple(made),
        mentioned=tuple(name for name in mentioned if name not in made),
        subject=tuple(subject),
        qualifiers=tuple(term for term in qualifiers if term not in subject),
        roles=frozenset(roles),
        side=_side_of(text),
        foreign=foreign or bool(OTHER_LETTER.search(text)),
    )


def _is_only_remarked_on(path: str, text: str) -> bool:
    """A bare file of data in brackets is one that the code is to read or describe."""
    if "/" in path or role_of(path) is not Role.CONFIG or path in _REMARK.sub("", text):
        return False
    return not any(path in one and _ASKS_FOR_MORE.search(one) for one in _REMARK.findall(text))


def _side_of(text: str) -> Side | None:
    text = _THE_OTHER_PARTY.sub("", text)
    sides = [side for side, pattern in _SIDES.items() if pattern.search(text)]
    return sides[0] if len(sides) == 1 else None


def _split_at_subject(text: str) -> tuple[str, str]:
    outside_code = re.sub(r"`[^`]*`", lambda span: "x" * len(span[0]), text)
    end = _END_OF_SUBJECT.search(outside_code, 2)
    return (text[: end.start()], text[end.start() :]) if end else (text, "")
