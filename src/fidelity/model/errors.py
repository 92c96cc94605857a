"""One family of errors. Each says what was found and what to do about it."""


class FidelityError(Exception):
    """The check could not be made."""

    def __init__(
        self, problem: str, remedy: str = "", *, path: str = "", line: int | None = None
    ) -> None:
        self.problem = problem
        self.remedy = remedy
        self.path = path
        self.line = line
        place = f"{path}:{line}" if line else path
        super().__init__(f"{place}: {problem}" if place else problem)


class BriefError(FidelityError):
    """A brief cannot be read, or holds no deliverable."""


class SettingsError(FidelityError):
    """`fidelity.toml` cannot be read."""


class NoTargetsError(SettingsError):
    """Nothing is named for the health watch."""


class ProjectError(FidelityError):
    """The project cannot be read, or is past a limit."""


class GitError(FidelityError):
    """Git could not answer a question that the check depends on."""


class GitTimeoutError(GitError):
    """Git was stopped, which says nothing about the repository."""


class LockHeldError(FidelityError):
    """Another process kept a lock for longer than this one would wait."""


class CannotRunError(FidelityError):
    """Evidence cannot be collected here. It says nothing about the code."""


class TranscriptError(FidelityError):
    """A file cannot be read as the transcript of an agent's session."""


class LedgerError(FidelityError):
    """The ledger cannot be read or written, or does not hold what was asked for."""


class NoLedgerError(LedgerError):
    """Nothing has been recorded here yet."""


class MissingRecordError(LedgerError):
    """A record that another names is not there, as when it has been archived."""


class BadRecordError(LedgerError):
    """A record can never be stored as it is."""


class StoredAlreadyError(LedgerError):
    """A record's id or number is taken."""


class DamagedLedgerError(LedgerError):
    """What the ledger holds is not what Fidelity wrote."""


class SealError(FidelityError):
    """A seal, key or bundle cannot be read or made."""


class ShipError(FidelityError):
    """A stage of `ship` has failed. `kind` is a word that a program can act on."""

    def __init__(self, kind: str, problem: str, remedy: str = "", *, output: str = "") -> None:
        super().__init__(problem, remedy)
        self.kind = kind
        self.output = output


class NoModelError(FidelityError):
    """The embedding model is not at hand."""
