"""The logs of a session that ran in a browser, from its plan's key and the page's events."""

import csv
import io
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from ...stimuli.skipbo.board import SPOTS, Board, Play
from ...stimuli.skipbo.position import Position
from ...stimuli.skipbo.puzzles import Puzzle, PuzzleKind
from ...stimuli.tasks.trial import Trial
from . import browser_events as page
from .planning import MOVES, PUZZLES, SPARE_MOVES
from .puzzle_rows import ending, judge_move, result
from .screening import colour_check_result, practice_result
from .stopping import DECLINED
from .table import FORMAT_VERSION, SESSION_COLUMNS, Row, Table, file_stem
from .trials import trial_row, trials_table

KEY_VERSION = 1

Entry = Mapping[str, Any]

# What a trial's event gives its row as it is.
_MEASURED = ["position", "onset_ms", "blank_ms", "fixation_ms", "lost_focus"]
_MEASURED += ["early_presses", "unmapped_presses", "extra_presses"]


class Misfit(ValueError):
    """Events that cannot have come from this plan."""


@dataclass
class Played:
    record: dict[str, Any]
    rows: dict[Table, list[Row]]

    def files(
        self, participant: str, session: int, source: str, **details: Any
    ) -> dict[str, bytes]:
        """Ordinary logs by their names, with the session file last. `details` join that file."""
        who = {"participant": participant, "session": session, "source": source, "pilot": False}
        record = {"format_version": FORMAT_VERSION, **who, **self.record, **details}
        cells = {c.name: record[c.name] for c in SESSION_COLUMNS}
        cells["protocol"] = record["protocol"]["name"]
        stem, files = file_stem(participant, session), {}
        for table, rows in self.rows.items():
            writer = csv.writer(text := io.StringIO())
            writer.writerows([table.names, *(table.format(cells | row) for row in rows)])
            files[stem + table.suffix] = text.getvalue().encode()
        return files | {f"{stem}_session.json": to_json(record, indent=2) + b"\n"}


def played(key: Mapping[str, Any], events: Sequence[Any]) -> Played:
    """The session as far as the events go. Raises `Misfit`."""
    if key["version"] != KEY_VERSION:
        raise Misfit("it was published by a newer strooplab")
    try:
        read = page.EVENTS.validate_python(events)
    except ValidationError as error:
        number, *place = error.errors()[0]["loc"] or [0]
        problem = f"{'.'.join(map(str, place))[:60]}: {error.errors()[0]['msg']:.80}"
        raise Misfit(f"event {int(number) + 1} cannot be read ({problem})") from None
    if not read or not isinstance(first := read[0], page.Start):
        raise Misfit("its first event is missing")
    scorer = _Scorer(key, first)
    for number, event in enumerate(read[1:], 2):
        try:
            scorer.take(event)
        except (Misfit, OverflowError) as problem:
            raise Misfit(f"event {number} does not fit the plan: {problem}") from None
    return scorer.finished()


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Misfit(otherwise)


@dataclass
class _OpenPuzzle:
    at: int
    puzzle: Puzzle
    board: Board
    identity: Row
    noted: Row
    moves: list[Row]

    @property
    def ended(self) -> str | None:
        made = sum(bool(move["legal"]) for move in self.moves)
        return ending(self.board.position, self.puzzle.min_moves + SPARE_MOVES - made)


class _Scorer:
    def __init__(self, key: Mapping[str, Any], start: page.Start) -> None:
        self._key, self._began = key, start.time
        self._latest = self._time(start)
        self.record: dict[str, Any] = {
            "started": self._latest,
            "ended": None,
            "completed": False,
            "stopped": None,
            **key["record"],
            "steps_done": 0,
            "keyboard_backend": "browser",
            "gaps": [],
            "notes": [],
        }
        self._trials: list[Row] = []
        self._puzzles: list[Row] = []
        self._moves: list[Row] = []
        # By entry: whether each of its trials was right, or its puzzle solved.
        self._verdicts: defaultdict[int, list[bool]] = defaultdict(list)
        self._dealt: dict[int, Trial] = {}  # by their place among the key's facts
        self._over: set[int] = set()
        self._blocks: dict[int, int] = {}
        self._open: _OpenPuzzle | None = None
        self._after_gap = False

    @property
    def _step(self) -> int:
        return int(self.record["steps_done"]) + 1

    def _time(self, event: page.Event) -> str:
        return (self._began + timedelta(milliseconds=event.ms)).isoformat(timespec="milliseconds")

    def _entry(self, at: int, *kinds: str) -> Entry:
        entry: Entry = self._key["entries"][at] if at < len(self._key["entries"]) else {}
        _expect(entry.get("kind") in kinds and entry["step"] == self._step, "it is out of place")
        _expect(at not in self._over, "it comes after the end of its part")
        return entry

    def take(self, event: page.Event) -> None:
        _expect(not self.record["stopped"], "it comes after the consent was declined")
        self._latest = self._time(event)
        match event:
            case page.Shown():
                self._trial(self._entry(event.at, "trials"), event)
            case page.TimeUp():
                _expect(self._entry(event.at, "trials")["timed"], "the run has no time limit")
                self._over.add(event.at)
            case page.BoardSeen():
                noted = self._board(event.at).noted
                for name, value in event.model_dump(include={"study_ms", "onset_ms"}).items():
                    noted[name] = value if noted.get(name) is None else noted[name]
            case page.Moved():
                self._move(self._board(event.at), event)
            case page.PuzzleEnded():
                self._end_puzzle(self._board(event.at), event)
            case page.Answered():
                self._answer(self._entry(event.at, "answer", "consent", "colour"), event)
            case page.Gap():
                gap = {"reason": event.reason, "time": self._latest, "step": self._step}
                self.record["gaps"].append(gap)
                self._after_gap = True
                if self._open:
                    self._open.noted["interrupted"] = True
            case page.StepDone() if event.step == self._step <= self.record["steps"]:
                self._end_step()
            case _:
                raise Misfit("it is out of place")

    def _trial(self, entry: Entry, event: page.Shown) -> None:
        verdicts, dealt = self._verdicts[event.at], entry["trials"]
        _expect(event.position in (None, len(verdicts) + 1), "a trial is missing or doubled")
        # A warm-up is the trial that was dealt before the next one.
        index = len(verdicts) + entry["warmup"] - (event.position is None)
        place, deadline_ms = dealt[index]
        facts, response = self._key["facts"][place], event.response
        _expect(response in (None, *facts["responses"]), "no such response was offered")
        _expect(
            len({part is None for part in (response, event.by, event.rt_ms)}) == 1, "half a press"
        )
        _expect((event.rt_ms or 0) <= deadline_ms, "a response came after the deadline")
        goes_on = event.at in self._blocks and not self._after_gap
        cells: Row = {
            **entry["cells"],
            **({"phase": "warmup"} if event.position is None else {}),
            **{name: getattr(event, name) for name in _MEASURED},
            **({"elapsed_ms": event.elapsed_ms} if entry["timed"] else {}),
            "step": self._step,
            "block": self._blocks.setdefault(event.at, len(self._blocks) + 1),
            "trial": len(self._trials) + 1,
            "arm": self.record["arm"],
            "response_key": entry["keys"][response] if event.by == "key" else event.by,
            "after_gap": self._after_gap,
        }
        if (trial := self._dealt.get(place)) is None:
            trial = Trial((), facts["answer"], facts["factors"], lures=facts["lures"])
            self._dealt[place] = trial
        row = trial_row(trial, response, event.rt_ms, self._trials[-1] if goes_on else None, cells)
        if event.position is not None:
            verdicts.append(bool(row["correct"]))
            if stakes := facts["stakes"]:
                row["earned"] = stakes[0] if row["correct"] else stakes[1] if response else 0
        self._trials.append(row)
        self._after_gap = False
        if len(verdicts) + entry["warmup"] == len(dealt):
            self._over.add(event.at)

    def _board(self, at: int) -> _OpenPuzzle:
        entry = self._entry(at, "puzzle")
        if self._open is None:
            puzzle = _puzzle(entry["puzzle"])
            where = {"step": self._step, "puzzle_trial": len(self._puzzles) + 1}
            identity = {**entry["cells"], **where, "puzzle": puzzle.id}
            board = Board.of(puzzle.position)
            self._open = _OpenPuzzle(at, puzzle, board, identity, {"interrupted": False}, [])
        _expect(self._open.at == at, "the puzzle before it has no end")
        return self._open

    def _move(self, run: _OpenPuzzle, event: page.Moved) -> None:
        attempt, keys = Play(SPOTS[event.spot], event.pile), self._key["table_keys"]
        _expect(
            not run.ended and run.board.card(attempt.spot) is not None, "there was no such card"
        )
        run.board, _, cells = judge_move(run.puzzle, run.board, attempt)
        pressed = zip(event.by, (keys[event.spot], keys[len(SPOTS) + event.pile]), strict=True)
        source_key, pile_key = (key if by == "key" else by for by, key in pressed)
        row = run.identity | {
            **cells,
            **event.model_dump(include={"onset_ms", "source_rt_ms", "pile_rt_ms", "cancels"}),
            "attempt": len(run.moves) + 1,
            "source_key": source_key,
            "pile_key": pile_key,
            "after_gap": self._after_gap,
        }
        run.moves.append(row)
        self._moves.append(row)
        self._after_gap = False

    def _end_puzzle(self, run: _OpenPuzzle, event: page.PuzzleEnded) -> None:
        allowed = [run.ended] if run.ended else ["gave_up", "timeout"]
        _expect(event.ended in allowed, f"by the rules, the puzzle did not end as {event.ended}")
        counted = event.model_dump(include={"unmapped_presses", "lost_focus"})
        outcome = result(run.puzzle, run.moves, event.ended, event.cancels)
        self._puzzles.append(run.noted | counted | run.identity | outcome)
        self._verdicts[run.at].append(event.ended == "solved")
        self._over.add(run.at)
        self._open = None

    def _answer(self, entry: Entry, event: page.Answered) -> None:
        if entry["kind"] == "answer":
            self.record.setdefault("answers", {})[entry["name"]] = _answer(entry, event.value)
        elif entry["kind"] == "colour":
            self._verdicts[event.at] = [event.value == entry["place"]]
        else:
            answer = {"step": self._step, "agreed": event.value == 0, "time": self._latest}
            self.record.setdefault("consent", []).append(answer)
            self.record["stopped"] = None if answer["agreed"] else DECLINED
        self._over |= {event.at} if entry["kind"] != "answer" else set()

    def _end_step(self) -> None:
        own = [(at, e) for at, e in enumerate(self._key["entries"]) if e["step"] == self._step]
        for at, entry in own:
            is_test = entry.get("cells", {}).get("phase") == "test"
            if is_test or entry["kind"] in ("consent", "colour"):
                _expect(at in self._over, f"a part of step {self._step} is missing")
            if entry["kind"] == "practice":
                tries = ([v for at in ats for v in self._verdicts[at]] for ats in entry["tries"])
                shares = [fmean(verdicts) for verdicts in tries if verdicts] or [0]
                outcome = practice_result(self._step, entry["task"], shares, entry["criterion"])
                self.record.setdefault("practice", []).append(outcome)
        if colours := [(e["pair"], self._verdicts[at][0]) for at, e in own if "pair" in e]:
            self.record["colour_check"] = colour_check_result(colours)
        self.record["steps_done"] += 1

    def finished(self) -> Played:
        record = self.record
        found = {trials_table(record): self._trials, PUZZLES: self._puzzles, MOVES: self._moves}
        rows = {table: own for table, own in found.items() if own}
        record["completed"] = record["steps_done"] == record["steps"]
        record["ended"] = self._latest
        record["rows"] = {table.name: len(own) for table, own in rows.items()}
        return Played(record, rows)


def _puzzle(given: Entry) -> Puzzle:
    discards = tuple(map(tuple, given["discards"]))
    position = Position(tuple(given["build"]), tuple(given["hand"]), discards, given["stock_top"])
    twin = None if given.get("twin") is None else str(given["twin"])
    return Puzzle(str(given["id"]), position, given["min_moves"], PuzzleKind(given["kind"]), twin)


def _answer(item: Entry, value: int | str | None) -> int | str | None:
    if value is None:
        return None
    if item["type"] == "text":
        whole = str(value).encode(errors="replace").decode()  # A page can cut an emoji in two.
        return unicodedata.normalize("NFC", whole).strip() or None
    _expect(isinstance(value, int) and item["min"] <= value <= item["max"], "no such answer")
    return str(item["labels"][int(value) - 1]) if item["type"] == "choice" else value
