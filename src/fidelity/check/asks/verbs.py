"""What a clause wants done: code added, removed, tested or documented, or a step taken by hand."""

import re

from fidelity.check.asks.ask import Verb
from fidelity.code.roles import Role, is_test_path, role_of


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_MAKES = _pattern(
    r"(?:implement|create|add|build|write|develop|define|set ?up|configure|generate|extend|update"
    r"|crear|criar|implementar|escribir|escrever|agregar|adicionar|créer|ajouter|erstell\w+"
    r"|реализовать|добавить|создать)\b"
    r"|[为為]?.{0,12}(?:实现|實作|實現|创建|编写|撰寫|添加|新增|补充)|.*(?:実装|作成|追加|구현|작성)"
)
_CHECKPOINT = _pattern(
    r"(?:\w+ \d+ )?(?:final )?checkpoint\b|(?:最终|最終)?(?:检查点|檢查點|チェックポイント)"
    r"|(?:최종 )?체크포인트|punto de control|ponto de verifica"
)
_BY_HAND = _pattern(
    r"(?:manual(?:ly)?(?! (?:\w+ )?(?:input|entry|override|mode|form|button|trigger|refresh)\b)"
    r"|verify(?! (?:\w+ )?(?:signatures?|tokens?|passwords?) (?:with|using|on))"
    r"|confirm|review(?! (?:form|page|model)\b)|audit(?! log| trail)|walk|ask"
    r"|perform|conduct|run|re-?run|execute"
    r"|deploy(?! script)|publish(?!.*\b(?:event|message|guide)s?\b)|release|announce|demo|discuss"
    r"|decide|research|investigate|evaluate"
    r"|compile(?= and)|type-check|identify|analy[sz]e (?:the|current|existing)"
    r"|assess|measure"
    r"|profile(?= with| \w+ (?:usage|performance))|obtain|get (?:sign|approval|feedback)"
    r"|sign.?off|smoke.?test|merge(?=.*\b(?:branch|pr|pull|main|master|to|changes)\b)"
    r"|push(?! notif)|tag(?=.*\b(?:release|version|v\d))"
    r"|submit|schedule a|notify the|check that|search (?:the )?codebase|double.?check"
    r"|commit (?:all|the|changes|and)|open (?:a )?(?:pr|pull)|file .*\b(?:prs?|issues?)|final"
    r"|register .* at(?! /)|ensure (?:that )?all .*\bpass"
    r"|validate (?:all|that|against|quickstart|success criteria)|qa"
    r"|verificar|validar|revisar|ejecutar|executar|probar|testar|vérifier)\b(?![-_(])"
    r"|验证(?![码器])|驗證(?![碼器])|运行|執行|执行|確認|确认|确保所有|手[动動工]|审查|发布到|部署到"
)
_BY_HAND_ANYWHERE = _pattern(
    r"\b(?:by hand|manually (?:test|verif|check)\w*|manual (?:test|verif|check|qa|review|valid)\w*"
    r"|(?:passes|succeeds|is clean|reports no \w+)$"
    r"|sign-?off|code review|penetration test\w*|user acceptance|usability test\w*|screen reader"
    r"|^(?:\S+ ){1,2}(?:verified|reviewed)(?:$| with\b)|^ready (?:for|to)"
    r"|^(?:all |\d+ )*tests (?:are )?pass(?:ing)?|(?:production|release)[- ]ready$"
    r"|^git (?:repo\w* )?initiali[sz]ed|^openspec (?:archive|validate)"
    r"|cross-(?:browser|device|platform test\w*)|responsiveness testing"
    r"|^validate .* with (?:real|actual)[\w -]* (?:usage|users|scenarios|data)"
    r"|(?:security|accessibility|compliance|responsiveness|performance)"
    r" (?:audit|review)|(?:audit|(?:validation|design|architecture) review)$"
    r"|(?:github|gitlab) repo(?:sitory)?|(?:production )?deployment test"
    r"|on (?:real|physical) devices?|quickstart\S* (?:validation|scenarios))\b"
    r"|手[动動工](?:测试|測試|验证|驗證|验收|驗收|確認)|[验驗]收|動作確認|[确確][认認]|推送$|通[过過]$|场景验证"
    r"|最終.*(?:テスト|調整)|ビルドと"
)
_TESTS = _pattern(
    r"^(?:\w+ ){0,2}?(?:write|add|create|implement|build|update|extend|expand|develop)? ?"
    r"(?:[\w/&,+-]+ ){0,5}?(?:(?:\w+-)?tests?|\w+(?-i:Tests?)(?= class\b|$)"
    r"|testing|test cases?|test suites?|specs(?!/| view| tab| list)|benchmarks?|benchmarking suite"
    r"|(?:bdd|gherkin|cucumber) scenarios)\b"
    r"(?![_-](?:data|fixtures?)/)"
    r"(?! (?:framework|infra|env|util|help|data|fixture|config|setup|runner|library|database|script"
    r"|workspace|function"
    r"|mode|command|page|button|endpoint|connection|result|report|dashboard"
    r"|plan|matrix|(?:cases |suite )?document))"
    r"|^(?:编写|撰寫).{0,80}用例"
    r"|^[^：:，,（(]{0,40}(?:测试|測試|テスト|테스트)(?!框架|环境|環境|数据|配置|データ|フレーム)"
    r"|^(?:\w+ ){0,3}(?:pruebas|testes|(?:unit|enhets|integrations)-?test(?:s|er))\b"
)
_BEFORE_TESTS = _pattern(r"\b(?:with|and|for|in|to|including|using|plus)\b")
_TEST_KINDS = _pattern(
    r"\b(?:unit|integration|e2e|contract|performance|load|component|security|accessibility)"
    r" (?:and|&) |end-to-end"
)
_DOCUMENTS = _pattern(
    r"^document\b(?! (?:model|service|upload|process(?! for)|stor|pars|entity|list|view))"
    r"|^(?:create|write) (?:[\w/-]+ ){0,6}documentation$"
    r"|^(?:[\w/&,-]+ ){0,4}(?:documentation|(?<=cases )document"
    r"|docs|readme|changelog|guides?|guidelines|docstrings?|jsdoc|notes|instructions(?= for| on|$))"
    r"(?: (?:for|with|in|on|to|about|and|covering|explaining|section)\b|\s*[-(:—`]|\s*$)"
    r"|(?:编写|撰寫|更新|完善|补充|添加).{0,12}(?:文档|文件說明|说明|指南)|ドキュメント|documentaci[oó]n"
    r"|dokumentation"
    r"|^(?:create|draw|add|update) (?:[\w-]+ ){0,3}diagrams?(?: (?:for|of|in)\b| -|:|$)"
)
_REMOVES = _pattern(
    r"(?!(?-i:DELETE) +/|delete (?!the |old |unused |legacy )\w+ (?:endpoint|button|command|api)\b)"
    r"(?:remove|delete|drop|eliminate|get rid of|retire|deprecate and \w+"
    r"|uninstall|eliminar|remover|supprimer|entfernen?|xóa|xoá|gỡ|hapus|удалить|видалити)\s"
    r"|(?:[从從].{1,80})?(?:移除|删除|刪除)|.*を(?:削除|廃止)(?:する)?$"
)
_SETS_UP = _pattern(
    r"(?:set ?up|install|configure|initiali[sz]e|init|scaffold|bootstrap"
    r"|configurar|instalar)\b"
    r"|(?:[\w.+-]+ ){1,2}(?:is )?(?:configured|installed|set up)(?:$| (?:in|with|for)\b)"
    r"|add (?:(?! using | with | via ).)*\b(?:dependenc(?:y|ies)|packages?|crates?)\b(?![/.])"
    r"|(?:create|establish) .*\b(?:project|directory|folder|package) (?:structure|skeleton|layout)"
    r"|安[装裝]|初始化|配置|設定|.{0,20}(?:建立|创建).{0,24}(?:專案|项目|目录|目錄)"
    r"|.*(?:セットアップ|インストール|初期化|を設定$|の設定$)"
)
_CHANGES = _pattern(
    r"(?:update|modify|change|extend|enhance|improve|refactor|fix|replace|rename|move|migrate|wire"
    r"|integrate|connect|register|optimi[sz]e|adjust|convert|switch|make|ensure|hook up"
    r"|clean ?up|split|reduce|simplify|pin|upgrade|bump|deprecate|disable"
    r"|(?:\w+ )?(?:optimi[sz]ation|refactoring|hardening|polish"
    r"|cleanup(?! (?:job|task|worker|service))))\b"
    r"|更新|修改|修复|(?:使用.{1,20})?[扩擴]展|优化|重构|集成|整合"
)
# "Exporter: write summary.md" is about a program that writes the file.
_LABELLED = _pattern(r"(?!doc|readme|update|write|add|create)\w+(?:er|or): (?:write|read|emit)")
_RECORDING = _pattern(r"^(?:\w+ ){1,3}(?:demo\w*|walkthrough|tutorial|presentation) videos?$")
# These change no file, whichever they name.
_ONLY_LOOKS = _pattern(
    r"(?:verify|ensure|confirm|check) (?:that )?(?:all )?(?:the )?(?:\w+ )?(?:tests?|code)"
    r" (?:still |now )?(?:pass|fail|compile)(?:e?s)?\b"
    r"|(?:validate|verify) .* by (?:pushing|running|opening|visiting|clicking)\b"
    r"|[\w ]{1,30}: (?:run )?(?:cargo|npm|pnpm|yarn|go|mvn) (?:bench|doc|clippy|vet|test|audit)\b"
    r"|generate \w+ (?:using|with) openssl\b|lighthouse (?:\w+ )?scores? ?[>≥]"
    r"|(?:verification|debug|target|goal):|(?:verify|confirm) (?:that )?no "
    r"|(?:install \w* ?dependencies and )?(?:set ?up|create|activate) (?:\w+ ){0,2}"
    r"(?:virtual environments?|venv)(?: for [\w ]+)?$"
    r"|start (?:the )?(?:dev\w* )?server\b.* and verify\b|.{0,30}quickstart scenarios? validation"
    r"|start (?:[\w-]+ ){1,3}locally\b|build verification\b|type-?check (?:is )?(?:clean|passes)"
    r"|(?:build|create (?:a )?production (?:build|bundle))\b.* and verify\b"
    r"|(?:evaluate|assess|investigate|decide|determine|check) (?:if|whether) .*\b(?:would|should)\b"
)
_NAMES_A_CASE = re.compile(
    r"(?:\w+:? )?(?:Test(?!Utils?\b|Helpers?\b|Data|Config|Fixture)(?:[A-Z][a-z\d]+){2}\w*"
    r"|test(?:_[a-z\d]+){2,})(?=[:,]| and test| and Test|$)"
)
# In an app that keeps notes or guides, they are its data.
_AS_DATA = _pattern(
    r"^(?:list|show|display|return|fetch|get|load|search|sort|filter|store|save|share|export|sync"
    r"|paginate|archive|pin|tag)s? (?:(?!in |to )[\w'-]+ ){0,3}(?:notes|guides)\b"
    r"|\b(?:notes|guides) (?:with|on|in|to) (?:get|post|put|patch|delete) /"
)
_COMMENTS = _pattern(
    r"(?:add|write|update|improve) (?:[\w/-]+ ){0,2}(?:docstrings?|(?:js|ts|java|rust|go)docs?"
    r"|(?:doc|documentation|inline|code|explanatory) comments?)\b(?! (?:plugin|generat|config))"
)
_NAMED_AS_A_TEST = _pattern(r"^test_(?!utils?\.|helpers?\.)|[._](?:test|spec)\.")
_TRIES = _pattern(
    r"(?:regression )?test(?:ing)?\b|测试|測試|.*(?:での|で|にて|を)テスト(?:$|[（(])"
    r"|(?:performance|load|stress) test(?:ing (?:with|and)| with|: verify)\b"
    r"|benchmark .* before and after"
)


def verb_of(text: str, paths: list[str]) -> Verb:
    plain = text.replace("`", "").replace("()", "").strip()
    if _CHECKPOINT.match(plain) or _RECORDING.search(plain) or _ONLY_LOOKS.match(plain):
        return Verb.BY_HAND
    if _NAMES_A_CASE.match(plain):
        return Verb.TEST
    if asks_for_comments(plain):
        return Verb.DOCUMENT
    builds = bool(_MAKES.match(plain)) and not plain.lower().startswith(("update", "extend"))
    if paths and all(map(is_test_path, paths)) and not _is_by_hand(plain, paths):
        return Verb.REMOVE if _REMOVES.match(plain) else _verb_in_tests(plain, paths)
    if _is_by_hand(plain, paths):
        return Verb.BY_HAND
    if _REMOVES.match(plain):
        return Verb.REMOVE
    if paths and all(role_of(path) is Role.DOC for path in paths) and not _LABELLED.match(plain):
        return Verb.DOCUMENT
    if _SETS_UP.match(plain):
        return Verb.SET_UP
    if _asks_for_tests(plain):
        return Verb.TEST
    if not paths and _DOCUMENTS.search(plain) and not _AS_DATA.search(plain):
        return Verb.DOCUMENT
    return Verb.CHANGE if _CHANGES.match(plain) and not builds else Verb.ADD


def asks_to_make(text: str) -> bool:
    return bool(_MAKES.match(text))


def asks_for_comments(text: str) -> bool:
    return bool(_COMMENTS.match(text))


def only_says_try(text: str) -> bool:
    """ "Test X" with no word on writing a test may as well be done by hand."""
    return bool(_TRIES.match(text))


def _is_by_hand(text: str, paths: list[str]) -> bool:
    in_code = any(role_of(path) is Role.PARSED for path in paths)
    if _BY_HAND.match(text):
        return not in_code or bool(re.match(r"(?i)(?:re-?)?run|execute|review|manual", text))
    asks_for_code = _MAKES.match(text) and not re.search(
        r"(?i)git(?:hub|lab) repo|手[动動工]", text
    )
    return bool(_BY_HAND_ANYWHERE.search(text)) and not asks_for_code and not in_code


def _verb_in_tests(text: str, paths: list[str]) -> Verb:
    """Not all that lies among the tests is one: there are fixtures, helpers and settings too."""
    support = r"(?i)conftest|fixture|setup\.|helper|util|mock|factor(?:y|ies)|__init__|config"
    names = [path.rpartition("/")[2] or path for path in paths]
    if all(re.search(support, name) and not _NAMED_AS_A_TEST.search(name) for name in names):
        return Verb.TEST if re.match(r"(?i)write (?:an? )?\w+ tests?:", text) else Verb.SET_UP
    if re.search(r"(?i)\bworkflow|\bci\b", text) and {*map(role_of, paths)} == {Role.CONFIG}:
        return Verb.SET_UP
    is_code = any(role_of(path) in (Role.PARSED, Role.OTHER_CODE) for path in paths)
    return Verb.TEST if is_code or _asks_for_tests(text) else Verb.SET_UP


def _asks_for_tests(text: str) -> bool:
    if re.fullmatch(r"(?i)write (?:(?! with | including ).)+ tests", text):
        return True
    match = _TESTS.search(text)
    return match is not None and not _BEFORE_TESTS.search(_TEST_KINDS.sub("", match[0]))
