import shutil

import pytest

from tools import debian

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs Debian or Ubuntu")


def test_installed_and_provided_packages_are_not_missing():
    assert debian.missing(["dpkg", "awk", "no-such-package"]) == ["no-such-package"]


def test_without_root_or_sudo_the_command_is_printed(tmp_path, monkeypatch, capsys):
    for tool in ("apt-get", "dpkg-query"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    debian.install("dpkg", "no-such-package")
    assert "sudo apt-get install no-such-package\n" in capsys.readouterr().err
