"""Numbers as the report, the terminal and an APA paragraph write them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

MISSING = "–"
# Text that already starts with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def number(value: float | None, digits: int = 1) -> str:
    """With a real minus sign, and none on a value that rounds to zero."""
    if value is None or not math.isfinite(value):
        return MISSING
    return f"{value:z,.{digits}f}".replace("-", "−")


def digits(value: float) -> str:
    """To three significant digits, for a number whose size is not known beforehand."""
    return number(value, max(0, 2 - math.floor(math.log10(abs(value) or 1))))


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this keeps the capitals of a name such as ADHD."""
    return text[:1].upper() + text[1:]


def bounded(value: float | None, digits: int = 2) -> str:
    """A statistic that cannot pass 1, such as a correlation: no leading zero."""
    text = number(value, digits)
    return text.replace("0.", ".", 1) if text.lstrip("−").startswith("0.") else text


def interval(bounds: Sequence[float] | None, digits: int = 1) -> str:
    return f"[{number(bounds[0], digits)}, {number(bounds[1], digits)}]" if bounds else MISSING


def bounded_interval(bounds: Sequence[float] | None) -> str:
    return f"[{bounded(bounds[0])}, {bounded(bounds[1])}]" if bounds else MISSING


def p_value(p: float | None) -> str:
    if p is not None and p < 0.001:
        return "< .001"
    return "> .999" if p is not None and p > 0.999 else bounded(p, 3)


def p_clause(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def bayes_factor(log10: float | None) -> str:
    if log10 is None or not math.isfinite(log10):
        return MISSING
    if -2 <= log10 < 4:
        return number(10**log10, 3 if log10 < -1 else 2 if log10 < 2 else 0)
    mantissa, carry = f"{10 ** (log10 % 1):.1e}".split("e")
    power = str(math.floor(log10) + int(carry))
    return f"{mantissa} × 10{power.translate(str.maketrans('-0123456789', '⁻⁰¹²³⁴⁵⁶⁷⁸⁹'))}"


def degrees(df: float) -> str:
    return f"{df:.0f}" if float(df).is_integer() else f"{df:.2f}"


def t_clause(test: Mapping[str, Any]) -> str:
    """`t(23) = 8.02, p < .001, dz = 1.64` from a paired or a group test that has a `t`."""
    size = "dz" if "dz" in test else "d"
    return (
        f"t({degrees(test['df'])}) = {number(test['t'], 2)}, {p_clause(test['p'])}, "
        f"{size} = {number(test[size], 2)}"
    )


def f_clause(term: Mapping[str, Any]) -> str:
    """An ANOVA term, with the Greenhouse-Geisser correction where it has one."""
    df1, df2, p = (term.get(f"gg_{key}", term[key]) for key in ("df1", "df2", "p"))
    return f"F({degrees(df1)}, {degrees(df2)}) = {number(term['F'], 2)}, {p_clause(p)}"


def inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def as_written(text: str) -> str:
    """The text as it was before `inert`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def listed(items: Iterable[object], most: int = 8) -> str:
    """`a, b and c`, cut short after `most`."""
    words = list(map(str, items))
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


@dataclass(frozen=True)
class Scale:
    """`key` ends the names in a result. A stored value times `factor` is in `unit`."""

    key: str
    unit: str
    digits: int
    factor: float = 1

    @staticmethod
    def of(measure: str, seconds: bool = False) -> "Scale":
        if measure == "errors":
            return Scale("points", "points", 2)
        if measure == "log":
            return Scale("log", "log units", 3)
        return Scale("ms", "s", 2, 0.001) if seconds else Scale("ms", "ms", 1)

    def number(self, value: float | None) -> str:
        return number(None if value is None else value * self.factor, self.digits)

    def bounds(self, low: float | None, high: float | None) -> str:
        texts = self.number(low), self.number(high)
        return MISSING if MISSING in texts else f"[{texts[0]}, {texts[1]}]"

    def mean(self, result: Mapping[str, Any]) -> str:
        return self.number(result.get(self._named("mean")))

    def interval(self, result: Mapping[str, Any]) -> str:
        return self.bounds(*result.get(self._named("ci95"), (None, None)))

    def estimate(self, result: Mapping[str, Any]) -> str:
        """`74.8 ms, 95% CI [67.6, 81.9]`, as far as the result has them."""
        interval = f", 95% CI {self.interval(result)}" if self._named("ci95") in result else ""
        return f"{self.mean(result)} {self.unit}".strip() + interval

    def _named(self, name: str) -> str:
        return f"{name}_{self.key}" if self.key else name


POINTS = Scale.of("errors")
