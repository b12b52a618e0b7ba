"""The options that say how to read data files, for every command that reads them."""

from pathlib import Path

from .options import Names, Option

_Text = str | None

# The fields of `ReadOptions`, which are also the keys of a mapping file.
READING = (
    Option(
        "source", Names, "NAME", "Analyse this source, such as demo. Repeat it to pool several."
    ),
    Option(
        "protocol", Names, "NAME", "Analyse this protocol or experiment. Repeat it to pool several."
    ),
    Option("pool_protocols", bool, None, "Pool all the protocols or experiments found."),
    Option("include_pilot", bool, None, "Analyse pilot runs too."),
    Option("skip_unreadable", bool, None, "Go on without data files that cannot be read."),
    Option("skip_damaged", bool, None, "Go on without participants whose rows are damaged."),
    Option("mapping", Path | None, "FILE", "A TOML file that holds any of the options below."),
    Option("participant_column", Names, "COLUMN", "Who did the trial; or @file, @folder or @run."),
    Option("session_column", _Text, "COLUMN", "The session; or @file, @folder or @run."),
    Option("trial_column", _Text, "COLUMN", "The order of the trials; or @row."),
    Option("task", _Text, "NAME", "ink, word, or the name of another task."),
    Option("rt_column", _Text, "COLUMN", "The response time."),
    Option("rt_unit", _Text, "ms|s", "The unit of the response time."),
    Option("condition_column", _Text, "COLUMN", "Whether the trial was congruent."),
    Option("congruent", Names, "VALUE", "Its value for congruent trials. * matches any text."),
    Option("incongruent", Names, "VALUE", "Its value for incongruent trials."),
    Option("neutral", Names, "VALUE", "Its value for neutral trials."),
    Option(
        "word_column", _Text, "COLUMN", "The word, to work out the condition with --ink-column."
    ),
    Option("ink_column", _Text, "COLUMN", "The colour the word was printed in; or @none."),
    Option("accuracy_column", _Text, "COLUMN", "Whether the response was right; or @none."),
    Option("correct", Names, "VALUE", "Its value for a right response."),
    Option("wrong", Names, "VALUE", "Its value for a wrong response."),
    Option("missed", Names, "VALUE", "Its value for no response."),
    Option("deadline_ms", float | None, "MS", "A time this long or longer stands for no response."),
    Option("keep", Names, "COLUMN=VALUE", "Read only these rows. Commas part several values."),
    Option("drop", Names, "COLUMN=VALUE", "Leave out these rows."),
    Option("no_header", bool, None, "The files have no header: columns are numbered from 1."),
    Option(
        "decimal", _Text, "point|comma", "The decimal mark, where 1,234 could be read either way."
    ),
    Option("encoding", _Text, "NAME", "The encoding of the files, such as cp1250, if garbled."),
)
