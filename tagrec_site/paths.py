"""Where things are. Importing this touches nothing on disk."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries templates, static files and fixtures inside the package; a checkout has them beside it.
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def data_directory() -> Path:
    return Path(os.environ.get("TAGREC_DATA_DIR") or user_data_path("tagrec")).expanduser().resolve()
