"""Whatever goes wrong in a save, the old file stays whole; and a file past a limit is refused cheaply."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from engine import ROOT
from engine.errors import Refusal
from engine.files import replacing
from engine.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from engine.saving.project_file import load_project, save_project

PROJECT = ROOT / "tests" / "fixtures" / "format-1.ldproj"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits and users")


def save_after(setup, path):
    """Save a project over `path` in another process."""
    script = f"""
import os, resource, signal, sys
from pathlib import Path
from engine.progress import listening
from engine.saving.project_file import load_project, save_project
project, listener = load_project(Path(sys.argv[1])), None
{setup}
with listening(listener):
    save_project(project, Path(sys.argv[2]))
"""
    return subprocess.run([sys.executable, "-c", script, PROJECT, path], cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "旧 的 project.ldproj"
    path.write_bytes(b"old")
    return path


def test_a_save_replaces_the_file_and_leaves_nothing_else(old):
    save_project(load_project(PROJECT), old)
    assert len(load_project(old).table) == len(load_project(PROJECT).table)
    assert list(old.parent.iterdir()) == [old]


@posix_only
def test_a_kill_in_mid_save(old):
    done = save_after("listener = lambda share: share and share > 0.5 and os.kill(os.getpid(), signal.SIGKILL)", old)
    assert done.returncode == -9 and old.read_bytes() == b"old" and list(old.parent.iterdir()) == [old]


@posix_only
def test_running_out_of_room_while_writing(old):
    done = save_after("resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))", old)
    assert "Refusal: Could not write" in done.stderr
    assert old.read_bytes() == b"old" and list(old.parent.iterdir()) == [old]


def test_a_full_disk_that_shows_only_on_flushing(old, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="No space"), replacing(old) as stream:
        stream.write(b"new")
    assert old.read_bytes() == b"old" and list(old.parent.iterdir()) == [old]


@posix_only
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_folder_or_file(folder_mode, file_mode):
    folder = Path(tempfile.mkdtemp())
    (path := folder / "a.ldproj").write_bytes(b"old")
    path.chmod(file_mode)
    folder.chmod(folder_mode)
    try:
        done = save_after("os.geteuid() or os.setuid(65534)", path)  # root may write anywhere
        assert "Permission denied" in done.stderr.splitlines()[-1] and "Refusal" in done.stderr.splitlines()[-1]
        assert path.read_bytes() == b"old"
    finally:
        folder.chmod(0o700)
        shutil.rmtree(folder)


@pytest.mark.parametrize("succeeds", [True, False])
def test_windows_replaces_in_place_and_a_failure_half_way_restores_the_file(old, monkeypatch, succeeds):
    """Against a stand-in that moves files as ReplaceFile's documentation says."""

    def replace_file(replaced, replacement, backup, *_flags):
        Path(replaced).rename(backup)
        return succeeds and Path(replacement).rename(replaced)

    windows = SimpleNamespace(
        WinDLL=lambda *_name, **_options: SimpleNamespace(ReplaceFileW=replace_file),
        get_last_error=lambda: 1177,
        WinError=lambda code: OSError(code, "Unable to move the replacement"),
    )
    monkeypatch.setattr("engine.files.ctypes", windows)
    monkeypatch.setattr("engine.files.sys", SimpleNamespace(platform="win32"))
    with nullcontext() if succeeds else pytest.raises(Refusal, match="Unable to move"), replacing(old) as stream:
        stream.write(b"new")
    assert old.read_bytes() == (b"new" if succeeds else b"old") and list(old.parent.iterdir()) == [old]


def too_large(path):
    with path.open("wb") as stream:
        stream.truncate(MAX_BYTES + 1)


def too_large_unpacked(path):
    shutil.copy(PROJECT, path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[-1].file_size = MAX_BYTES + 1


def too_many_terms(path):
    rows = [",".join(str((row * column) % 97 + 0.5) for column in range(1, 31)) + f",{row % 2}" for row in range(50)]
    path.write_text("\n".join(rows))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a working memory cap")
@pytest.mark.parametrize(
    ("name", "make", "naming"),
    [
        ("large.csv", too_large, "2 GB"),
        ("large.xlsx", too_large_unpacked, "2 GB"),
        ("large.ldproj", too_large_unpacked, "2 GB"),
        ("long.csv", lambda path: path.write_text(("1," * 9 + "0\n") * (MAX_ROWS + 10_000)), "5,000,000 rows"),
        ("wide.csv", lambda path: path.write_text(("1," * MAX_COLUMNS + "0\n") * 50), "2,000 columns"),
        ("terms.csv", too_many_terms, "1,000"),
    ],
)
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(tmp_path, name, make, naming):
    make(tmp_path / name)
    capped = (
        "import resource, main, sys; resource.setrlimit(resource.RLIMIT_DATA, (350 << 20,) * 2); sys.exit(main.main())"
    )
    command = [sys.executable, "-c", capped, "train", tmp_path / name, "--degree", "6", "--language", "en"]
    done = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    (tmp_path / name).unlink()
    assert done.returncode == 2 and naming in done.stderr
