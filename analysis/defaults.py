"""The default of each choice in an analysis. It imports nothing, so that --help can show them."""

RESULTS_FOLDER = "results"
MEASURE = "mean"

MIN_RT_MS = 200
MAX_RT_MS = 3000
TRIM_RULE = "none"
ERRORS_FROM = "window"

MIN_ACCURACY_PERCENT = 60
MAX_ANTICIPATIONS_PERCENT = 10
MAX_TIMEOUTS_PERCENT = 10
MIN_TRIALS = 10

SPLITS = 5000
SPLIT_SEED = 0
TARGET_RELIABILITY = 0.8

QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
QUANTILE_TYPE = 7

POWER = 0.8
ALPHA = 0.05
