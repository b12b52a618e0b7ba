"""The commands: `actions` does the work, and `terminal` is the `strooplab` command over it."""
