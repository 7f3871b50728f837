# Fits a LogitDesk model again in R, and compares the two. In this folder, run:  Rscript reproduce.R
# It needs base R alone, and glmnet for a ridge or lasso penalty. It ends with an error if the results differ.
#
# data.csv has a row for each patient analysed: validation (1 in the validation set), outcome (1 is the event), the
# candidate predictors, and LogitDesk's logit. imputations.csv, if there is one, has each copy's incomplete rows.
# Taken as given: the choice of predictors, the knots, lambda and the imputed values.

data <- read.csv("data.csv", check.names = FALSE, colClasses = "numeric")
finite <- function(x) ifelse(is.finite(x), as.numeric(x), NA)

# A non-linear term of a restricted cubic spline, on the scale of rms::rcs.
spline_piece <- function(x, knots, piece) {
  cube <- function(knot) pmax(x - knot, 0)^3
  own <- knots[piece]
  last <- knots[length(knots)]
  before <- knots[length(knots) - 1]
  (cube(own) + (cube(last) * (before - own) - cube(before) * (last - own)) / (last - before)) / (last - knots[1])^2
}

# THIS MODEL

# Each way of fitting gives coefficients and their covariance.

by_likelihood <- function(x, y, patient) {
  fit <- glm(y ~ x, family = binomial, control = glm.control(epsilon = 1e-12, maxit = 200))
  covariance <- vcov(fit)
  if (!is.null(patient)) {  # a sandwich over patients
    scores <- rowsum(cbind(1, x) * (y - fitted(fit)), patient)
    covariance <- covariance %*% crossprod(scores) %*% covariance * nrow(scores) / (nrow(scores) - ncol(scores))
  }
  list(b = coef(fit), covariance = covariance)
}

# Firth's penalised likelihood. The intercept is then fitted again, so that mean risk equals prevalence (FLIC).
by_firth <- function(x, y, patient) {
  basis <- qr(cbind(1, x), tol = 1e-13)
  q <- qr.Q(basis)
  penalised <- function(b) {
    logit <- drop(q %*% b)
    sum(plogis((2 * y - 1) * logit, log.p = TRUE)) + determinant(crossprod(q * sqrt(dlogis(logit))))$modulus / 2
  }
  b <- numeric(ncol(q))
  for (iteration in 1:10000) {
    logit <- drop(q %*% b)
    inverse <- solve(crossprod(q * sqrt(dlogis(logit))))
    leverage <- rowSums((q %*% inverse) * q) * dlogis(logit)
    step <- drop(inverse %*% crossprod(q, y - plogis(logit) + leverage * (0.5 - plogis(logit))))
    while (penalised(b + step) < penalised(b) - 1e-12) step <- step / 2
    b <- b + step
    if (max(abs(step)) < 1e-9) break
  }
  shift <- uniroot(function(by) sum(y - plogis(q %*% b + by)), c(-50, 50), tol = 1e-12)$root
  list(b = qr.coef(basis, drop(q %*% b) + shift), covariance = diag(NA, ncol(q)))
}

by_glmnet <- function(x, y, patient) {
  scaled <- cbind(sweep(x, 2, term_scale, "/"), 0)  # glmnet needs two columns
  fit <- glmnet::glmnet(
    scaled, y, "binomial", alpha = as.numeric(method == "lasso"), lambda = lambda / length(y) * 2^(8:0),
    standardize = FALSE, thresh = 1e-18, maxit = 1e8
  )
  list(b = coef(fit)[seq_len(ncol(x) + 1), 9] / c(1, term_scale), covariance = diag(NA, ncol(x) + 1))
}

# The development set, or its imputed copies.

development <- data[data$validation == 0, ]
copies <- list(development)
if (imputed) {
  imputations <- read.csv("imputations.csv", check.names = FALSE, colClasses = "numeric")
  predictors <- setdiff(names(imputations), c("copy", "row"))
  copies <- lapply(split(imputations, imputations$copy), function(values) {
    development[values$row, predictors] <- values[predictors]
    development
  })
}
fitter <- switch(method, "maximum-likelihood" = by_likelihood, firth = by_firth, by_glmnet)
fits <- lapply(copies, function(copy) fitter(terms_of(copy), copy$outcome, copy[["patient"]]))

# Rubin's rules, which leave a single fit as it is.
estimates <- sapply(fits, function(fit) fit$b)
b <- rowMeans(estimates)
within <- rowMeans(sapply(fits, function(fit) diag(fit$covariance)))
between <- if (imputed) apply(estimates, 1, var) * (1 + 1 / length(fits)) else 0
se <- sqrt(within + between)

cat("Outcome:", event, "\nMethod:", method, "\nFits:", length(fits), "\n\n")
coefficients <- data.frame(term = term_names, B = b, LogitDesk_B = logitdesk_b)
if (!anyNA(se)) coefficients <- cbind(coefficients, SE = se, LogitDesk_SE = logitdesk_se)
print(coefficients, digits = 6, row.names = FALSE)

# A patient who lacks a value keeps LogitDesk's logit, which is that of their mean risk over its likely values.
logit <- drop(cbind(1, terms_of(data)) %*% b)
complete <- !is.na(logit)
logit[!complete] <- data$logitdesk_logit[!complete]

performance <- function(rows) {
  y <- data$outcome[rows]
  z <- logit[rows]
  data.frame(
    rows = length(y), events = sum(y),
    AUC = (mean(rank(signif(z, 12))[y == 1]) - (sum(y) + 1) / 2) / sum(1 - y),
    slope = coef(glm(y ~ z, family = binomial))[[2]],
    intercept = coef(glm(y ~ 1, offset = z, family = binomial))[[1]],
    Brier = mean((plogis(z) - y)^2)
  )
}
sets <- split(seq_len(nrow(data)), c("development", "validation")[1 + data$validation])
cat("\n")
print(round(do.call(rbind, lapply(sets, performance)), 4))

differences <- c(
  risk = max(0, abs(plogis(logit) - plogis(data$logitdesk_logit))),
  coefficient = max(abs(b - logitdesk_b)[-1] * apply(terms_of(copies[[1]]), 2, sd)),  # per SD of its term
  se = max(0, abs(se / logitdesk_se - 1), na.rm = TRUE)
)
cat("\nLargest differences from LogitDesk ", version, ":\n", sep = "")
print(signif(differences, 2))
if (!isTRUE(all(differences < 1e-3))) stop("R and LogitDesk differ.")
cat("R and LogitDesk agree.\n")
