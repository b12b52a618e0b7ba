"""The choices of an analysis."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from ...stimuli.errors import StrooplabError, suggest
from .. import defaults
from ..prepare.trimming import Trimming
from .distributions import check_quantiles
from .individuals import Limits

_MEASURES = ("mean", "median", "log")
_MODELS = ("mixed", "exgauss")


@dataclass(frozen=True)
class Options:
    """Each field is the option of `strooplab analyze` of the same name, or a group of them."""

    trimming: Trimming = field(default_factory=Trimming)
    measure: str = defaults.MEASURE
    by: tuple[str, ...] = ()
    participants: Path | None = None
    exclude: tuple[str, ...] = ()
    exclude_flagged: bool = False
    limits: Limits = field(default_factory=Limits)
    splits: int = defaults.SPLITS
    seed: int = defaults.SPLIT_SEED
    target_reliability: float = defaults.TARGET_RELIABILITY
    quantiles: tuple[float, ...] = defaults.QUANTILES
    quantile_type: int = defaults.QUANTILE_TYPE
    pool_lists: bool = False
    contrast: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    covariate: tuple[str, ...] = ()
    equivalence: float | None = None
    model: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("by", "exclude", "contrast", "reference", "covariate", "model"):
            given = getattr(self, name)
            names = [given] if isinstance(given, str) else map(str, given)
            object.__setattr__(self, name, tuple(dict.fromkeys(names)))
        for model in self.model:
            if model not in _MODELS:
                raise StrooplabError(f'--model: there is no "{model}". {suggest(model, _MODELS)}')
        if self.measure not in _MEASURES:
            raise StrooplabError(
                f'--measure: there is no "{self.measure}". {suggest(self.measure, _MEASURES)}'
            )
        if self.measure == "median" and self.trimming.rule == "hybrid":
            raise StrooplabError(
                "--trim hybrid is the average of two means, and has no median. "
                "Choose another rule, or --measure mean."
            )
        if not 1 <= self.splits <= 1_000_000 or self.seed < 0:
            raise StrooplabError("--splits must be from 1 to 1,000,000, and --seed 0 or more.")
        if not 0 < self.target_reliability < 1:
            raise StrooplabError("--target-reliability must lie between 0 and 1, such as 0.8.")
        if self.equivalence is not None and not 0 < self.equivalence < math.inf:
            raise StrooplabError("--equivalence must be a number of ms above 0, such as 10.")
        if self.equivalence is not None and self.measure == "log":
            raise StrooplabError("--equivalence is in ms, so it needs --measure mean or median.")
        check_quantiles(self.quantiles, self.quantile_type)
