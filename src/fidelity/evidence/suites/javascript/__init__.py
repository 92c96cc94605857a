"""Runs the tests of Jest, Vitest and node:test, and learns which functions each one enters.

They run in a mirror of the project, in which every product function starts with a probe. The
scripts in `runtime/` credit each probe to a test, and write a journal that is read back here.
"""

from fidelity.evidence.suites.javascript.discovery import find

__all__ = ["find"]
