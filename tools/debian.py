"""System packages on Debian and Ubuntu."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec

# What Qt's wheels link against but do not carry, and fonts for English and Chinese.
QT = (
    "fontconfig",
    "fonts-dejavu-core",
    "fonts-noto-cjk",
    "libdbus-1-3",
    "libegl1",
    "libgl1",
    "libglib2.0-0",
    "libwayland-client0",
    "libwayland-cursor0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-sync1",
    "libxcb-xfixes0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
)
# Debian's own Python comes without the means to make a virtual environment.
RUN = QT if find_spec("ensurepip") else (*QT, "python{}.{}-venv".format(*sys.version_info))
SCREEN = ("xauth", "xdotool", "xvfb")


def missing(packages: Sequence[str]) -> list[str]:
    """Those neither installed nor provided: newer releases rename libraries, as in libglib2.0-0t64."""
    listing = subprocess.check_output(
        ["dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package} ${Provides}\n"], text=True
    )
    lines = [line for line in listing.splitlines() if line.startswith("installed ")]
    present = {word for line in lines for word in line.replace(",", " ").split()}
    return [package for package in packages if package not in present]


def install(*packages: str) -> None:
    """Install what is missing as root or through sudo; failing that, print the command and carry on."""
    if sys.platform != "linux" or not shutil.which("apt-get") or not (needed := missing(packages)):
        return
    script = f"apt-get update -qq; apt-get install -qq -y --no-install-recommends {shlex.join(needed)}"
    command = ["env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", script]
    if os.geteuid() != 0:
        command = ["sudo", *([] if sys.stdin.isatty() else ["--non-interactive"]), *command]
    print("Installing system packages:", *needed, flush=True)
    if not shutil.which(command[0]) or subprocess.call(command):
        print(
            "Some system packages are missing. An administrator can install them with:\n"
            f"    sudo apt-get update && sudo apt-get install {shlex.join(needed)}",
            file=sys.stderr,
        )
