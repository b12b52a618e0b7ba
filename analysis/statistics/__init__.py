"""Statistics as plain functions on a table of trials."""

from ..prepare.trimming import Trimming, ledger, trim
from .anova import rm_anova
from .association import correlation
from .combined import combined_scores
from .distributions import conditional_accuracy, delta_plot, ez_diffusion
from .effects import condition_means, effect, effect_by, sensitivity
from .example import example_trials
from .individuals import Limits, flag_participants, person_effects
from .inference import NotComputable, equivalence_test, group_test, paired_test
from .power import Variances, participants_needed, pilot_variances, trials_for_power
from .reliability import retest, split_half, trials_needed

__all__ = [
    "Limits",
    "NotComputable",
    "Trimming",
    "Variances",
    "combined_scores",
    "condition_means",
    "conditional_accuracy",
    "correlation",
    "delta_plot",
    "effect",
    "effect_by",
    "equivalence_test",
    "example_trials",
    "ez_diffusion",
    "flag_participants",
    "group_test",
    "ledger",
    "paired_test",
    "participants_needed",
    "person_effects",
    "pilot_variances",
    "retest",
    "rm_anova",
    "sensitivity",
    "split_half",
    "trials_for_power",
    "trials_needed",
    "trim",
]
