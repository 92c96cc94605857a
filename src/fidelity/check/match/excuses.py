"""What in a task's own wording keeps its absence from the code from being a fault."""

import re

from fidelity.check.asks.ask import Ask, Verb
from fidelity.check.match.corpus import Corpus

_MAY_BE_INLINED = re.compile(
    r"(?i)\bor inlined?\b|\binlined\b|\(inline(?: implementation)?\)"
    r"|\bor (?:equivalent|similar)\)|\(consider "
    r"|[-–—(] ?(?:integrated|merged) in(?:to)? \S+\.\w"
)
_ONLY_LOOKS = re.compile(r"(?i)(?:verify|confirm) |ensure .* (?:is|are) (?:maintained|preserved)")
_A_PAPER = re.compile(r"\bin `?([\w./-]+\.md)\b")
_OF_THE_PLAN = re.compile(r"(?i)\bproposal\b|\bto (?:the )?spec\b|\bquickstart\.md|\bcontracts/")
_IN_A_PIPELINE = re.compile(r"\b(?:in|to) (?:the )?CI\b")
_OR_SOMETHING_ELSE = (
    r"`?(?: or (?:an? )?(?:[\w/-]+ ){0,2}(?:scripts?|files?|config\w*|modules?|equivalent)\b"
    r"| ?(?:或|または))"
)
_GENERATES_DATA = re.compile(r"(?i)generate `?\S+\.(?:csv|tsv|xlsx?|parquet|jsonl|db|sqlite)\b")
_PROVIDERS = (
    r"(?:vercel|netlify|heroku|render|railway|fly\.io|aws|gcp|google cloud|azure|cloudflare|neon"
    r"|digitalocean|supabase|firebase|atlas|stripe|sentry|auth0|clerk|twilio|sendgrid|resend)"
)
_WRITES_CODE = re.compile(r"(?i)^(?:implement|add|build|write|create|handle)\b|\bhandler|endpoint")
_AT_A_PROVIDER = re.compile(
    rf"(?i)^(?:create|open|sign up for):? (?:an? )?(?:\w+ )?{_PROVIDERS} account\b"
    rf"|\b(?:in|on|via|through) (?:the )?{_PROVIDERS} (?:dashboard|console|portal)\b"
)


def excuse_in(corpus: Corpus, ask: Ask) -> str:
    """The end of a sentence that says what is absent; empty if there is none."""
    text = ask.title.text
    only = ask.title.paths if len(ask.title.paths) == 1 else ()
    has_a_choice = any(re.search(re.escape(path) + _OR_SOMETHING_ELSE, text) for path in only)
    if has_a_choice or _MAY_BE_INLINED.search(text):
        return "and the task allows another way"
    if ask.is_a_trial and ask.verb is not Verb.TEST:
        return "but the task may be a trial by hand"
    if _GENERATES_DATA.match(text) and ask.title.paths and not ask.title.routes:
        return "but data that is generated need not be committed"
    if ask.verb is Verb.SET_UP and not ask.paths and _is_done_at_a_provider(ask):
        return "but the task may be done at a provider's own site"
    if _ONLY_LOOKS.match(text) and ask.verb in (Verb.ADD, Verb.CHANGE):
        return "but the task may only ask for a look"
    papers = {path for path in _A_PAPER.findall(text) if path in corpus.index.listing.roles}
    is_about_papers = ask.verb is Verb.DOCUMENT and not ask.paths and _OF_THE_PLAN.search(text)
    if papers - corpus.shelf_of.keys() or is_about_papers:
        return "but the plan's own papers are not judged"
    if ask.verb is Verb.TEST and not ask.paths and _IN_A_PIPELINE.search(text):
        return "but a pipeline may run them"
    return ""


def _is_done_at_a_provider(ask: Ask) -> bool:
    """Some step is, and no other asks for code."""
    here = [clause for clause in ask.clauses if not _AT_A_PROVIDER.search(clause.text)]
    builds = any(clause.made or _WRITES_CODE.search(clause.text) for clause in here)
    return len(here) < len(ask.clauses) and not builds
