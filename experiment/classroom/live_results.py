"""The class's results, kept current, as the projector and each student get them."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from ...stimuli.errors import StrooplabError
from ...stimuli.language import Language
from ..demo.results import Analyst, Result, Summary, for_player, headline, in_words, signed
from ..demo.rounds import Round
from ..logformat.table import Row
from .lesson import Lesson, Student
from .runs import SavedRun

# The analysis's own reader, for a log that a spreadsheet has saved.
Reread = Callable[[Path], list[Row]]

# The analysis waits this long between two passes, so a rush of runs shares one.
_REST_S = 0.15


class Board:
    def __init__(self, analyst: Analyst, reread: Reread, language: Language) -> None:
        self._reread = reread
        self._analyst = analyst
        self._language = language
        # By round and participant. None: analysed, but with no time in one of the cells.
        self._results: defaultdict[Round, dict[str, Result | None]] = defaultdict(dict)
        self._working = asyncio.Lock()
        self._rested = 0.0

    async def _catch_up(self, lesson: Lesson, played: Round) -> dict[str, Result | None]:
        """Analyse each run once. Afterwards, all that were saved before this call are done."""
        runs, results = lesson.runs[played], self._results[played]
        wanted = set(runs)
        if not wanted <= results.keys():
            async with self._working:
                if not wanted <= results.keys():
                    await asyncio.sleep(self._rested - time.monotonic())
                    # A protocol's arms can differ in which trials a contrast takes, and that is
                    # decided for the whole class.
                    new = [
                        r for name, r in runs.copy().items() if lesson.own or name not in results
                    ]
                    people = await asyncio.to_thread(self._analyse, new, played)
                    results |= {run.participant: people.get(run.participant) for run in new}
                    self._rested = time.monotonic() + _REST_S
        return results

    def _analyse(self, runs: list[SavedRun], played: Round) -> dict[str, Result]:
        for run in runs:
            if run.unread:
                with suppress(StrooplabError):
                    run.rows = self._reread(run.log)
                run.unread = not run.rows
        rows = [row for run in runs for row in run.rows]
        return self._analyst.people(rows, played) if played.effect else {}

    def _labels(self, played: Round) -> list[str]:
        if not played.contrast:
            return [self._language.text(f"round.{cell}") for cell in played.cells if cell]
        (a, b), *outer = played.contrast.compare.values()
        return [(cell + f" ({a} − {b})" * len(outer)).replace("_", " ") for cell in played.cells]

    async def summary(self, lesson: Lesson, played: Round) -> Summary:
        results = await self._catch_up(lesson, played)
        kept = (run.participant for run in lesson.kept(played))
        return self._analyst.pool({name: found for name in kept if (found := results.get(name))})

    async def own(self, lesson: Lesson, played: Round, student: Student) -> dict[str, Any]:
        run, text = lesson.runs[played][student.participant], self._language.text
        result = for_player((await self._catch_up(lesson, played))[student.participant])
        words = in_words(self._language, played, result)
        title, explanation = words if played.effect else (text("student.thanks"), "")
        labels, percent = self._labels(played), run.percent_right
        bars = zip(labels, result.times_ms, result.shown_ms, strict=True) if result else ()
        return {
            "title": title,
            "explanation": explanation,
            "accuracy": "" if percent is None else text("result.accuracy", percent=percent),
            "bars": [{"label": label, "ms": ms, "shown_ms": shown} for label, ms, shown in bars],
        }

    async def view(self, lesson: Lesson, played: Round) -> dict[str, Any]:
        """A round for the projector. A run counts as finished once the analysis has seen it."""
        summary = await self.summary(lesson, played)
        runs, analysed = lesson.runs[played], self._results[played]
        students = list(lesson.students.values())
        players = [
            {
                "number": student.number,
                "participant": student.participant,
                "dropped": run.dropped,
                "percent_right": run.percent_right,
                # With no time at all in a cell, a run is as doubtful as can be.
                "doubtful": bool(played.effect),
                **_numbers(analysed[student.participant]),
            }
            for student in students
            if student.participant in analysed and (run := runs.get(student.participant))
        ]
        doubtful = sum(bool(each["doubtful"] and not each["dropped"]) for each in players)
        return {
            "round": played.name,
            "shown": played.name in lesson.shown,
            "cells": played.cells,
            "labels": self._labels(played),
            "joined": len(students),
            "finished": len(players),
            "predictions": Counter(s.prediction for s in students if s.prediction),
            "players": players,
            "group": self._group(played, summary, doubtful),
            "accuracy": None if played.effect else self._accuracy(lesson.kept(played)),
            "unread": [run.log.name for run in list(runs.values()) if run.unread],
        }

    def _accuracy(self, runs: list[SavedRun]) -> str | None:
        """What a protocol with no contrast has to show."""
        if known := [run.percent_right for run in runs if run.percent_right is not None]:
            return self._language.text("result.accuracy", percent=round(fmean(known)))
        return None

    def _group(self, played: Round, summary: Summary, doubtful: int) -> dict[str, Any] | None:
        if not (group := summary.group):
            return None
        slower = sum(result.effect_ms > 0 for result in summary.people.values())
        counted = "projector.above_zero" if played.contrast else "projector.count"
        notes = [self._language.text(counted, slower=slower, count=len(summary.people))]
        if group.ci95_ms:
            low, high = map(signed, group.ci95_ms)
            notes.insert(0, self._language.text("projector.interval", low=low, high=high))
        if doubtful:
            warning = "⚠ " + self._language.text("projector.doubtful", count=doubtful)
            notes.append(warning.replace(" ", "\N{NO-BREAK SPACE}"))
        title = headline(self._language, "projector", played, group.effect_ms)
        return {"title": title, "notes": notes, "n": len(summary.people), **_numbers(group)}


def _numbers(result: Result | None) -> dict[str, Any]:
    return vars(result) | {"shown_ms": result.shown_ms} if result else {}
