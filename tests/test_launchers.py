"""The double-click launchers, with stand-ins for uv and for its installer. Windows's cannot run on other systems."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from referee.errors import library_advice

ROOT = Path(__file__).parents[1]
UV = '#!/bin/sh\necho "uv $* for $UV_PROJECT_ENVIRONMENT in $PWD"\nexit "${UV_EXIT:-0}"\n'
COMMAND = "run --managed-python --no-dev python -m referee play"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture
def launch(tmp_path):
    """Runs a launcher from a folder with an awkward name, on a computer that has only the programs in `bin`."""
    folder, programs = tmp_path / "Zoë's downloads", tmp_path / "bin"
    folder.mkdir()
    programs.mkdir()
    for launcher in ROOT.glob("Play on *"):
        shutil.copy(launcher, folder)
    for name in ("sh", "dirname", "mkdir", "cp"):
        (programs / name).symlink_to(shutil.which(name))
    installer = f'mkdir -p "$UV_INSTALL_DIR"; cp {tmp_path / "uv"} "$UV_INSTALL_DIR"'
    for path, text in [(tmp_path / "uv", UV), (programs / "curl", f"#!/bin/sh\necho '{installer}'\n")]:
        path.write_text(text)
        path.chmod(0o755)

    def launch_(name, typed="", **variables):
        environment = {"PATH": str(programs), "HOME": str(tmp_path), **variables}
        return subprocess.run([folder / name], input=typed, env=environment, capture_output=True, text=True).stdout

    return launch_


@posix
@pytest.mark.skipif(Path("/opt/homebrew/bin/uv").exists(), reason="the launcher would find the real uv")
@pytest.mark.parametrize("name", ["Play on Linux.sh", "Play on Mac.command"])
def test_uv_is_installed_once_and_only_when_agreed_and_a_failure_stays_on_the_screen(launch, name, tmp_path):
    assert "uv run" not in launch(name)
    assert "Press Enter to install" in launch(name, typed="\n")
    again = launch(name)
    assert "Press Enter" not in again and again.rstrip().endswith("Zoë's downloads")
    assert f"uv {COMMAND} for {tmp_path}/.cache/" in again
    assert "Press Enter to close" in launch(name, UV_EXIT="1")


def test_the_windows_launcher_has_the_line_ends_that_cmd_needs():
    lines = (ROOT / "Play on Windows.bat").read_bytes().splitlines(keepends=True)
    assert all(line.endswith(b"\r\n") and line.isascii() for line in lines)


def test_the_windows_launcher_keeps_its_libraries_out_of_onedrive_and_its_window_open_after_a_crash():
    lines = (ROOT / "Play on Windows.bat").read_text().splitlines()
    commands = [line.strip() for line in lines if line and not line.startswith(("rem", "echo", "    echo"))]
    assert commands[-5].startswith('set "UV_PROJECT_ENVIRONMENT=%LOCALAPPDATA%')
    assert commands[-4:] == [f"uv {COMMAND} %*", "if %errorlevel% neq 0 (", "pause", ")"]


def test_the_launchers_command_runs_from_the_folder_alone():
    """With -S Python reads no .pth file, as when iCloud has hidden it."""
    libraries = {"PYTHONPATH": sysconfig.get_path("purelib")}
    command = [sys.executable, "-S", "-m", "referee", "play", "--help"]
    assert subprocess.run(command, cwd=ROOT, env=os.environ | libraries, capture_output=True).returncode == 0


def test_a_library_that_smart_app_control_blocked_is_not_called_a_missing_runtime():
    blocked = ImportError("DLL load failed while importing cv2: An Application Control policy has blocked this file.")
    assert "Smart App Control" in library_advice(blocked) and "Visual C++" not in library_advice(blocked)
