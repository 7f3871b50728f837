"""python -m benchmarks [NAME ...] prints a Markdown table of the named benchmarks, or of all of them."""

import os
import pkgutil
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

from .cohorts import SEED


def main(names: list[str]) -> None:
    available = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [
        import_module(f"benchmarks.{name}") for name in names or available if name in available and name[0] != "_"
    ]
    chosen = [module for module in modules if hasattr(module, "rows")]
    if len(chosen) < len(names):
        sys.exit(f"{__doc__}\nA NAME is that of a module in benchmarks/ that has rows(), such as training.")
    print(_machine(), "", "| Work | LogitDesk | Beside | Goal | Met |", "|---|---|---|---|---|", sep="\n")
    for module in chosen:
        for row in module.rows():
            print(row.markdown(), flush=True)


def _machine() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "statsmodels", "glum"))
    kernels = ", ".join(sorted({pool["architecture"] for pool in threadpool_info() if "architecture" in pool}))
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"{packages}, BLAS kernel {kernels or 'unknown'}, BENCH_SEED={SEED}"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
