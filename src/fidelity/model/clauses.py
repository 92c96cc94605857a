"""Reasons are kept as clauses, in lower case. These make one stand alone."""


def with_a_stop(clause: str) -> str:
    return clause if clause.endswith((".", "?", "!")) else f"{clause}."


def sentence(clause: str) -> str:
    """A first word that is a name, a path or a command keeps its case."""
    is_a_word = clause.partition(" ")[0].rstrip(",").isalpha() and not clause.startswith("git ")
    return clause and with_a_stop(clause[:1].upper() + clause[1:] if is_a_word else clause)
