"""What the ledger holds, and whether it verifies, as text and as JSON."""
