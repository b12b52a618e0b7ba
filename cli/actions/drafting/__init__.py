"""Changing a protocol through forms: the fields, the unsaved draft, and saving it."""
