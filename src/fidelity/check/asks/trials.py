"""Tells a task that says to try something, which may be done by hand, from one to write tests."""

import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Clause, Verb
from fidelity.check.asks.verbs import asks_to_make, only_says_try
from fidelity.model.brief import Task

_OF_TRIALS = re.compile(
    r"(?i)\b(?:tests?|testing|acceptance|qa)\b|^[^a-z]*(?:final |manual )?verification$"
    r"|测试|測試|[验驗]收|^\W*\d*\W*[验驗][证證]$|テスト"
)
_A_WALKTHROUGH = re.compile(r"(?:(?:→|->| => ).+?){3}")
_A_KIND_OF_TESTING = re.compile(
    r"(?i)(?!.*\b(?:unit|integration|contract|automated|e2e|end-to-end|property)\b)"
    r"[\w /&-]+ testing"
)


def is_a_trial(task: Task, title: Clause, details: Sequence[Clause]) -> bool:
    if title.verb is not Verb.TEST:
        return _is_a_walkthrough(task, title)
    return only_says_try(title.text) or _lists_trials(title, details)


def _is_a_walkthrough(task: Task, title: Clause) -> bool:
    """Under "Testing", "sign up → log out → log in → the cart is kept" builds nothing."""
    is_bare = title.verb is Verb.ADD and not (title.paths or asks_to_make(title.text))
    is_headed = any(map(_OF_TRIALS.search, task.context[-1:]))
    return is_bare and is_headed and bool(_A_WALKTHROUGH.search(title.text))


def _lists_trials(title: Clause, details: Sequence[Clause]) -> bool:
    """ "Accessibility testing", over steps that say what to try and none what to write."""
    if not _A_KIND_OF_TESTING.fullmatch(title.text) or asks_to_make(title.text):
        return False
    tries = sum(only_says_try(step.text) or step.verb is Verb.BY_HAND for step in details)
    writes = any(map(_speaks_of_code, details))
    return not writes and 2 * tries > len(details)


def _speaks_of_code(step: Clause) -> bool:
    names_code = step.paths or "`" in step.text or any(term.library for term in step.terms)
    return bool(names_code) or asks_to_make(step.text)
