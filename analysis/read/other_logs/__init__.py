"""Other tools' logs: working out which rows are trials, and what the columns mean."""
