"""The effects of a study with one participant, who has intervals but no group test."""

import numpy as np
import pandas as pd

from ..statistics.individuals import individual
from ..statistics.study import Study
from .section import Table
from .tables import without_blanks


def personal_table(study: Study, definitions: str) -> Table:
    scale, key = study.scale, study.scale.key
    person = int(np.flatnonzero(np.isfinite(study.effects[study.main].scores()))[0])
    own = {n: individual(s, study.options.measure).iloc[person] for n, s in study.effects.items()}
    data = pd.DataFrame(own).T.rename_axis("effect").reset_index()
    shown = {
        "Effect": [study.title(name) for name in own],
        f"Size, {scale.unit}": list(map(scale.number, data[f"effect_{key}"])),
        "95% interval": list(map(scale.bounds, data[f"ci95_low_{key}"], data[f"ci95_high_{key}"])),
    }
    note = (
        "The intervals come from the spread of this participant's own trials. A score from one "
        f"session is noisy, and is no test of a person's ability or health. {definitions}"
    )
    return Table(
        "personal", "This participant's effects", data, without_blanks(pd.DataFrame(shown)), note
    )
