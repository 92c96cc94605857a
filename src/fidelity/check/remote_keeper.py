"""A check's dealings with the ledger, left to another process that has got ready meanwhile."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from fidelity.check.request import Recording
from fidelity.code.extraction import Sources
from fidelity.code.files import Listing
from fidelity.code.tree import digests_of
from fidelity.model.brief import Brief
from fidelity.model.evidence import Earlier
from fidelity.model.scorecard import Reading
from fidelity.system.companion import Channel, GoneError
from fidelity.system.settings import Settings

if TYPE_CHECKING:
    from fidelity.check.recording import Files, Keeper


class RemoteKeeper:
    """Stands in for a `Keeper`, and turns to one if the other process has gone."""

    def __init__(
        self,
        channel: Channel,
        files: "Files",
        recording: Recording,
        brief: Brief | None,
        settings: Settings,
    ) -> None:
        self._channel, self._files, self._recording = channel, files, recording
        self._own: Keeper | None = None
        with suppress(GoneError):
            channel.send((brief, settings))

    def get_ready(self) -> None:
        """Must come before the others, best when a core is free: it has every file hashed."""
        with suppress(GoneError):
            self._channel.send(None)

    def recall(self, brief: Brief, settings: Settings) -> tuple[Earlier, Settings]:
        return self._recalled or self._keeper().recall(brief, settings)

    def keep(
        self, reading: Reading, brief: Brief | None, settings: Settings, tree: str | None
    ) -> Reading:
        """The answer comes only after the commit. If it is lost, the check is recorded again."""
        if self._recalled:
            with suppress(GoneError):
                self._channel.send((reading, tree))
                return replace(reading, **self._channel.receive())
        if brief and not self._own:
            self._keeper().recall(brief, settings)  # For the policy, which is part of the plan.
        return self._keeper().keep(reading, brief, settings, tree)

    def close(self) -> None:
        if self._own:
            self._own.close()

    @cached_property
    def _recalled(self) -> tuple[Earlier, Settings] | None:
        try:
            recalled: tuple[Earlier, Settings] = self._channel.receive()
        except GoneError:
            return None
        return recalled

    def _keeper(self) -> "Keeper":
        from fidelity.check.recording import Keeper

        self._own = self._own or Keeper(self._files, self._recording)
        return self._own


class _Files:
    def __init__(self, sources: Sources) -> None:
        self.listing: Listing = sources.listing
        self._of_code = sources.digests

    @cached_property
    def digests(self) -> Mapping[str, str]:
        return digests_of(self.listing, self._of_code)


def serve(channel: Channel, sources: Sources, recording: Recording) -> None:
    """The other end of a `RemoteKeeper`."""
    told: Iterator[Any] = (channel.receive() for _ in ("the brief", "to get ready"))
    if sources.is_much_to_parse:
        # Tracing what is new holds up the rest, so the ledger is not opened until a core is free.
        told = iter(list(told))
    from fidelity.check.recording import Keeper

    with closing(Keeper(_Files(sources), recording)) as keeper:
        brief, settings = next(told)
        channel.send(keeper.recall(brief, settings) if brief else ({}, settings))
        next(told)
        keeper.prepare(brief, settings)
        reading, tree = channel.receive()
        before, after = asdict(reading), asdict(keeper.keep(reading, brief, settings, tree))
        channel.send({name: value for name, value in after.items() if value is not before[name]})
