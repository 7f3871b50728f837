# Makes the synthetic cohort clinic.csv, and records in results.json what R's packages say about it.
# Run in this folder:  Rscript record.R
# Each part is recorded again only if its package is installed, so two R installations can share the work.

library(jsonlite)
set.seed(20)
n <- 300
clinic <- data.frame(
  age = round(rnorm(n, 58, 12)),
  marker = round(exp(rnorm(n, 1, 0.6)), 2),
  smoker = rbinom(n, 1, 0.35),
  stage = sample(c("I", "II", "III"), n, TRUE, c(0.5, 0.3, 0.2))
)
truth <- with(clinic, -4.6 + 0.04 * age + 0.001 * (age - 58)^2 + 0.3 * marker + 0.7 * smoker + 0.9 * (stage == "III"))
clinic$y <- rbinom(n, 1, plogis(truth))
write.csv(clinic, "clinic.csv", row.names = FALSE, quote = FALSE)

whole <- y ~ age + marker + smoker + stage
# Every stage III patient among the first 40 is given the disease: quasi-complete separation.
separated <- transform(clinic[1:40, ], y = ifelse(stage == "III", 1, y))
risk <- fitted(glm(whole, binomial, clinic))
results <- if (file.exists("results.json")) fromJSON("results.json", simplifyDataFrame = FALSE) else list()

record <- function(package, part) {
  if (suppressMessages(require(package, character.only = TRUE, quietly = TRUE)))
    results[[package]] <<- c(list(version = as.character(packageVersion(package))), part)
}

record("rms", {
  plain <- lrm(whole, clinic, x = TRUE, y = TRUE, eps = 1e-10)
  knots <- quantile(clinic$age, c(0.05, 0.35, 0.65, 0.95), names = FALSE)
  curved <- lrm(y ~ rcs(age, knots) + marker, clinic, eps = 1e-10)
  tests <- anova(curved)
  corrected <- validate(plain, B = 5000)[, "index.corrected"]
  list(
    vif = unname(vif(plain)), nagelkerke = plain$stats[["R2"]], ratio = plain$stats[["Model L.R."]],
    spline = unname(coef(curved)), spline_se = unname(sqrt(diag(vcov(curved)))),
    age_overall = unname(tests[1, ]), age_nonlinear = unname(tests[2, ]),
    auc = corrected[["Dxy"]] / 2 + 0.5, slope = corrected[["Slope"]], brier = corrected[["B"]]
  )
})

record("pROC", {
  curve <- function(x) roc(clinic$y, x, direction = "<", levels = 0:1)
  paired <- roc.test(curve(risk), curve(clinic$age), method = "delong")
  list(
    auc = as.numeric(ci.auc(curve(risk))), auc_of_age = as.numeric(ci.auc(curve(clinic$age))),
    paired_p = paired$p.value, paired_interval = as.numeric(paired$conf.int),
    youden = unname(unlist(coords(curve(risk), "best", best.method = "youden")))
  )
})

record("glmnet", {
  x <- model.matrix(whole, clinic)[, -1]
  at <- function(alpha, lambda) as.numeric(coef(glmnet(x, clinic$y, "binomial", alpha = alpha, lambda = lambda / n, thresh = 1e-20)))
  list(ridge_20 = at(0, 20), lasso_12 = at(1, 12))
})

record("brglm2", {
  firth <- glm(whole, binomial, separated, method = "brglmFit", type = "AS_mean", epsilon = 1e-12, maxit = 1000)
  list(estimate = unname(coef(firth)), se = unname(sqrt(diag(vcov(firth)))))
})

record("logistf", {
  tight <- logistf.control(maxit = 1000, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10)
  firth <- logistf(whole, separated, control = tight, plcontrol = logistpl.control(maxit = 1000, lconv = 1e-9, xconv = 1e-9))
  list(
    flic = unname(coef(flic(firth))), low = unname(firth$ci.lower), high = unname(firth$ci.upper),
    p = unname(firth$prob), ratio = 2 * unname(firth$loglik["full"] - firth$loglik["null"])
  )
})

record("pmsampsize", {
  sizes <- function(parameters, prevalence, r2) {
    table <- pmsampsize("b", csrsquared = r2, parameters = parameters, prevalence = prevalence)$results_table
    list(given = c(parameters, prevalence, r2), sizes = unname(table[1:3, "Samp_size"]))
  }
  list(cases = list(sizes(24, 0.174, 0.288), sizes(5, 0.5, 0.1), sizes(12, 0.03, 0.05)))
})

write_json(results, "results.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
