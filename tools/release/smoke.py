"""Put a packaged LogitDesk through the main job: `python -m tools.release.smoke [--window] PROGRAM [ARGUMENTS]`.

The steps are chosen so that each lazily imported library is loaded, and a package that lacks one fails.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"Smoke test failed: {complaint}")


def write_cohort(folder: Path) -> pd.DataFrame:
    random = np.random.default_rng(1)
    a, b = random.normal(60, 15, (2, 200)).round(1)
    frame = pd.DataFrame({"a": a, "b": b, "y": (a + b + random.logistic(0, 12, 200) > 120).astype(int)})
    frame.to_csv(folder / "cohort.csv", index=False)
    frame.to_excel(folder / "cohort.xlsx", index=False)
    frame.assign(y=(a > 60).astype(int)).to_csv(folder / "separated.csv", index=False)
    frame.assign(a=frame.a.mask(frame.index % 6 == 0)).to_csv(folder / "gaps.csv", index=False)
    frame.set_axis(["体检1", "体检2", "患病"], axis=1).to_csv(folder / "体检 1.csv", index=False, encoding="gbk")
    pyreadstat.write_sav(frame, folder / "cohort.sav")
    return frame


def check_commands(program: Sequence[str], folder: Path, cohort: pd.DataFrame) -> None:
    # No screen, as on a server.
    settings = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}

    def run(*arguments: str) -> str:
        print(" ", *map(ascii, arguments), flush=True)
        command = [*program, *arguments]
        done = subprocess.run(command, cwd=folder, env=settings, input="", capture_output=True, encoding="utf-8")
        require(done.returncode == 0 and "Traceback" not in done.stderr, f"exit {done.returncode}\n{done.stderr}")
        return done.stdout

    def answer(*arguments: str) -> dict:
        return json.loads(run(*arguments, "--json"))

    fit = answer("train", "cohort.csv", "--save", "m.ldmodel")
    theta = np.array([row["estimate"] for row in fit["coefficients"]])
    design = np.column_stack([np.ones(len(cohort)), cohort.a, cohort.b])
    gradient = design.T @ (1 / (1 + np.exp(-design @ theta)) - cohort.y) / len(cohort)
    require(np.abs(gradient).max() < 1e-5, "the fit is not at the optimum")
    risk = answer("predict", "m.ldmodel", "60", "70")["probability"]
    require(np.isclose(risk, 1 / (1 + np.exp(-theta @ [1, 60, 70]))), "the risk does not follow from the fit")

    for same in (["cohort.xlsx"], ["cohort.sav"], ["体检 1.csv"], ["cohort.csv", "--solver", "tnc"]):
        require(np.isclose(answer("train", *same)["cost"], fit["cost"]), "the cost differs")
    require(answer("train", "separated.csv")["method"] == "firth", "separation went unnoticed")
    require(answer("train", "cohort.csv", "--degree", "2")["method"] == "ridge", "a curved fit has no penalty")
    require(answer("validate", "cohort.csv")["validated"]["auc"] > 0.7, "the validated AUC is too low")
    require(answer("evaluate", "m.ldmodel", "cohort.csv")["auc"] > 0.7, "the AUC is too low")
    study = ("gaps.csv", "--derive", "c=ln(b)", "--select", "backward", "--holdout", "0.3")
    require(answer("validate", *study)["validated"]["auc"] > 0.7, "the validation set's AUC is too low")
    require(len(answer("markers", "cohort.csv")["markers"]) == 2, "a marker is missing")
    require(answer("points", "cohort.csv")["validated"]["auc"] > 0.7, "the points score's AUC is too low")
    require(answer("summary", "cohort.csv")["rows"], "Table 1 is empty")
    run("enter", "--equation", "-10 + 0.08*a + 0.08*b", "--save", "published.ldmodel")
    run("adjust", "m.ldmodel", "--prevalence", "0.1", "--save", "adjusted.ldmodel")
    require(answer("compare", "m.ldmodel", "adjusted.ldmodel", "cohort.csv")["difference"] == 0, "the ranking moved")

    run("predict", "m.ldmodel", "--file", "cohort.csv", "--out", "scored.xlsx")
    require(len(pd.read_excel(folder / "scored.xlsx", engine="calamine")) == len(cohort), "scoring lost rows")
    run("calculator", "m.ldmodel", "--out", "page.html")
    require(b"<script" in (folder / "page.html").read_bytes(), "the calculator has no script")
    run("report", "cohort.csv", "--out", "report.pdf", "--tables", "tables.xlsx", "--r-script", "r")
    require(b"/FontFile" in (folder / "report.pdf").read_bytes(), "the PDF has no text")
    run("report", "cohort.csv", "--language", "zh_CN", "--out", "report.docx")
    with zipfile.ZipFile(folder / "report.docx") as report:
        require(sum(name.startswith("word/media/") for name in report.namelist()) >= 4, "the report lacks figures")
        require("校准" in report.read("word/document.xml").decode(), "the report is not in Chinese")


def check_window(program: Sequence[str], folder: Path) -> None:
    """On an X display of its own: open, train, every page and the patient dialog, with no error."""

    def xdotool(*arguments: str) -> list[str]:
        return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.splitlines()

    def titles() -> list[str]:
        return xdotool("search", "--onlyvisible", "--name", ".", "getwindowname", "%@")

    home = {name: str(folder) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")}
    settings = os.environ | home | {"QT_QPA_PLATFORM": "xcb"}
    window = subprocess.Popen([*program, "cohort.csv"], cwd=folder, env=settings, stderr=subprocess.PIPE, text=True)

    def wait_until(condition: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while window.poll() is None and time.monotonic() < deadline and not condition():
            time.sleep(0.2)

    wait_until(lambda: "cohort" in "".join(titles()), 60)
    time.sleep(3)  # for the plots, which load after the window shows
    xdotool("search", "--onlyvisible", "--name", "cohort", "windowfocus", "--sync")
    for key in ("F5", *(f"ctrl+{page}" for page in (1, 3, 4, 5, 6, 2)), "ctrl+n"):
        time.sleep(1.5)
        xdotool("key", key)
    wait_until(lambda: len(titles()) >= 2, 20)
    shown = titles()
    window.kill()
    errors = window.communicate()[1]
    require(len(shown) == 2 and "cohort" in "".join(shown), f"windows {shown}\n{errors}")
    require("Traceback" not in errors and not any(folder.rglob("errors.log")), f"the window met an error\n{errors}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", action="store_true", help="also open the window; needs X and xdotool")
    parser.add_argument("program", nargs=argparse.REMAINDER, help="with its full path")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        check_commands(options.program, folder, write_cohort(folder))
        if options.window:
            check_window(options.program, folder)
    print("Smoke test passed.")


if __name__ == "__main__":
    main()
