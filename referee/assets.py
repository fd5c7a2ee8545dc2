"""Where the files that ship with the program are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
JUDGE_WEIGHTS = MODELS / "judge.npz"
WEB = _ROOT / "web"
DEMO = _ROOT / "demo"
