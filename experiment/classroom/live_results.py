"""The class's results, kept current, as the projector and each student get them."""

import asyncio
import time
from collections import Counter, defaultdict
from typing import Any

from ...stimuli.language import Language
from ..demo.results import Analyst, Result, Summary, for_player, headline, in_words, signed
from ..demo.rounds import Round
from .lesson import Lesson, Student

# The analysis waits this long between two passes, so a rush of runs shares one.
_REST_S = 0.15


class Board:
    def __init__(self, analyst: Analyst, language: Language) -> None:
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
                    new = [name for name in list(runs) if name not in results]
                    rows = [row for name in new for row in runs[name].rows]
                    people = await asyncio.to_thread(self._analyst.people, rows, played)
                    results |= {name: people.get(name) for name in new}
                    self._rested = time.monotonic() + _REST_S
        return results

    async def summary(self, lesson: Lesson, played: Round) -> Summary:
        results = await self._catch_up(lesson, played)
        kept = (run.participant for run in lesson.kept(played))
        return self._analyst.pool({name: found for name in kept if (found := results.get(name))})

    async def own(self, lesson: Lesson, played: Round, student: Student) -> dict[str, Any]:
        run, text = lesson.runs[played][student.participant], self._language.text
        result = for_player((await self._catch_up(lesson, played))[student.participant])
        title, explanation = in_words(self._language, played, result)
        times = zip(played.cells, result.times_ms, strict=True) if result else ()
        return {
            "title": title,
            "explanation": explanation,
            "accuracy": text("result.accuracy", percent=run.percent_right),
            "bars": [{"label": text(f"round.{cell}"), "ms": ms} for cell, ms in times],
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
                **_numbers(summary.people.get(student.participant)),
            }
            for student in students
            if student.participant in analysed and (run := runs.get(student.participant))
        ]
        return {
            "round": played.name,
            "shown": played.name in lesson.shown,
            "cells": played.cells,
            "joined": len(students),
            "finished": len(players),
            "predictions": Counter(s.prediction for s in students if s.prediction),
            "players": players,
            "group": self._group(played, summary),
        }

    def _group(self, played: Round, summary: Summary) -> dict[str, Any] | None:
        if not (group := summary.group):
            return None
        slower = sum(result.effect_ms > 0 for result in summary.people.values())
        notes = [self._language.text("projector.count", slower=slower, count=len(summary.people))]
        if group.ci95_ms:
            low, high = map(signed, group.ci95_ms)
            notes.insert(0, self._language.text("projector.interval", low=low, high=high))
        if doubtful := sum(result.doubtful for result in summary.people.values()):
            warning = "⚠ " + self._language.text("projector.doubtful", count=doubtful)
            notes.append(warning.replace(" ", "\N{NO-BREAK SPACE}"))
        title = headline(self._language, "projector", played, group.effect_ms)
        return {"title": title, "notes": notes, "n": len(summary.people), **_numbers(group)}


def _numbers(result: Result | None) -> dict[str, Any]:
    return dict(vars(result)) if result else {}
