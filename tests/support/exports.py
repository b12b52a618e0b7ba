"""Made-up trials, and the files that other tools would write for them."""

import csv
import io
import json
import random
from dataclasses import dataclass

import pytest

from strooplab.analysis.read import ReadOptions, Refusal, read_logs
from strooplab.stimuli.errors import StrooplabError

COLOURS = ("red", "green", "blue")


@dataclass(frozen=True)
class Trial:
    word: str
    ink: str
    rt: int | None
    correct: bool

    @property
    def congruent(self):
        return self.word == self.ink

    @property
    def condition(self):
        return "congruent" if self.congruent else "incongruent"

    @property
    def response(self):
        wrong = next(colour for colour in COLOURS if colour != self.ink)
        return None if self.rt is None else self.ink if self.correct else wrong


def trials(seed, count=24):
    """Trial 6 is a miss, and trials 4 and 11 are errors."""
    rng = random.Random(str(seed))
    pairs = [(w, i) for w in COLOURS for i in COLOURS for _ in range(1 + (w == i))]
    pairs = (pairs * (count // 12 + 1))[:count]
    rng.shuffle(pairs)
    return [
        Trial(word, ink, None if n == 5 else rng.randrange(401, 1400), n not in (3, 5, 10))
        for n, (word, ink) in enumerate(pairs)
    ]


def practice(count=4):
    return trials("practice", 12)[6 : 6 + count]


def table(rows, delimiter=",", **options):
    text = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, names, delimiter=delimiter, lineterminator="\n", **options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def seconds(trial):
    return "" if trial.rt is None else trial.rt / 1000


def plain_rows(*people):
    return [
        {
            "subject": who,
            "trial": n,
            "condition": t.condition,
            "correct": int(t.correct),
            "rt": t.rt,
        }
        for who in people
        for n, t in enumerate(trials(who), 1)
    ]


def psychopy_rows(
    who, keys="key_resp", loop="trials", practice_loop="practice_loop", practice_keys=None
):
    info = {"participant": who, "session": "001", "date": "2024-03-01_10h00", "expName": "colours"}

    def row(t, n, loop, keys):
        return {
            "text": t.word,
            "letterColor": t.ink,
            "congruent": int(t.congruent),
            f"{loop}.thisN": n,
            f"{keys}.keys": str(t.response),
            f"{keys}.corr": int(t.correct),
            f"{keys}.rt": seconds(t),
            **info,
        }

    rows = [{"welcome.keys": "space", "welcome.rt": 8.25, **info}]
    rows += [row(t, n, practice_loop, practice_keys or keys) for n, t in enumerate(practice())]
    rows += [row(t, n, loop, keys) for n, t in enumerate(trials(who))]
    rows[5] |= {"practice_over.keys": "space", "practice_over.rt": 2.5}
    return rows


def jspsych_rows(who, labelled=True):
    rows = []

    def screen(**cells):
        kind = {"trial_type": "html-keyboard-response", "trial_index": len(rows)}
        rows.append(kind | {"time_elapsed": 900 * len(rows), "subject_id": who} | cells)

    for part, some in (("practice", practice()), ("test", trials(who))):
        screen(stimulus="<p>Press a key,\nwhen ready.</p>", rt=4000, response=" ")
        for t in some:
            screen(stimulus="<b>+</b>", rt=None, response=None)
            screen(
                stimulus=f'<p style="font-size: 9px; color: {t.ink}">{t.word.upper()}</p>',
                rt=t.rt,
                response=t.response and t.response[0],
                correct=t.correct,
                **({"task": part} if labelled else {}),
            )
    return rows


def opensesame_rows(who):
    return [
        {
            "acc": 50 + n,
            "avg_rt": 700.5 + n,
            "colour": t.ink,
            "correct": int(t.correct),
            "correct_response": t.ink[0],
            "count_logger": n,
            "opensesame_version": "4.0.5",
            "practice": "yes" if n < 4 else "no",
            "response": t.response[0] if t.rt else "None",
            "response_time": t.rt or 2003,
            "response_time_keys": t.rt or 2003,
            "response_time_welcome": 5120,
            "subject_nr": who,
            "word": t.word,
        }
        for n, t in enumerate(practice() + trials(who))
    ]


def labjs_rows(who):
    rows = []
    for loop, phase, some in ((1, "practice", practice()), (3, "task", trials(who))):
        for n, t in enumerate(some):
            shared = {"id": who, "phase": phase, "word": t.word, "color": t.ink}
            answer = {"response": t.response, "correct": t.correct} if t.rt else {}
            for sender, kind, place, cells in (
                ("Cross", "canvas.Screen", "_0", {"duration": 500.1, "ended_on": "timeout"}),
                ("Word", "canvas.Screen", "_1", {"duration": t.rt or 1501.2} | answer),
                ("Trial", "flow.Sequence", "", {"duration": 2222, "ended_on": "completion"}),
            ):
                where = {"sender": sender, "sender_type": kind, "sender_id": f"{loop}_{n}{place}"}
                rows.append(
                    where | shared | {"ended_on": "response" if t.rt else "timeout"} | cells
                )
    return rows


def eprime_text(who):
    lines = ["*** Header Start ***", "Experiment: Colours", "SessionDate: 03-01-2024"]
    lines += ["SessionTime: 10:00:00", f"Subject: {who}", "Session: 1", "*** Header End ***"]

    def frame(level, cells):
        body = [f"{name}: {value}" for name, value in cells.items()]
        for line in (f"Level: {level}", "*** LogFrame Start ***", *body, "*** LogFrame End ***"):
            lines.append("\t" * (level - 1) + line)

    for procedure, some in (("PracProc", practice()), ("MainProc", trials(who))):
        for t in some:
            cells = {"Procedure": "TrialProc", "Running": "Items", "Mask.RT": 0, "Mask.ACC": 0}
            cells |= {"TrialType": "Con" if t.congruent else "Incon", "Target.RTTime": len(lines)}
            cells |= {"Target.ACC": int(t.correct), "Target.RT": t.rt or 0}
            frame(3, cells | {"Target.RESP": t.response or ""})
        frame(2, {"Procedure": procedure, "Running": "Blocks"})
    return "\r\n".join(lines) + "\r\n"


def inquisit_rows(who):
    run = {"date": "030124", "time": "10:00:00", "subject": who}
    rows = [
        run | {"blockcode": "intro", "trialcode": "instructions", "correct": 1, "latency": 5000}
    ]
    for block, some in (("practice", practice()), ("testing", trials(who))):
        rows += [
            run
            | {"blockcode": block, "trialcode": t.ink + t.condition, "trialnum": n}
            | {"values.congruency": 2 - t.congruent, "response": 32 if t.rt else 0}
            | {"correct": int(t.correct), "latency": t.rt or 2500}
            for n, t in enumerate(some, 1)
        ]
    return rows


def gorilla_rows(who, builder=1):
    kind, prefix = ("Zone Type", "") if builder == 1 else ("Response Type", "Spreadsheet: ")
    names = ("fixation", "response_keyboard", "timelimit_screen")
    wait, answer, late = names if builder == 1 else ("continue", "response", "timedOut")
    shared = {"Tree Node Key": "task-ab12", "Participant Private ID": who, "Task Name": "Colours"}
    rows = [shared | {"Trial Number": "BEGIN TASK"}]
    for display, some in (("practice_trials", practice()), ("trials", trials(who))):
        for n, t in enumerate(some, 1):
            trial = shared | {"Trial Number": n, "display": display, f"{prefix}Type": t.condition}
            rows.append(
                trial | {"Screen Number": 1, kind: wait, "Reaction Time": 500.2, "Correct": 0}
            )
            cells = {kind: answer if t.rt else late, "Reaction Time": t.rt or 2000.4}
            rows.append(trial | {"Screen Number": 2, "Correct": int(t.correct)} | cells)
    return [*rows, shared | {"Trial Number": "END TASK", "Reaction Time": 99000}]


def bids_rows(who):
    rows = []
    for n, t in enumerate(trials(who)):
        event = {"duration": 1.5, "response_time": "n/a", "accuracy": "n/a"}
        rows.append({"onset": 3 * n, "trial_type": "fixation"} | event)
        answer = {"response_time": seconds(t) or "n/a", "accuracy": int(t.correct)}
        rows.append({"onset": 3 * n + 1, "trial_type": t.condition} | event | answer)
    return rows


def psytoolkit_text(who):
    return "".join(
        f"stroop {t.word} {t.ink} {int(t.congruent)} {n % 9 + 1} 1 "
        f"{1 if t.correct else 2 if t.rt else 3} {t.rt or 2000}\n"
        for n, t in enumerate(trials(who))
    )


# For each kind of file: the format's name, a file name, and its content for one participant.
TOOLS = {
    "plain": ("plain table", "{}.csv", lambda who: table(plain_rows(who))),
    "psychopy": ("PsychoPy", "{}_colours.csv", lambda who: table(psychopy_rows(who))),
    "jspsych-csv": (
        "jsPsych",
        "{}.csv",
        lambda who: table(jspsych_rows(who), quoting=csv.QUOTE_ALL),
    ),
    "jspsych-json": ("jsPsych", "{}.json", lambda who: json.dumps(jspsych_rows(who))),
    "opensesame": ("OpenSesame", "subject-{}.csv", lambda who: table(opensesame_rows(who))),
    "osweb": (
        "OSWeb",
        "{}.txt",
        lambda who: json.dumps({"data": opensesame_rows(who), "context": {}}),
    ),
    "labjs-csv": ("lab.js", "{}.csv", lambda who: table(labjs_rows(who))),
    "labjs-json": ("lab.js", "{}.json", lambda who: json.dumps(labjs_rows(who))),
    "eprime": ("E-Prime", "Colours-{}-1.txt", eprime_text),
    "inquisit": ("Inquisit", "{}.iqdat", lambda who: table(inquisit_rows(who), "\t")),
    "gorilla-1": ("Gorilla", "{}.csv", lambda who: table(gorilla_rows(who)) + "END OF FILE\n"),
    "gorilla-2": ("Gorilla", "{}.csv", lambda who: table(gorilla_rows(who, 2))),
    "bids": (
        "BIDS events",
        "sub-{}_task-stroop_events.tsv",
        lambda who: table(bids_rows(who), "\t"),
    ),
}


def save(folder, name, content):
    """Write text, bytes, or rows as CSV."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    content = table(content) if isinstance(content, list) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path, **options):
    return read_logs(path, ReadOptions(**options))


def refusal(path, **options):
    with pytest.raises(StrooplabError) as error:
        read(path, **options)
    return str(error.value)


def outcomes(path, options=None, depth=4, most=8):
    """What comes of following a refusal's advice: a data set for each way through its choices."""
    options = options or ReadOptions()
    try:
        return [read_logs(path, options)]
    except Refusal as error:
        choices = error.questions[0].choices
        assert choices and depth, f"a refusal with no way on, after {options}: {error}"
        assert str(choices[0]) in str(error)
        return [
            data
            for each in choices[:most]
            for data in outcomes(path, options.choosing(each), depth - 1, most)
        ]


def found(data):
    """Each participant's trials, as plain values."""
    people = {}
    for row in data.trials.itertuples():
        rt = None if row.rt_ms != row.rt_ms else row.rt_ms
        people.setdefault(row.participant, []).append((row.congruency, rt, row.correct == 1))
    return people


def truth(*people):
    return {who: [(t.condition, t.rt, t.correct) for t in trials(who)] for who in people}
