#!/bin/sh
# Starts the referee. The first time, uv fetches Python and the libraries into its own folders.
cd "$(dirname "$0")" || exit 1
PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin"

if ! command -v uv >/dev/null; then
    echo "The referee needs uv, a free program that installs Python and its libraries."
    printf "Press Enter to install it from astral.sh, or close this window. "
    read -r _ || exit 1
    curl -LsSf https://astral.sh/uv/install.sh | UV_NO_MODIFY_PATH=1 UV_INSTALL_DIR="$HOME/.local/bin" sh
fi

# iCloud hides the files of an environment that lies in a synced folder, and Python then skips some of them.
export UV_PROJECT_ENVIRONMENT="${XDG_CACHE_HOME:-$HOME/.cache}/lights-on-referee-python"

echo "Starting the referee. The first time takes a few minutes. Keep this window open while you play."
uv run --managed-python --no-dev python -m referee play "$@" && exit
printf "The referee has stopped. Press Enter to close this window. "
read -r _
exit 1
