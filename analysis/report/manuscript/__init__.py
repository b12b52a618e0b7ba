"""What goes with a paper: a Word file, the data in tidy files, and an R script that reads them."""

from ..results import Results
from .outline import outline
from .r_script import r_script
from .tidy import Tidy, trial_table, wide_table
from .word import word_file


def manuscript_files(analysis: Results) -> dict[str, bytes]:
    study = analysis.study
    files = {"manuscript.docx": word_file(outline(analysis), study.simulated)}
    tables: dict[str, Tidy] = {"wide": wide_table(analysis)}
    if len(study.trials):
        tables["trials"] = trial_table(study)
        files["analysis.R"] = r_script(study, tables["trials"]).encode()
    for name, table in tables.items():
        if len(table.data):
            files |= {f"{name}.csv": table.csv(), f"{name}.sav": table.sav()}
    return files
