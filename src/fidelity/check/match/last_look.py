"""The search for signs of a file or a name, before it is called missing."""

from fidelity.check.asks.ask import Clause
from fidelity.check.match.inlined import Inlined
from fidelity.check.match.like_names import LikeNames
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part
from fidelity.check.match.prose import Prose
from fidelity.check.match.signs import despite


class LastLook:
    def __init__(self, names: Names, prose: Prose) -> None:
        self._inlined = Inlined(names, prose)
        self._like_names = LikeNames(names.substance)

    def for_file(self, clause: Clause, hint: str) -> Part | None:
        sign = (
            self._inlined.piece_of_a_screen(hint)
            or self._inlined.form_of_a_screen(hint)
            or self._inlined.spoken_of(clause, hint)
            or self._like_names.renamed_in_part(hint)
            or self._like_names.one_word_apart(hint)
            or self._like_names.made_general(clause, hint)
            or self._like_names.a_double(hint)
            or self._inlined.members(clause)
            or self._inlined.particulars(clause, hint)
        )
        return despite(f"`{hint}` does not exist", sign)

    def for_name(self, clause: Clause, name: str) -> Part | None:
        """For a name that the task gives no path."""
        sign = (
            (self._inlined.component(name) if "compon" in clause.roles else None)
            or self._inlined.captioned(name)
            or self._like_names.settings_of(name, clause)
            or self._like_names.misnamed(name, clause)
            or self._inlined.with_its_parts(name, clause)
        )
        return despite(f"there is no `{name}`", sign)
