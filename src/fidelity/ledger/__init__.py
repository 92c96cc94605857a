"""The append-only record. docs/ledger-format.md specifies what it stores."""
