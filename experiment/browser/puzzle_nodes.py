"""The Skip-Bo steps, as the page plays them. It moves cards by tables that the engine made."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

from ...stimuli.skipbo.art import CardFace
from ...stimuli.skipbo.board import SPOTS, Board, Play
from ...stimuli.skipbo.position import Position
from ...stimuli.skipbo.puzzlefile import as_record
from ...stimuli.skipbo.puzzles import Puzzle
from ...stimuli.skipbo.rules import HIGHEST, PILES, WILD, IllegalMove, Source, play
from ..design.puzzle_steps import CANCEL, GIVE_UP, SPARE_MOVES, Episodes, Puzzles, Tutorial
from ..logformat.puzzle_rows import distances_from
from ..logformat.table import Row
from ..planning import episodes as rounds
from ..planning.choosing import WARNING_MS
from ..planning.controls import Controls
from ..planning.order import twins_apart
from ..planning.play import RESULT_MS, Pace, pointer, solution
from ..planning.tutorial import LESSON_TRIES, LESSONS, PRACTICE_MS, lesson, practice_round
from ..planning.wording import Wording
from ..running.screens import Page
from .draft import Draft, Node, either
from .trial_nodes import trials, until_passed

_CARD_WIDTH = 0.12
_PRACTICE: Row = {"phase": "practice"}


class _Writer:
    """Writes one step's nodes, in the words for keys and in those for touch."""

    def __init__(self, draft: Draft, mouse: bool) -> None:
        self.draft, self.mouse = draft, mouse

    def worded(self, make: Callable[[Wording], object]) -> Node:
        node: Node = either(lambda touch: make(Wording(self.draft.seat, touch or self.mouse)))
        return node

    def text(self, key: str, **values: object) -> object:
        return self.worded(lambda words: words.text(key, **values))

    def page(self, make: Callable[[Wording], Page]) -> Node:
        return self.worded(lambda words: self.draft.page(make(words)))

    def ready(self, caption: str, progress: float | None = None) -> Node:
        return self.draft.page(Page(caption, self.draft.text("puzzle.ready"), progress=progress))

    def puzzle(
        self, puzzle: Puzzle, cells: Row, pace: Pace, caption: str, pointed_with: object = None
    ) -> Node:
        """With a message in `pointed_with`, each move of a shortest solution is marked."""
        draft, position = self.draft, puzzle.position
        board = {
            "build": position.build,
            "stacks": _stacks(Board.of(position)),
            "budget": puzzle.min_moves + SPARE_MOVES,
            "marks": _marks(puzzle) if pointed_with else None,
        }
        return {
            "type": "puzzle",
            "at": draft.entry("puzzle", cells=cells, puzzle=as_record(puzzle)),
            "board": draft.boards.place(board),
            "caption": caption,
            "message": pointed_with or Wording(draft.seat, False).goal(puzzle.min_moves),
            "mouse": self.mouse,
            **pace._asdict(),
        }


def tutorial(draft: Draft, step: Tutorial) -> list[Node]:
    write, text = _Writer(draft, step.mouse), draft.text
    nodes = [write.page(lambda w: Page(text("tutorial.title"), w.text("tutorial.text")))]
    for number, name in enumerate(LESSONS, 1):
        caption = text("tutorial.lesson", number=number, total=len(LESSONS))
        taught = lesson(name), _PRACTICE, Pace(), caption, write.text(f"tutorial.{name}")
        tries = [[write.puzzle(*taught)] for _ in range(LESSON_TRIES)]
        nodes.append({"type": "tries", "criterion": 1, "tries": tries})
    tries = [_practice_round(write, attempt) for attempt in range(1, step.tries + 1)]
    again = text("tutorial.again", solved="{right}", total="{total}")
    return [*nodes, until_passed(draft, "skipbo", step.criterion, tries, again)]


def _practice_round(write: _Writer, attempt: int) -> list[Node]:
    text, nodes, puzzles = write.draft.text, [], practice_round(attempt)
    terms = write.page(lambda words: Page(text("practice.title"), words.terms(PRACTICE_MS)))
    for number, puzzle in enumerate(puzzles, 1):
        caption = text("puzzle.number", number=number, total=len(puzzles))
        node = write.puzzle(puzzle, _PRACTICE, Pace(PRACTICE_MS), caption)
        shown = replace(puzzle, id=f"{puzzle.id}-shown")
        node["unsolved"] = write.puzzle(shown, _PRACTICE, Pace(), caption, text("tutorial.shown"))
        nodes.append(node | {"opening": write.ready(caption) if number > 1 else terms})
    return nodes


def puzzles(draft: Draft, step: Puzzles) -> list[Node]:
    write, text = _Writer(draft, step.mouse), draft.text
    nodes = [write.page(lambda words: Page(text("puzzle.title"), words.terms(step.limit_ms)))]
    dealt = twins_apart(step.groups(), draft.seat.rng("order"))
    for index, puzzle in enumerate(dealt):
        caption = text("puzzle.number", number=index + 1, total=len(dealt))
        node = write.puzzle(puzzle, {"phase": "test"}, Pace(step.limit_ms), caption)
        ready = write.ready(caption, draft.seat.progress(index, len(dealt)))
        nodes.append(node | {"opening": ready})
    return nodes


def episodes(draft: Draft, step: Episodes) -> list[Node]:
    write, seat = _Writer(draft, step.mouse), draft.seat
    pages = rounds.episode_introduction(Wording(seat, step.mouse), step)
    dealt = enumerate(rounds.episodes_of(seat, step))
    return [*map(draft.page, pages), *(_episode(write, step, *each) for each in dealt)]


def _episode(write: _Writer, step: Episodes, index: int, episode: rounds.Episode) -> Node:
    draft, (load, puzzle, phase, caption, _) = write.draft, episode
    draft.episodes += 1
    cells: Row = {"load": load, "episode": draft.episodes}
    run = draft.seat.deal(step, index)
    fingers = replace(rounds.fingers_page(draft.seat, run.task, step), title="")
    follow = load == "control" and draft.text("episode.follow")
    return {
        "type": "episode",
        "load": load,
        "test": phase == "test",
        "opening": write.page(lambda words: rounds.announcement(words, step, episode)),
        "message": write.text(f"episode.{load}_board", moves=puzzle.min_moves),
        "solution": list(map(_move, solution(puzzle))) if load == "memory" else [],
        "cards": trials(draft, run, phase, fingers, cells | {"puzzle": puzzle.id}),
        "back": write.page(
            lambda words: Page(
                words.text("episode.back_title"),
                words.text("browser.puzzle_back" if words.mouse else "episode.back"),
            )
        ),
        "puzzle": write.puzzle(
            puzzle, cells | {"phase": phase}, Pace(move_ms=step.move_ms), caption, follow
        ),
        **step.model_dump(include={"study_ms", "first_control_ms", "wait_ms"}),
    }


def table(draft: Draft) -> Node:
    """What all of a plan's puzzles share."""
    controls = Controls.of(Wording(draft.seat, False))
    keys, cards = [*map(controls.key, SPOTS), *controls.piles], range(HIGHEST + 1)
    return {
        "keys": [{"key": key.name, "label": key.label} for key in keys],
        "cancel": {"key": CANCEL, "label": draft.seat.key_label(CANCEL)},
        "give_up": {"key": GIVE_UP, "label": draft.seat.key_label(GIVE_UP)},
        "faces": [draft.picture(CardFace(card, _CARD_WIDTH)) for card in cards],
        "wilds": [draft.picture(CardFace(WILD, _CARD_WIDTH, stands_for=n or None)) for n in cards],
        "wild": WILD,
        "lands": _lands(),
        # Each of these is the text for keys, and then that for a pointer.
        **{
            name: [Wording(draft.seat, mouse).text(f"puzzle.{name}") for mouse in (False, True)]
            for name in ("lost", "sure")
        },
        "spare": SPARE_MOVES,
        "warning_ms": WARNING_MS,
        "result_ms": RESULT_MS,
        "hands_back_ms": rounds.HANDS_BACK_MS,
        "shortest_study_ms": rounds.SHORTEST_STUDY_MS,
    }


@cache
def _lands() -> list[list[int | str]]:
    """By a pile's top value and a card: the new top value, or the name of the engine's refusal."""

    def lands(top: int, card: int) -> int | str:
        position = Position((top,) * PILES, (card,), ((),) * PILES, 1)
        try:
            return position.after(play(Source.HAND, 0, 0)).build[0]
        except IllegalMove as illegal:
            return f"skipbo_refusal.{illegal.reason.name.lower()}"

    return [[lands(top, card) for card in range(HIGHEST + 1)] for top in range(HIGHEST)]


def _stacks(board: Board) -> list[list[int]]:
    """The cards in each spot, from the bottom up."""
    return [
        list(board.position.discards[spot.slot])
        if spot.source == Source.DISCARD
        else [card for card in [board.card(spot)] if card is not None]
        for spot in SPOTS
    ]


def _move(attempt: Play) -> tuple[int, int]:
    return SPOTS.index(attempt.spot), attempt.pile


@lru_cache(maxsize=128)
def _marks(puzzle: Puzzle) -> dict[str, tuple[int, int]]:
    """The move to mark on each board that can still be solved, by its heights and top values."""
    distances, marks = distances_from(puzzle.position), dict[str, tuple[int, int]]()

    def visit(board: Board, moves_left: int) -> None:
        name = ",".join(map(str, [*map(len, _stacks(board)), *board.position.build]))
        if name not in marks and (marked := pointer(distances, board, moves_left)):
            marks[name] = _move(marked)
            for move in board.position.legal_moves():
                visit(board.after(board.play(move)), moves_left - 1)

    visit(Board.of(puzzle.position), puzzle.min_moves + SPARE_MOVES)
    return marks
