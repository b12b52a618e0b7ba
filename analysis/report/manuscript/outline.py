"""What the Word file says, in order: headings, paragraphs, and numbered tables and figures."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...sections.provenance import software
from ...sections.section import Figure, Table
from ...wording import listed
from ..results import Results
from .method import Part, method
from .stimuli import item_table

_CITATION = re.compile(
    r"((?:Van )?[A-Z][\w-]+(?: et al\.|(?:, [A-Z]\w+,)? & [A-Z][\w-]+)?), (\d{4})"
)
_SENTENCE_END = re.compile(r"(?<=\.) +(?=[A-Z])")


class Heading(NamedTuple):
    text: str
    level: int
    new_page: bool = False


class Exhibit(NamedTuple):
    label: str
    title: str
    item: Table | Figure


Block = Heading | Exhibit | str


class _Numbering:
    def __init__(self, prefix: str = "") -> None:
        self.prefix, self.counts = prefix, Counter[str]()

    def exhibits(self, items: Iterable[object], title: str) -> list[Exhibit]:
        """A figure has no title of its own, so it takes its section's. All name their task."""
        found = []
        for item in items:
            if isinstance(item, Figure) or (isinstance(item, Table) and item.shown is not None):
                self.counts[kind := type(item).__name__] += 1
                label = f"{kind} {self.prefix}{self.counts[kind]}"
                own, task = getattr(item, "title", title), title.partition(": ")[2]
                own += f": {task}" * (task.casefold() not in own.casefold())
                found.append(Exhibit(label, own, item))
        return found


def outline(analysis: Results) -> list[Block]:
    numbering = _Numbering()
    opening = "[Highlighted text in square brackets is for you to fill in or remove.]"
    if analysis.study.simulated:
        opening = (
            f"[SIMULATED DATA: no person was tested, and nothing here is a finding.] {opening}"
        )
    blocks: list[Block] = [opening, Heading("Method", 1)]
    for title, items in [*method(analysis.study), _data_analysis(analysis)]:
        texts = [item for item in items if isinstance(item, str)]
        blocks += [Heading(title, 2), *_with_exhibits(texts, numbering.exhibits(items, title))]
    blocks += _results(analysis, numbering)
    text = " ".join(block for block in blocks if isinstance(block, str))
    if cited := sorted({f"{who} ({year})" for who, year in _CITATION.findall(text)}):
        blocks += [Heading("References", 1), f"[Add the works cited: {'; '.join(cited)}.]"]
    return [*blocks, *_supplement(analysis)]


def _data_analysis(analysis: Results) -> Part:
    ordered = sorted(analysis.sections, key=lambda section: "ledger" not in section.results)
    sample, *others = dict.fromkeys(section.apa_methods for section in ordered)
    for described in analysis.study.design.methods.values():
        sample = sample.replace(described, "")
    # Each task's sections describe the same tests.
    others = list(dict.fromkeys(_SENTENCE_END.split(" ".join(others).strip())))
    used = software()
    programs = listed(f"{name} {used[name.lower()]}" for name in ("NumPy", "pandas", "SciPy"))
    last = (
        f"The analysis ran in strooplab {used['strooplab']}, on Python {used['python']} with "
        f"{programs}."
    )
    if plan := analysis.results.get("plan"):
        kept = (
            "with the departures named under Results" if plan["departures"] else "with no departure"
        )
        last += (
            f" It followed a written plan (SHA-256 checksum beginning {plan['sha256'][:12]}), "
            f"{kept}. [Say whether, when and where the plan was registered.]"
        )
    return "Data analysis", [
        text for t in (sample, " ".join(others), last) if (text := " ".join(t.split()))
    ]


def _results(analysis: Results, numbering: _Numbering) -> Iterator[Block]:
    yield Heading("Results", 1)
    yield analysis.finding
    for section in (each for each in analysis.sections if each.apa_results):
        yield Heading(section.title, 2)
        yield from _with_exhibits(
            [section.apa_results], numbering.exhibits(section.body, section.title)
        )
    if caveats := dict.fromkeys(text for section in analysis.sections for text in section.caveats):
        yield from (Heading("Limits of these results", 2), " ".join(caveats))


def _supplement(analysis: Results) -> list[Block]:
    numbering, blocks = _Numbering("S"), list[Block]()
    for section in analysis.sections:
        if not section.apa_results and (found := numbering.exhibits(section.body, section.title)):
            blocks += [Heading(section.title, 2), *found]
    if items := item_table(analysis.study):
        blocks += [Heading("Items", 2), *numbering.exhibits([items], "")]
    return [Heading("Supplementary material", 1, new_page=True), *blocks] if blocks else []


def _with_exhibits(texts: list[str], exhibits: list[Exhibit]) -> list[Block]:
    """APA style wants each table and figure named in the text before it."""
    names = []
    for kind in dict.fromkeys(exhibit.label.split()[0] for exhibit in exhibits):
        numbers = [e.label.split()[1] for e in exhibits if e.label.startswith(kind)]
        span = f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 2 else listed(numbers)
        names.append(f"{kind}{'s' * (len(numbers) > 1)} {span}")
    if names:
        texts = [*texts[:-1], f"{texts[-1]} See {listed(names)}."]
    return [*texts, *exhibits]
