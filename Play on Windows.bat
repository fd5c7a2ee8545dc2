@echo off
rem Starts the referee. The first time, uv fetches Python and the libraries into its own folders.
setlocal
cd /d "%~dp0"
if not exist pyproject.toml (
    echo First unpack the ZIP file: right-click it and choose Extract All. Then open this file in the new folder.
    pause
    exit /b 1
)
set "UV_INSTALL_DIR=%USERPROFILE%\.local\bin"
set "UV_NO_MODIFY_PATH=1"
set "PATH=%PATH%;%UV_INSTALL_DIR%"

where uv >nul 2>nul
if errorlevel 1 (
    echo The referee needs uv, a free program that installs Python and its libraries.
    echo Press a key to install it from astral.sh, or close this window.
    pause >nul
    powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
)

rem uv cannot link files into a folder that OneDrive syncs, so the libraries go outside this one.
set "UV_PROJECT_ENVIRONMENT=%LOCALAPPDATA%\lights-on-referee-python"

echo Starting the referee. The first time takes a few minutes. Keep this window open while you play.
rem Smart App Control blocks the unsigned referee.exe, and an older Python fails under a user name with an accent.
uv run --managed-python --no-dev python -m referee play %*
rem A crash ends with a negative code, which "if errorlevel 1" would miss.
if %errorlevel% neq 0 (
    echo The referee has stopped. If Windows blocked it, see "If something is in the way" in docs\setup.md.
    pause
)
