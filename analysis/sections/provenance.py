"""What it takes to get the same numbers again: versions, options and the input's checksums."""

import hashlib
import math
import platform
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..read import ReadOptions
from ..statistics.study import Study


def software() -> dict[str, str]:
    try:
        own = version("strooplab")
    except PackageNotFoundError:
        own = "unknown"
    libraries = {module.__name__: module.__version__ for module in (np, pd, scipy)}
    return {"strooplab": own, "python": platform.python_version(), **libraries}


def record(study: Study, reading: ReadOptions) -> dict[str, Any]:
    options, data = asdict(study.options), study.data
    if math.isinf(study.options.trimming.max_ms):
        options["trimming"]["max_ms"] = "inf"
    if data.per_person:
        del options["trimming"]
    options["reading"] = {
        name: value for name, value in asdict(reading).items() if value not in (None, (), False)
    }
    inputs = [asdict(file) for file in data.files]
    for role, path in (("participants", study.options.participants), ("mapping", reading.mapping)):
        if path is not None and all(file.path != path for file in data.files):
            digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
            inputs.append({"path": path, "sha256": digest, "format": role})
    return {
        "reading": {
            "protocols": data.protocols,
            "unit": data.unit,
            "one_row_per_person": data.per_person,
            "decisions": data.decisions,
            "notes": data.notes,
        },
        "options": options,
        "software": software(),
        "inputs": inputs,
    }
