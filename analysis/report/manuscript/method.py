"""A Method section from the session files. What they do not record is left to the author."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from statistics import median
from typing import Any

import pandas as pd

from ... import wording
from ...prepare.trials import holds, occurring
from ...prepare.trimming import analysed
from ...sections.finding import whom
from ...sections.section import Table
from ...statistics.study import Study
from ...wording import counted, listed
from .procedure import Record, procedure, questionnaires, steps_of
from .stimuli import task_paragraphs

Part = tuple[str, list[str | Table]]

_ETHICS = (
    "[Add how they were recruited and paid, how their number was decided, and the ethics approval.]"
)
_UNKNOWN_TASK = (
    "[Not recorded. Add the stimuli, responses, timing, practice, blocks and counterbalancing.]"
)
_KEYBOARDS = {
    "ptb": "Key presses were timed with Psychtoolbox's keyboard queue.",
    "window": (
        "Key presses were timed from the window's events, which is coarser than a keyboard queue."
    ),
    "browser": "Responses were timed by each participant's own browser, on their own device.",
}


def method(study: Study) -> list[Part]:
    sessions = [s for s in study.data.sessions if str(s.get("participant")) not in study.excluded]
    sessions = [s for s in sessions if isinstance(s.get("protocol"), dict)]
    if not sessions:
        return _without_session_files(study)
    parts: list[Part] = [
        ("Participants", [_joined([*_participants(study, sessions), _ETHICS])]),
        ("Apparatus", [_joined(_apparatus(study, sessions))]),
    ]
    names = dict.fromkeys(str(s["protocol"].get("name")) for s in sessions)
    for name in names:
        own = [s for s in sessions if str(s["protocol"].get("name")) == name]
        ending = f": protocol {name}" * (len(names) > 1)
        parts += [(title + ending, items) for title, items in _protocol(study, own) if any(items)]
    return parts


def _protocol(study: Study, sessions: list[Record]) -> list[Part]:
    if not all(map(steps_of, sessions)):  # A game's session file lists no steps.
        return [("Stimuli and procedure", [_UNKNOWN_TASK])]
    usual, count = Counter(s.get("protocol_hash") for s in sessions).most_common(1)[0]
    record = next(s for s in sessions if s.get("protocol_hash") == usual)
    trials = study.trials[holds(study.trials, "protocol", record["protocol"].get("name"))]
    design = list(_design(record, sessions))
    if count < len(sessions):
        design.append(
            f"[The settings changed during the study. This Method describes those of {count:,} of "
            f"the {len(sessions):,} sessions: add how the others differed.]"
        )
    return [
        ("Design", [_joined(design)]),
        ("Stimuli and responses", [*task_paragraphs(record, sessions, trials)]),
        ("Questionnaires", [*questionnaires(record)]),
        ("Procedure", procedure(record, trials, _length(sessions))),
    ]


def _participants(study: Study, sessions: list[Record]) -> Iterator[str]:
    people = list(dict.fromkeys(str(s.get("participant")) for s in sessions))
    visits = f", in {len(sessions):,} sessions" * (len(sessions) > len(people))
    days = sorted(day for s in sessions if (day := _time(s.get("started"))) and not study.simulated)
    dates = list(dict.fromkeys(f"{day:%B} {day.day}, {day.year}" for day in days[:1] + days[-1:]))
    when = ("", ", recorded on {}", ", recorded from {} to {}")[len(dates)].format(*dates)
    yield f"The sample was {whom(study, len(people))}{visits}{when}."
    if gone := len({*study.excluded, *study.data.people_left_out} - {*people}):
        yield f"This does not count {gone:,} who were left out (see Data Analysis)."
    if unknown := len({*study.flags.index} - {*people, *study.excluded}):
        yield f"[The trials of {unknown:,} more were analysed, whose session files are missing.]"
    asked = {q["name"]: q for s in sessions for q in steps_of(s) if q.get("kind") == "question"}
    about = study.about.reindex(people)
    for name, question in asked.items():
        if (column := f"answer_{name}" if f"answer_{name}" in about else name) in about:
            yield _answers(question, about[column])
    if checks := [s["colour_check"] for s in sessions if s.get("colour_check")]:
        failed = sum(check.get("passed") is False for check in checks)
        yield (
            f"A check of colour discrimination was failed in {failed or 'none'} of "
            f"{counted(len(checks), 'session')}."
        )


def _answers(question: Record, answers: "pd.Series[Any]") -> str:
    given, name = answers.dropna(), str(question["name"]).replace("_", " ")
    skipped = f"; {len(answers) - len(given):,} gave no answer" * (len(given) < len(answers))
    if given.empty:
        return f"Nobody answered the question on {name}."
    if question.get("choices"):
        counts = (f"“{choice}” (n = {n:,})" for choice, n in given.value_counts().items())
        return f"For {name}, they reported {listed(counts, 9)}{skipped}."
    values = pd.to_numeric(given, errors="coerce")
    spread = f"SD = {wording.number(values.std())}, " * (len(values) > 1)
    return (
        f"Their mean {name} was {wording.number(values.mean())} ({spread}range "
        f"{values.min():g}–{values.max():g}{skipped})."
    )


def _design(record: Record, sessions: list[Record]) -> Iterator[str]:
    people = list({s.get("participant"): s for s in reversed(sessions)}.values())
    protocol, chance = record["protocol"], sum(s.get("balanced") is False for s in people)
    if arms := protocol.get("arms"):
        sizes = Counter(s.get("arm") for s in people)
        yield (
            f"The study had {len(arms)} arms, between participants: "
            f"{listed((f'{arm} (n = {sizes[arm]:,})' for arm in arms), 30)}."
        )
        given = sum(bool(s.get("arm_given")) for s in people)
        if given:
            yield f"The experimenter set the arm of {counted(given, 'participant')} [say how]."
        if chance:
            yield (
                f"The program assigned {counted(chance, 'participant')} to arms by simple "
                "randomisation."
            )
        if given + chance < len(people):
            rest = "the others" if given or chance else "participants"
            yield f"The program assigned {rest} to arms at random, in balanced blocks."
    maps = record.get("key_maps", 4)
    orders = len({(s["group"] - 1) // maps for s in people if isinstance(s.get("group"), int)})
    if protocol.get("counterbalance_order") == "random":
        yield "The order of the parts was drawn at random for each participant."
    elif protocol.get("counterbalance_order") and orders > 1:
        how = "varied at random" if chance else "counterbalanced"
        yield f"The order of the blocks was {how} across participants, in {orders} orders."
    elif (
        sum(s.get("repeat", 1) for s in steps_of(record) if s.get("kind") in ("block", "list")) > 1
    ):
        yield "The blocks came in a fixed order."
    if plans := sorted({s["plans"] for s in sessions if isinstance(s.get("plans"), int)}):
        yield (
            f"Each participant had one of {' or '.join(map(str, plans))} random orders of trials, "
            "which were drawn before the study."
        )
    elif len({s.get("seed") for s in sessions}) == len(sessions):
        yield "The order of trials was drawn anew for each session."
    else:
        yield "[Some sessions shared a random seed, and so an order of trials: say why.]"


def _apparatus(study: Study, sessions: list[Record]) -> Iterator[str]:
    def recorded(key: str, within: str = "") -> list[Any]:
        values = ((s.get(within) or {}).get(key) if within else s.get(key) for s in sessions)
        return list(dict.fromkeys(tuple(v) if isinstance(v, list) else v for v in values if v))

    program = f"strooplab {listed(recorded('strooplab', 'versions'))}".strip()
    backends = recorded("keyboard_backend")
    if backends == ["simulated"]:
        yield f"No apparatus was used: {program} simulated the sessions, on a virtual clock."
        planted = (sessions[0].get("simulation") or {}).get("effects_ms") or {}
        if effects := [*_planted(study, planted)]:
            yield f"The simulation was set to these means: {listed(effects, 20)}."
        return
    if backends == ["browser"]:
        online = all(s.get("source") == "online" for s in sessions)
        yield f"The study ran in a web browser, {'made with' if online else 'served by'} {program}."
        yield from _screens(sessions)
    else:
        psychopy = f" with PsychoPy {listed(v)}" if (v := recorded("psychopy", "versions")) else ""
        systems = dict.fromkeys(" ".join(name.split("-")[:2]) for name in recorded("system"))
        yield f"The study ran in {program}{psychopy}{f', on {listed(systems)}' * bool(systems)}."
    if sizes := [f"{width} × {height}" for width, height in recorded("screen_size")]:
        windowed = sum(s.get("fullscreen") is False for s in sessions)
        how = f"in a window in {counted(windowed, 'session')}" if windowed else "full screen"
        yield f"Stimuli were shown at {listed(sizes, 4)} pixels, {how}."
        if rates := sorted({round(hz) for hz in recorded("refresh_hz")}):
            yield f"The measured refresh rate was {listed(rates, 4)} Hz."
        if unsteady := sum("refresh_hz" in s and not s["refresh_hz"] for s in sessions):
            yield f"In {counted(unsteady, 'session')}, no steady refresh rate was found."
    for backend in filter(_KEYBOARDS.__contains__, backends):
        count = sum(s.get("keyboard_backend") == backend for s in sessions)
        yield (
            _KEYBOARDS[backend][:-1] + f" ({counted(count, 'session')})" * (len(backends) > 1) + "."
        )
    if devices := dict.fromkeys(device for used in recorded("markers") for device in used):
        yield f"Event markers were sent over {listed(devices)}."
    if recorded("photodiode"):
        yield "A square in a corner of the screen marked each stimulus for a photodiode."
    if backends == ["browser"]:
        yield "[Add the setting, and where the study was hosted.]"
    else:
        yield "[Add the make of the display and the response device, and the setting.]"


def _screens(sessions: list[Record]) -> Iterator[str]:
    """Only what `[browser]` asked of everyone is known."""
    first, *others = (s["protocol"].get("browser") or {} for s in sessions)
    asked = {key: value for key, value in first.items() if all(o.get(key) == value for o in others)}
    needs = {"keyboard": "a keyboard", "fullscreen": "full screen"}
    if needed := [what for key, what in needs.items() if asked.get(key)]:
        yield f"It required {listed(needed)}."
    if height := asked.get("height_cm"):
        yield (
            f"Stimuli were scaled as for a screen {height:g} cm high, after participants had "
            "matched a picture to a bank card. Viewing distance was not measured."
        )
    else:
        yield "Screens were not measured, so the size of the stimuli varied with the device."


def _planted(study: Study, planted: dict[str, float]) -> Iterator[str]:
    for key, ms in planted.items():
        arm, _, name = key.rpartition(".")
        if name in study.effects and (ms or arm):
            where = f" in the {arm} arm" * bool(arm)
            yield f"{wording.number(ms, 0)} ms for the {study.phrase(name)}{where}"


def _length(sessions: list[Record]) -> str:
    whole = [
        s
        for s in sessions
        if s.get("completed") and s.get("source") in ("lab", "online") and not s.get("gaps")
    ]
    times = [(_time(s.get("started")), _time(s.get("ended"))) for s in whole]
    minutes = [(end - start).total_seconds() / 60 for start, end in times if start and end]
    return (
        f"An unbroken session took a median of {median(minutes):.0f} min."
        if minutes and median(minutes) >= 1
        else ""
    )


def _without_session_files(study: Study) -> list[Part]:
    """Only what the rows themselves show."""
    data, test = study.data, study.trials[analysed(study.trials)]
    everyone = {
        who for t in (study.trials, *data.tables.values()) for who in t["participant"].unique()
    }
    people = whom(study, len(everyone))
    if data.per_person or test.empty:
        amount = "The data held no single trials."
    else:
        counts = test.groupby("participant", observed=True).size()
        spread = f" (range {counts.min():,}–{counts.max():,})" * int(counts.min() < counts.max())
        visits = test.groupby("participant", observed=True)["session"].nunique().max()
        amount = (
            f"The data held a median of {counts.median():,g} test trials for each "
            f"participant{spread}"
        )
        amount += f", from up to {visits} sessions." if visits > 1 else "."
        if len(names := occurring(test, "congruency")) > 1:
            amount += f" The conditions were {listed(map(study.condition, names))}."
    return [
        (
            "Participants",
            [f"The data held {people}. [Add who they were, with their age and gender.] {_ETHICS}"],
        ),
        ("Apparatus", ["[Not recorded. Add the software, the display and the response device.]"]),
        (
            "Stimuli and procedure",
            [f"{amount} {_UNKNOWN_TASK}"],
        ),
    ]


def _time(text: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(text))
    except ValueError:
        return None


def _joined(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))
