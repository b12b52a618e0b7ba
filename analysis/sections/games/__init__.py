"""The sections on whole games: what fed the Stroop'd effects, and missed stock cards in Skip-Bo."""

from ...statistics.study import Study
from ..section import Section
from .skipbo import add_skipbo
from .stroopd import add_stroopd


def section(study: Study) -> Section | None:
    found = Section("Games", {"games": {}})
    for name, add in (("stroopd", add_stroopd), ("skipbo", add_skipbo)):
        logged = study.data.tables.get(name)
        if logged is not None and not logged.empty:
            add(found, logged)
    if "stroopd" in found.results["games"] and study.trials.empty:
        found.caution(
            "Interference from Stroop'd play needs the session's _trials.csv, and none was read."
        )
    return found if found.results["games"] else None
