"""Read Stroop data: strooplab's own logs, and what other tools write.

The stages, in order: `files` finds the files, `formats` parses them, and `table` holds their
rows. `own_logs` or `other_logs` (with what `tools` knows of each program) turns rows into
trials. `intake` runs the first three stages, and `load` runs them all.
"""

from .dataset import Dataset
from .findings import Refusal
from .load import read_logs
from .options import ReadOptions
from .participants import read_participants

__all__ = ["Dataset", "ReadOptions", "Refusal", "read_logs", "read_participants"]
