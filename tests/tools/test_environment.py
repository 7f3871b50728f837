import subprocess
import sys
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools import ROOT, environment


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
@pytest.mark.parametrize("python", ["3.14.0", "3.15.0"])
def test_every_requirement_has_one_pin_that_satisfies_it(system, python):
    machine = {"sys_platform": system, "python_full_version": python}
    lines = [line for line in environment.PINS.read_text().splitlines() if not line.startswith("#")]
    pins = [pin for pin in map(Requirement, lines) if not pin.marker or pin.marker.evaluate(machine)]
    for wanted in map(Requirement, environment.requirements("test", "bench", "check", "bundle")):
        versions = [
            spec.version for pin in pins if pin.name == canonicalize_name(wanted.name) for spec in pin.specifier
        ]
        assert len(versions) == 1 and versions[0] in wanted.specifier, wanted


def test_running_needs_no_test_library():
    assert any(name.startswith("contourpy") for name in environment.requirements())
    assert "pytest" in environment.requirements("test") - environment.requirements()


def write_wheel(folder, name, version):
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        info = f"{name}-{version}.dist-info"
        wheel.writestr(f"{name}.py", f"print({version!r})")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


def test_an_environment_follows_its_pins_and_repeats_no_work(tmp_path, monkeypatch, capfd):
    for version in ("1.0", "2.0"):
        write_wheel(tmp_path, "sample", version)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    pins, folder = tmp_path / "pins.txt", tmp_path / "环境 1"

    def installed_version():
        python = environment.prepare(folder, {"sample"}, pins)
        return subprocess.check_output([python, "-m", "sample"], text=True).strip()

    pins.write_text("sample==1.0")
    assert installed_version() == "1.0"
    with pytest.raises(SystemExit):
        environment.prepare(folder, {"sample", "absent"}, pins)
    capfd.readouterr()
    assert installed_version() == "1.0"
    assert capfd.readouterr().out == ""
    pins.write_text("sample==2.0")
    assert installed_version() == "2.0"


def test_dev_needs_only_the_standard_library():
    done = subprocess.run([sys.executable, "-S", ROOT / "tools" / "dev.py"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Run, test and package LogitDesk.")
