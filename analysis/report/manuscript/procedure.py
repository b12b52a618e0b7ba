"""The course of a trial and the steps of a session, in sentences for the Method."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import pandas as pd

from ....experiment.logformat.answers import sums_of
from ...prepare.trials import holds, matches, occurring
from ...prepare.trimming import analysed
from ...sections.section import Table
from ...wording import counted, listed, number

Record = dict[str, Any]

TESTS = ("block", "list", "episodes")  # the kinds of step that have test trials
_TIMES = {
    "blank_ms": "a blank screen of {}",
    "fixation_ms": "a fixation cross of {}",
    "cue_ms": "a cue to the task, {} ahead of the word",
    "deadline_ms": "a response deadline of {}",
    "exposure_ms": "an exposure of {}",
    "soa_ms": "an onset of the distractor, relative to the target's, of {}",
    "trial_ms": "a fixed trial length of {}",
    "feedback_ms": "feedback of {}",
}
_TASKS = {"mixed": "ink and word tasks mixed", "keys": "keys, on neutral trials"}


def steps_of(record: Record) -> list[Record]:
    return list((record.get("protocol") or {}).get("step") or ())


def procedure(record: Record, trials: pd.DataFrame, length: str) -> list[str | Table]:
    steps, protocol = steps_of(record), record["protocol"]
    texts = [(step.get("arm") or "all", _describe(step, record)) for step in steps]
    rows: list[tuple[str, str, str]] = []
    for (arm, text), alike in groupby(zip(texts, steps, strict=True), lambda pair: pair[0]):
        times = sum(step.get("repeat", 1) for _, step in alike)
        rows.append((f"{len(rows) + 1}.", arm, f"{text}{_repeats(times)}"))
    table = pd.DataFrame(rows, columns=["Step", "Arm", "What happened"])
    shown = table if protocol.get("arms") else table.drop(columns="Arm")
    note = "One of the orders is shown." * bool(protocol.get("counterbalance_order"))
    session = " ".join(filter(None, [*_amounts(record, trials), length]))
    paragraphs = [" ".join(_trial(record)), session or "The session had the steps listed."]
    return [*filter(None, paragraphs), Table("steps", "Steps of a session", table, shown, note)]


def _repeats(times: int) -> str:
    return {1: "", 2: " Run twice."}.get(times, f" Run {times} times.")


def _trial(record: Record) -> Iterator[str]:
    steps, timing = steps_of(record), dict(record["protocol"].get("timing") or {})
    tested = [step for step in steps if step.get("kind") in TESTS]
    if not tested:
        return
    # A time that every test block sets alike is the time of the test trials.
    for key in _TIMES:
        own = [(step.get("timing") or {}).get(key, timing.get(key)) for step in tested]
        timing[key] = own[0] if own.count(own[0]) == len(own) else timing.get(key)

    def phrases(*keys: str) -> str:
        return listed(_TIMES[key].format(_time(timing[key])) for key in keys if timing.get(key))

    if before := phrases("blank_ms", "fixation_ms", "cue_ms"):
        yield f"A test trial began with {before}."
    if timing["exposure_ms"]:
        yield (
            f"The stimulus stayed for at most {_time(timing['exposure_ms'])}, and a response "
            f"counted for up to {_time(timing['deadline_ms'])}."
        )
    elif timing["deadline_ms"]:
        yield f"The stimulus stayed until a response, or for {_time(timing['deadline_ms'])}."
    if rest := phrases("soa_ms", "trial_ms"):
        yield f"The design had {rest}."
    fed = [bool(step.get("feedback")) for step in tested]
    if any(fed):
        yield (
            f"Feedback followed each {'test trial' if all(fed) else 'trial of some blocks'}, "
            f"for {_time(timing['feedback_ms'])}."
        )
    else:
        yield "Test trials had no feedback on accuracy."
    if any(s.get("timing", {}).get(k, t) != t for s in tested for k, t in timing.items()):
        yield "Some blocks had times of their own, which the table of steps gives."


def _time(time: Any) -> str:
    """A number, a range that is drawn from, or values that come equally often."""
    values = (
        time["one_of"] if isinstance(time, dict) else time if isinstance(time, list) else [time]
    )
    texts = [f"{value:,g}".replace("-", "−") for value in values]
    if len(texts) == 1:
        return f"{texts[0]} ms"
    if isinstance(time, list) and len(time) == 2:
        return f"{texts[0]} to {texts[1]} ms (drawn uniformly)"
    return f"{', '.join(texts[:-1])} or {texts[-1]} ms (equally often)"


def _amounts(record: Record, trials: pd.DataFrame) -> Iterator[str]:
    """From the trials that were run, which a timed block or an early end may cut short."""
    test = trials[analysed(trials)]
    if test.empty:
        return
    counts = test.groupby(["participant", "session"], observed=True).size()
    if counts.min() == counts.max():
        yield f"A session had {counted(counts.min(), 'test trial')}."
    else:
        yield (
            f"Sessions had from {counts.min():,} to {counts.max():,} test trials (Mdn = "
            f"{counts.median():,g})."
        )
    tasks = occurring(test, "task")
    for task in tasks:
        where = f"In the {_task(task, record)}, they" if len(tasks) > 1 else "They"
        yield from _shares(where, test[holds(test, "task", task)])
    named = (key for s in steps_of(record) for key in (*s.get("labels", ()), *s.get("where", ())))
    for column in dict.fromkeys(named):
        for level in occurring(test, column):
            where = f"Where the {column} was “{level}”, they".replace("_", " ")
            yield from _shares(where, test[matches(test, {column: (level,)})])
    if holds(trials, "phase", "warmup").any():
        yield "Warm-up trials at the start of a block or after a pause were not analysed."


def _shares(subject: str, trials: pd.DataFrame) -> Iterator[str]:
    if len(names := occurring(trials, "congruency")) > 1:
        shares = (f"{number(100 * holds(trials, 'congruency', n).mean(), 0)}% {n}" for n in names)
        yield f"{subject} were {listed(shares)}."


def _task(name: str, record: Record) -> str:
    """A task's name keeps the capital that its own description gives it."""
    task = (record.get("tasks") or {}).get(name) or {}
    title = task.get("title", name).removesuffix(" task")
    return f"{title if f' {title}' in task.get('method', '') else title.lower()} task"


def _describe(step: Record, record: Record) -> str:
    kind = str(step.get("kind"))
    if kind in ("practice", "block", "list"):
        return _trial_step(step, record)
    return _OTHER_STEPS.get(kind, lambda _: f"[Describe the {kind} step.]")(step)


def _trial_step(step: Record, record: Record) -> str:
    name, kind = step.get("task", "ink"), step["kind"]
    amount = (
        f"{step['duration_s']:g} s" if step.get("duration_s") else counted(step["trials"], "trial")
    )
    task = _TASKS.get(name) or _task(name, record)
    details = [
        f"{key} = {value}"
        for key, value in ((step.get("labels") or {}) | (step.get("where") or {})).items()
        if not isinstance(value, list)
    ]
    details += [
        f"{key} = {' or '.join(map(str, value))}"
        for key, value in (step.get("where") or {}).items()
        if isinstance(value, list)
    ]
    if kind == "list":
        details.append(f"all {step['congruency']}")
    if (share := step.get("congruent_share")) is not None:
        details.append(f"{100 * share:g}% congruent")
    if step.get("equal_frequency"):
        details.append("each pairing of word and ink equally often")
    details += [
        f"the same {k} at most {counted(n, 'time')} in a row"
        for k, n in (step.get("max_run") or {}).items()
    ]
    details += [
        f"at least {counted(n, 'trial')} before the same {k} returned"
        for k, n in (step.get("min_gap") or {}).items()
    ]
    details += [
        _TIMES[k].format(_time(t))
        for k, t in (step.get("timing") or {}).items()
        if t is not None and k in _TIMES
    ]
    details += _consequences(step)
    text = f"{'Practice' if kind == 'practice' else 'Test block'} of {amount} ({task})"
    return "; ".join([text, *details]).replace("_", " ") + "."


def _consequences(step: Record) -> Iterator[str]:
    if step.get("mouse"):
        yield "responses could be clicked"
    if step.get("feedback", step["kind"] == "practice"):
        yield "feedback after each trial"
    if any("points" in item for item in step.get("items") or ()):
        yield "a right response won the item's points"
    elif step.get("points"):
        yield f"a right response won {counted(step['points'], 'point')}"
    if step.get("penalty"):
        yield f"a wrong response cost {counted(step['penalty'], 'point')}"
    if step.get("summary"):
        yield "a summary of performance afterwards"
    if step["kind"] == "practice" and step["tries"] > 1 and step["criterion"]:
        yield (
            f"repeated until {100 * step['criterion']:g}% were right, in up to "
            f"{step['tries']} tries"
        )


def _text(step: Record) -> str:
    words = " ".join(step["text"].split())
    quoted = (
        f"“{words}”"
        if len(words) <= 200
        else f"“{step.get('title') or words[:80] + '…'}” [summarise it]"
    )
    return f"A text: {quoted}" + " The experimenter ended it." * bool(
        step.get("wait_for_experimenter")
    )


def _puzzles(step: Record) -> str:
    amount = step.get("count") or len(step.get("positions") or ())
    origin = "the study's own" if step.get("positions") else f"the built-in set “{step.get('set')}”"
    return f"{f'{amount:,} ' * bool(amount)}Skip-Bo puzzles from {origin}"


def _episodes(step: Record) -> str:
    loads = "plan a solution and hold it, or hold nothing"
    if step.get("memory"):
        loads = "plan a solution and hold it, hold one that was shown, or hold nothing"
    wait = f" The trials began {_time(step['wait_ms'])} after it." if step.get("wait_ms") else ""
    return (
        f"Episodes on {_puzzles(step)}. Participants saw a board for up to "
        f"{step['study_ms'] / 1000:g} s, and were told to {loads}.{wait} They answered "
        f"{counted(step['trials'], 'Stroop trial')}, and then played the board, with "
        f"{step['move_ms'] / 1000:g} s for each move."
    )


_OTHER_STEPS: dict[str, Callable[[Record], str]] = {
    "instructions": lambda step: "Instructions on the screen.",
    "consent": lambda step: "Consent, given on the screen.",
    "text": _text,
    "question": lambda step: f"A question: “{step['text']}”",
    "questionnaire": lambda step: f"The questionnaire “{step['name']}”.",
    "colour_check": lambda step: "A check of colour discrimination, with odd-one-out items.",
    "rest": lambda step: f"A rest of {step['duration_s']:g} s{' on a cross' * (not step['text'])}.",
    "scanner": lambda step: (
        "A wait for the scanner's trigger"
        + f", after {counted(step['skip'], 'dummy pulse')}" * bool(step["skip"])
        + "."
    ),
    "tutorial": lambda step: (
        "A tutorial on the card game Skip-Bo, with rounds of puzzles until "
        f"{100 * step['criterion']:g}% were solved, in up to {counted(step['tries'], 'round')}."
    ),
    "puzzles": lambda step: f"{_puzzles(step)}, with up to {step['limit_ms'] / 1000:g} s for each.",
    "episodes": _episodes,
}


def questionnaires(record: Record) -> Iterator[str]:
    for step in (step for step in steps_of(record) if step.get("kind") == "questionnaire"):
        yield " ".join(_questionnaire(step))


def _questionnaire(step: Record) -> Iterator[str]:
    items, sums = step["items"], sums_of(step)
    yield (
        f"The questionnaire “{step['name']}” [name and cite it] had "
        f"{counted(len(items), 'item')}, shown one at a time."
    )
    scales = [item for item in items if item["type"] == "scale"]
    kinds = [(i["min"], i["max"], *i["labels"][:1], *i["labels"][-1:]) for i in scales]
    for kind in dict.fromkeys(kinds):
        low, high, *anchors = kind
        ends = (
            f"{low} (“{anchors[0]}”) to {high} (“{anchors[1]}”)" if anchors else f"{low} to {high}"
        )
        which = "All" if kinds.count(kind) == len(items) else f"Of these, {kinds.count(kind)}"
        yield f"{which} had a scale from {ends}."
    if not sums:
        return
    total, *subscales = sums
    turned = sum(item["reverse"] for item in sums[total])
    yield (
        "The score was the sum of "
        f"{counted(len(sums[total]), 'item')}{f', {turned} of them reversed' * bool(turned)}."
    )
    if subscales:
        parts = (
            f"{n.removeprefix(f'{total}_')} ({counted(len(sums[n]), 'item')})" for n in subscales
        )
        yield f"Subscales were summed for {listed(parts, 20)}."
    if step["max_missing"]:
        yield (
            f"Up to {counted(step['max_missing'], 'skipped item')} of a sum took the mean of "
            "its others."
        )
    else:
        yield "A sum with a skipped item counted as missing."
