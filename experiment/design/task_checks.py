"""Trying a task out before the window opens, so that no mistake in it meets a participant."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random

from PIL import Image

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.scene import Art, Text
from ...stimuli.scoring import Outcome
from ...stimuli.tasks.contrast import label
from ...stimuli.tasks.folders import CODE, blaming, folder_of, place_in
from ...stimuli.tasks.task import Task
from ...stimuli.tasks.trial import Request, Trial
from ..logformat.markers import Marker
from ..logformat.trials import COMMON, OPTIONAL
from .keys import checked_keys

MAX_RESPONSES = 6
_TINY = 10  # pixels to a screen height, for a first look at art of any size
_RESERVED = {*COMMON.names, *OPTIONAL, "card", "card_kind", "count", "marker"} - {"congruency"}
_LURES = (Outcome.DISTRACTOR, Outcome.BACKGROUND, Outcome.OTHER)


def check_task(task: Task, requests: Iterable[Request]) -> None:
    """Raise StrooplabError for a mistake in a lab's task. The tests check the built-in ones."""
    if task.digest is None:
        if task.name in task.rules and not task.own_texts():
            raise ValueError(
                f"language: the file has no texts for {task.name}. Add [text.{task.name}] to it, "
                "as `strooplab language new` writes it."
            )
        return
    check_folder(task, requests)


def check_folder(task: Task, requests: Iterable[Request]) -> None:
    _refuse(task, CODE, _declarations(task))
    _refuse(task, "texts.toml", _texts(task))
    with blaming(task):
        sizes = {len(task.conditions(Request("practice", task.name, 1)))}
    sizes |= {request.trials for request in requests if request.rule == task.name}
    trials = []
    for key_map in range(task.key_maps()):
        seated = task.seated(task.language, key_map)
        with blaming(task):
            trials += seated.deal(Request("practice", task.rules[0], max(sizes)), Random(key_map))
    check_trials(task, trials)
    with blaming(task):
        request = Request("practice", task.rules[0], 50)
        if task.deal(request, Random(0)) != task.deal(request, Random(0)):
            raise ValueError(
                "the same seed gives other trials, so no session could resume. Take all chance "
                "from rng, as in rng.choice, and make art a frozen dataclass"
            )
    _refuse(task, "contrasts.toml", _contrasts(task, trials))


def check_trials(task: Task, trials: Sequence[Trial], extra: Collection[str] = ()) -> None:
    """`extra` are the factors that the protocol adds."""
    with blaming(task):
        for trial in trials:
            _check_trial(task, trial, extra)
        arts = {s.art for trial in trials for at in trial.times_ms for s in trial.picture(at)}
        for art in arts:
            if isinstance(art, Text) and (problem := task.language.undrawable(art.text)):
                raise ValueError(problem)
            if max(art.draw(_TINY).size) > 4 * _TINY:
                raise ValueError(
                    f"{art!r:.40} is larger than the screen. Sizes are in screen heights"
                )
            image = art.draw(100)
            if not isinstance(image, Image.Image) or image.mode != "RGBA":
                raise TypeError(f"{type(art).__name__}.draw must return an RGBA image")
        for trial in trials:
            task.advice(trial, "F")


def _refuse(task: Task, file: str, problems: Iterator[tuple[str, str]]) -> None:
    """Each problem comes after the start of the line that it is about."""
    with blaming(task):
        problem = next(problems, None)
    if problem:
        raise StrooplabError(
            f"{place_in(folder_of(task) / file, problem[0], 'class')}: {problem[1]}"
        )


def _declarations(task: Task) -> Iterator[tuple[str, str]]:
    responses = task.responses
    if not isinstance(responses, dict) or not 1 <= len(responses) <= MAX_RESPONSES:
        example = '{"left": "f", "right": "j"}'
        yield "responses", f"responses must name 1 to {MAX_RESPONSES} with keys, as in {example}."
    if not all(isinstance(name, str) and _is_word(name) for name in responses):
        yield "responses", 'the name of a response must be a plain word, such as "left".'
    try:
        checked_keys(list(map(str, responses.values())), len(responses))
    except ValueError as problem:
        yield "responses", str(problem)
    for table in ("factors", "columns"):
        for name in getattr(task, table):
            if name in _RESERVED or not _is_word(name):
                yield table, f'"{name}" is a column of every log, or no plain word. Rename it.'
    for name, levels in task.factors.items():
        if not isinstance(levels, list | tuple | range) or not levels:
            yield "factors", f'the factor "{name}" needs a list of levels, such as ["a", "b"].'
    known = COMMON.columns[COMMON.names.index("congruency")].levels
    for level in task.factors.get("congruency", ()):
        if level not in known:
            yield "factors", f'congruency cannot be "{level}". {suggest(level, known)}'
    for name, pair in task.simulated.items():
        if name not in task.contrasts:
            yield "simulated", f'there is no contrast "{name}". {suggest(name, task.contrasts)}'
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            yield "simulated", f'"{name}" needs a mean and an SD in ms, such as (50, 15).'


def _is_word(name: str) -> bool:
    return bool(re.fullmatch(r"[^\W_][\w-]*", name))


def _texts(task: Task) -> Iterator[tuple[str, str]]:
    texts, section = task.own_texts(), f"[{task.language.code}]"
    if not texts or not isinstance(texts, dict):
        yield section, f"there are no texts for this language. Add them under {section}."
    if missing := [key for key in ("rule", *task.responses) if key not in texts]:
        yield section, f'{section} lacks a text. Add a line such as {missing[0]} = "..."'
    for key, text in texts.items():
        if not isinstance(text, str):
            yield key, f'{key} must be text in "quotes".'
        if problem := task.language.undrawable(text):
            yield key, problem
        allowed = {"response", "key"} if key == "advice" else set()
        platform = key in ("rule", "instructions", "advice", *task.responses)
        if platform and re.search(r"[{}]", re.sub("|".join(f"{{{a}}}" for a in allowed), "", text)):
            yield key, "only advice has placeholders, and they are {response} and {key}."


def _check_art(art: Art) -> None:
    if isinstance(art, Text) and not isinstance(art.text, str):
        raise TypeError(f"Text takes text. Write str({art.text!r})")
    if any(isinstance(value, list) for value in getattr(art, "__dict__", {}).values()):
        raise TypeError('art cannot hold a list. Write a colour as "white" or "#ff8000"')


def _check_trial(task: Task, trial: Trial, extra: Collection[str]) -> None:
    for sprite in (sprite for at_ms in trial.times_ms for sprite in trial.picture(at_ms)):
        _check_art(sprite.art)
    for response in (trial.answer, *trial.lures, *trial.responses):
        if response is not None and response not in task.responses:
            raise ValueError(
                f'there is no response "{response}". {suggest(response, task.responses)}'
            )
    if trial.answer and trial.responses and trial.answer not in trial.responses:
        raise ValueError(f'the answer "{trial.answer}" is not among the trial\'s responses')
    if set(trial.lures.values()) - set(_LURES):
        raise ValueError(f"a lure's outcome must be one of {', '.join(_LURES)}")
    if trial.marker not in range(1, 256) or trial.marker in list(Marker):
        raise ValueError(f"marker {trial.marker} is taken or not from 1 to 255. Use 102 or above")
    times = (trial.blank_ms, trial.fixation_ms, trial.deadline_ms, *map(abs, trial.frames))
    if not all(0 <= (time or 0) <= 60_000 for time in times) or trial.deadline_ms == 0:
        raise ValueError("a trial's times must be from 0 to 60000 ms")
    for name, value in trial.factors.items():
        if name not in ("task", *task.factors, *task.columns, *extra):
            raise ValueError(f'the factor "{name}" is unknown. Describe it in the task\'s columns')
        if name in task.factors and value is not None and value not in task.factors[name]:
            raise ValueError(f'the factor "{name}" has no level {value!r}')


def _contrasts(task: Task, trials: Sequence[Trial]) -> Iterator[tuple[str, str]]:
    own = [*task.factors, *task.columns]
    for name, contrast in task.contrasts.items():
        cells = [(contrast.cell(trial.factors), trial.answer) for trial in trials]
        for cell in contrast.cells:
            if {answer for own, answer in cells if own == cell} == {None}:
                yield (
                    f"[{name}",
                    f'no "{cell.name}" trial has a response to time. Compare go trials.',
                )
        for where in (contrast.where, *(cell.where for cell in contrast.cells)):
            for column, wanted in where.items():
                found = sorted({label(trial.factors.get(column)) for trial in trials})
                if column not in (*own, *COMMON.names):
                    yield f"[{name}", f'there is no column "{column}". {suggest(column, own)}'
                if column in own and (odd := next((v for v in wanted if v not in found), None)):
                    yield f"[{name}", f'{column} is never "{odd}". {suggest(odd, found)}'
