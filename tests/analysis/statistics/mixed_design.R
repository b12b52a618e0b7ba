# Writes mixed_design.json: made-up cell means, and what R makes of them.
# Run it in this folder, with afex and jsonlite installed.
suppressMessages(library(afex))
set.seed(4)
people <- data.frame(participant = sprintf("p%02d", 1:19),
                     group = rep(c("a", "b", "c"), c(5, 8, 6)),
                     site = rep(c("x", "y"), length.out = 19), base = rnorm(19, 650, 60))
cells <- merge(people, expand.grid(day = c("d1", "d2", "d3"),
                                   congruency = c("congruent", "neutral", "incongruent")))
slow <- as.integer(cells$congruency)
cells$rt_ms <- round(cells$base + slow * ifelse(cells$group == "b", 40, 25) +
                     rnorm(nrow(cells), 0, 10 * slow))
cells$base <- NULL
fit <- aov_ez("participant", "rt_ms", cells, between = c("group", "site"),
              within = c("day", "congruency"))
plain <- anova(fit, correction = "none", es = c("pes", "ges"))
all <- suppressWarnings(summary(fit))
terms <- lapply(setNames(nm = rownames(plain)), function(term) {
  row <- plain[term, ]
  found <- list(F = row$F, df1 = row$`num Df`, df2 = row$`den Df`, p = row$`Pr(>F)`,
                mse = row$MSE, partial_eta_sq = row$pes, generalized_eta_sq = row$ges)
  if (!term %in% rownames(all$pval.adjustments)) return(found)
  c(found, gg_epsilon = all$pval.adjustments[term, 1], gg_p = all$pval.adjustments[term, 2],
    mauchly_w = all$sphericity.tests[term, 1], mauchly_p = all$sphericity.tests[term, 2])
})
goals <- expand.grid(dz = c(0.1, 0.33, 0.8, 2), power = c(0.8, 0.95), alpha = c(0.05, 0.005))
goals$n <- mapply(function(dz, power, alpha) ceiling(power.t.test(
  delta = dz, power = power, sig.level = alpha, type = "paired", strict = TRUE, tol = 1e-9)$n),
  goals$dz, goals$power, goals$alpha)
jsonlite::write_json(
  list(software = paste(R.version.string, "afex", packageVersion("afex")),
       cells = as.list(cells), terms = terms, power = goals),
  "mixed_design.json", auto_unbox = TRUE, digits = NA)
