"""What each command does. An action neither prints nor prompts: it returns its result, raises
StrooplabError, and reports through callbacks. `simulate`, `export` and `note` have none here,
since `simulate`, `export_logs` and `add_note` in the library are their actions."""
