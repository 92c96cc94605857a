"""Every limit on input, by name. docs/limits.md says what happens past each."""

from typing import Final

BRIEF_BYTES: Final = 1_000_000
BRIEF_TASKS: Final = 5_000
BRIEF_NESTING: Final = 20
TASK_CHARACTERS: Final = 8_000
SETTINGS_BYTES: Final = 100_000
PROJECT_FILES: Final = 200_000
FILE_BYTES: Final = 1_000_000
MEAN_LINE_BYTES: Final = 300
ROUTE_MOUNTS: Final = 32
GIT_SECONDS: Final = 60
DIFF_LINES: Final = 3_000
REWORK_DAYS: Final = 30
REWORK_COMMITS: Final = 200
REWORK_BYTES: Final = 50_000_000
RUFF_SECONDS: Final = 120
SARIF_BYTES: Final = 100_000_000
QUALITY_CITATIONS: Final = 10
