"""Protocols in a browser. Python deals and judges; the page shows, times and records."""
