# Writes from_r.json: Rscript from_r.R, in this folder. The trials are made up by a formula, which
# test_mixed.py repeats, so that neither needs a data file.
suppressMessages(library(lmerTest))
noise <- function(i, seed) qnorm((((i + 1)^2 * 7919 + (i + 1) * 104729 * seed) %% 100003 + 0.5) / 100003)
row <- 0:(24 * 96 - 1)
row <- row[noise(row, 1) < 1.2]
person <- row %/% 96; trial <- row %% 96; word <- trial %/% 2 %% 8
x <- trial %% 2 - 0.5; s <- trial %/% 48 - 0.5
latent <- 1.2 * noise(person, 2) + x * (0.5 + 0.7 * noise(person, 3)) + s * 0.8 * noise(person, 4) +
  x * s * (0.3 + 0.9 * noise(person, 5)) + 0.5 * noise(word, 6) + 0.6 * x * noise(word, 7) + noise(row, 8)
d <- data.frame(rt = 700 + 60 * latent, error = latent > 1, x, s, person, word, g = factor(person %% 3))
contrasts(d$g) <- contr.sum(3)

linear <- function(formula, term) {
  fit <- lmer(formula, d, control = lmerControl("bobyqa", optCtrl = list(rhoend = 1e-9)))
  test <- anova(fit)[term, ]
  c(F = test$F, df = test$DenDF, p = test$Pr, deviance = REMLcrit(fit))
}
logistic <- function(formula, term) {
  control <- glmerControl("bobyqa", tolPwrss = 1e-13)
  fit <- glmer(formula, d, binomial, control = control)
  without <- glmer(update(formula, paste(". ~ . -", term)), d, binomial, control = control)
  c(estimate = fixef(fit)[[term]], se = sqrt(vcov(fit)[term, term]),
    deviance = -2 * c(logLik(fit)), chi2 = 2 * c(logLik(fit) - logLik(without)))
}
found <- list(
  plain = linear(rt ~ x + (1 + x | person), "x"),
  session = linear(rt ~ x * s + (1 + x * s | person), "x:s"),
  groups = linear(rt ~ x * g + (1 + x | person), "x:g"),
  words = linear(rt ~ x + (1 + x | person) + (1 | word) + (0 + x | word), "x"),
  errors = logistic(error ~ x + (1 + x | person), "x"),
  errors_words = logistic(error ~ x + (1 + x | person) + (1 | word) + (0 + x | word), "x")
)
object <- function(v) paste0("{", paste0('"', names(v), '": ', v, collapse = ", "), "}")
writeLines(object(sapply(found, function(v) object(signif(v, 10)))), "from_r.json")
