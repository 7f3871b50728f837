"""Rubin's rules: one result from the imputed copies of a cohort."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Square

COPIES_AGREE = 1e-9  # a relative increase in variance that is as good as none


@dataclass(frozen=True, eq=False)
class Pooling:
    imputations: int
    rows: int  # that lacked a candidate predictor
    between: Square  # the part of the coefficients' covariance that is due to the gaps

    def missing_information(self, covariance: Floats, contrasts: Floats) -> float:
        """The share of the information on these contrasts that the gaps have cost. `covariance` is the total."""
        within, between = (contrasts @ matrix @ contrasts.T for matrix in (covariance - self.between, self.between))
        increase = max(float(np.linalg.solve(within, between).trace()) / len(contrasts), 0)
        return increase / (1 + increase)

    def freedom(self, share: float, complete: float, tested: int = 1) -> float:
        """Barnard and Rubin's degrees of freedom, from those that the data would have if they were complete."""
        observed = (complete + 1) / (complete + 3) * complete * (1 - share)
        return 1 / (share**2 / (tested * (self.imputations - 1)) + 1 / observed)


def between_covariance(thetas: Floats) -> Floats:
    """Of one row of coefficients per imputation, with the allowance for having only so many."""
    centred = thetas - thetas.mean(axis=0)
    return np.asarray(centred.T @ centred * (1 + 1 / len(thetas)) / (len(thetas) - 1))


def pool_chi_squares(statistics: Floats, freedom: Indices) -> tuple[Floats, Floats]:
    """Each test's χ² and p, from χ²s by copy and test, by the D2 rule of Li, Meng, Raghunathan and Rubin."""
    from scipy.special import chdtrc, chdtri, fdtrc

    statistics, copies = np.maximum(statistics, 0), len(statistics)
    mean = statistics.sum(axis=0) / copies
    if copies == 1:
        return mean, chdtrc(freedom, mean)
    increase = (1 + 1 / copies) * np.sqrt(statistics).var(axis=0, ddof=1)
    ratio = np.maximum(mean / freedom - (copies + 1) / (copies - 1) * increase, 0) / (1 + increase)
    denominator = freedom ** (-3 / copies) * (copies - 1) * (1 + 1 / np.maximum(increase, COPIES_AGREE)) ** 2
    agree = increase < COPIES_AGREE
    p = np.where(agree, chdtrc(freedom, mean), fdtrc(freedom, denominator, ratio))
    return np.where(agree, mean, np.minimum(chdtri(freedom, p), freedom * ratio)), p
