{% if simulated %}
# SIMULATED DATA: no person was tested.
{% endif %}
# Gives strooplab's main tests again from trials.csv, in base R.
# Run it in the folder that holds both files: Rscript analysis.R

trials <- read.csv("trials.csv", colClasses = "character", na.strings = "", encoding = "UTF-8")
rt <- as.numeric(trials$rt_ms)
correct <- as.numeric(trials$correct)
person <- factor(trials$participant, unique(trials$participant))

# Trimming
usable <- trials$phase == "test" & trials$excluded == "0" & !is.na(correct)
{% if trimming.drop_post_error %}
usable <- usable & trials$after_error == "0"
{% endif %}
{% if trimming.drop_disturbed %}
usable <- usable & trials$disturbed == "0"
{% endif %}
in_window <- usable & !is.na(rt) & rt >= {{ trimming.min_ms | r }} & rt <= {{ trimming.max_ms | r }}
for_errors <- {{ "usable" if trimming.errors_from == "all" else "in_window" }}
weight <- as.numeric(in_window & correct == 1)
{% if trimming.rule != "none" %}

# Outliers are judged within each participant and condition, which trim_cell numbers.
{% if trimming.rule in ("sd", "mad") %}
{% set distance = "x - mean(x)" if trimming.rule == "sd" else "x - median(x)" %}
keep <- function(x) length(x) < 2 | {{ distance if trimming.upper_only else "abs(" ~ distance ~ ")" }} <= {{ trimming.cutoff | r }} * {{ trimming.rule }}(x) + 1e-6
{% else %}
# The criterion depends on the size of the cell (Van Selst & Jolicoeur, 1994).
criterion <- function(n, sds) approx({{ outliers.SIZES | r }}, sds, n, rule = 2)$y
{% endif %}
{% if trimming.rule in ("non-recursive", "hybrid") %}
non_recursive <- function(x) {
  sds <- {{ outliers.NON_RECURSIVE | r }}
  length(x) < 4 | abs(x - mean(x)) <= criterion(length(x), sds) * sd(x) + 1e-6
}
{% endif %}
{% if trimming.rule in ("modified-recursive", "hybrid") %}
modified_recursive <- function(x) {
  sds <- {{ outliers.MODIFIED_RECURSIVE | r }}
  left <- order(x)
  while (length(left) >= 4) {
    rest <- x[head(left, -1)]
    reach <- criterion(length(left), sds) * sd(rest) + 1e-6
    ends <- left[c(1, length(left))]
    out <- ends[c(-1, 1) * (x[ends] - mean(rest)) > reach]
    left <- setdiff(left, out)
    if (length(out) == 0 || length(left) < 5) break
  }
  seq_along(x) %in% left
}
{% endif %}
{% if trimming.rule == "hybrid" %}
# These weights make a cell's mean the average of its means under the two rules.
keep <- function(x) {
  a <- non_recursive(x)
  b <- modified_recursive(x)
  (a / sum(a) + b / sum(b)) * (sum(a) + sum(b)) / 4
}
{% elif "recursive" in trimming.rule %}
keep <- {{ trimming.rule | replace("-", "_") }}
{% endif %}
weight[weight > 0] <- ave(rt[weight > 0], trials$trim_cell[weight > 0], FUN = keep)
{% endif %}
cat(sum(weight > 0), "trials give response times; strooplab counted", sum(trials$valid == "1"), "\n\n")

# One score for each participant: the sum of their cells, each times its sign. With by_list, it is
# taken within each share of congruent trials, and then averaged.
scores <- function(column, cells, signs, by_list = FALSE, errors = FALSE, rows = TRUE) {
  use <- which(rows & (if (errors) for_errors else weight > 0))
  centre <- function(i) if (errors) 100 * mean(1 - correct[i]) else {{ {"mean": "weighted.mean(rt[i], weight[i])", "median": "median(rt[i])", "log": "weighted.mean(log(rt[i]), weight[i])"}[measure] }}
  lists <- if (by_list) trials$list_share[use] else rep(1, length(use))
  means <- tapply(use, list(person[use], lists, factor(trials[[column]][use], cells)), centre)
  rowMeans(apply(means, 1:2, function(cell) sum(cell * signs)), na.rm = TRUE)
}

# A t test of x against zero, or of x minus y: paired, or Welch's.
results <- NULL
test <- function(name, x, y = NULL, paired = FALSE) {
  found <- try(t.test(x, y, paired = paired))
  if (inherits(found, "htest")) results <<- rbind(results, data.frame(
    name, mean = mean(found$conf.int), low = found$conf.int[1], high = found$conf.int[2],
    t = found$statistic, df = found$parameter, p = found$p.value, row.names = NULL
  ))
}

# Each name is the result's key in results.json. Times are in {{ "log units" if measure == "log" else "ms" }}, and errors in percentage points.
{% for line in tests %}
{{ line }}
{% endfor %}

options(width = 200)
print(results, digits = 6, right = FALSE, row.names = FALSE)
