"""Inquisit: a row for each trial element, with later runs added to the same file."""

from .base import Tool


class Inquisit(Tool):
    name = "Inquisit"
    known_by = ("latency", "trialcode|blockcode")
    own_time = "latency"
    unit = "ms"
    logs_screens = True
    miss = ("response", "0")
    no_trial = ("response", r"ctrl\+.*", "the key that ended the run")
    participant = ("(script)?subject(id)?",)
    session = "(script)?session(id)?"
    block = ("blocknum", "blockcode")
    trial = ""
    order = ("trialnum",)
    run = "(script)?(start)?(date|time)"
