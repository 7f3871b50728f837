"""Write the example files in data/. The Wisconsin file needs scikit-learn, which ships that data."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DATA = Path(__file__).resolve().parents[1] / "data"

Rows = list[Sequence[object]]


def outcomes(rng: np.random.Generator, log_odds: NDArray[np.float64]) -> NDArray[np.int_]:
    return np.where(rng.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds)), 1, 0)


def fixed(values: Iterable[float], places: int) -> list[str]:
    return [f"{value:.{places}f}" for value in values]


def two_exams(size: int = 160) -> Rows:
    rng = np.random.default_rng(4)
    first, second = 25 + 75 * rng.beta(1.7, 1.7, (2, size))
    disease = outcomes(rng, 0.15 * (first - 62) + 0.13 * (second - 62))
    return list(zip(fixed(first, 1), fixed(second, 1), disease, strict=True))


def curved_boundary(size: int = 260) -> Rows:
    """Risk rises with distance from a healthy middle, in any direction."""
    rng = np.random.default_rng(2)
    angle, radius = rng.uniform(0, 2 * np.pi, size), 1.55 * rng.random(size) ** 0.55
    across, along = radius * np.cos(angle), radius * np.sin(angle)
    disease = outcomes(rng, 5 * (across**2 + along**2 - 0.7 * across * along - 1))
    rows = zip(fixed(140 + 8 * across, 1), fixed(4.4 + 1.1 * along, 2), disease, strict=True)
    return [("Sodium (mmol/L)", "Potassium (mmol/L)", "Disease"), *rows]


def chest_pain_clinic(size: int = 600) -> Rows:
    rng = np.random.default_rng(3)
    age = rng.normal(59, 11, size).clip(30, 88).round()
    male = rng.random(size) < 0.54
    smoking = rng.choice(3, size, p=[0.48, 0.3, 0.22])
    pain = rng.choice(3, size, p=[0.38, 0.36, 0.26])
    bmi = rng.lognormal(np.log(26.5), 0.14, size)
    diabetes = outcomes(rng, -1.5 + 0.03 * (age - 59) + 0.12 * (bmi - 27))
    pressure = rng.normal(134 + 0.5 * (age - 59) + 0.8 * (bmi - 27), 15)
    ldl = rng.normal(3.3, 0.9, size).clip(1.1)
    crp = rng.lognormal(0.6 + 0.25 * (smoking == 2), 0.8)
    disease = outcomes(
        rng,
        -2.7
        + 0.065 * (age - 59)
        + 0.9 * male
        + np.array([0, 0.35, 0.95])[smoking]
        + np.array([0, 0.8, 2.0])[pain]
        + 0.8 * diabetes
        + 0.018 * (pressure - 134)
        + 0.6 * (ldl - 3.3)
        + 0.09 * (crp - 2.5),
    )

    def with_gaps(texts: list[str], share: float) -> list[str]:
        return ["" if rng.random() < share else text for text in texts]

    columns: dict[str, Iterable[object]] = {
        "Patient ID": [f"SYN-{number:04}" for number in range(1, size + 1)],
        "Visit date": np.datetime64("2024-01-08") + np.sort(rng.integers(0, 700, size)),
        "Age (years)": fixed(age, 0),
        "LDL cholesterol (mmol/L)": with_gaps(fixed(ldl, 2), 0.04),
        "Systolic BP (mmHg)": fixed(pressure, 0),
        "BMI": with_gaps(fixed(bmi, 1), 0.015),
        "CRP (mg/L)": with_gaps(fixed(crp, 1), 0.02),
        "Sex": np.where(male, "Male", "Female"),
        "Smoking": np.array(["Never", "Past", "Still smokes"])[smoking],
        "Diabetes": np.where(diabetes, "Yes", "No"),
        "Chest pain": np.array(["Non-anginal", "Possible angina", "Typical angina"])[pain],
        "Coronary disease": np.where(disease, "Yes", "No"),
    }
    return [list(columns), *zip(*columns.values(), strict=True)]


def wisconsin() -> Rows:
    from sklearn.datasets import load_breast_cancer  # type: ignore[import-untyped]

    data = load_breast_cancer()
    rows = (
        [*(f"{value:.10g}" for value in values), data.target_names[target]]
        for values, target in zip(data.data, data.target, strict=True)
    )
    return [[*data.feature_names, "diagnosis"], *rows]


def main() -> None:
    for name, rows in {
        "two-exams.txt": two_exams(),
        "curved-boundary.csv": curved_boundary(),
        "chest-pain-clinic.csv": chest_pain_clinic(),
        "wisconsin-diagnostic.csv": wisconsin(),
    }.items():
        with (DATA / name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
