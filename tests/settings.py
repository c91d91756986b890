"""The real settings, on a data directory of this process's own."""

import atexit
import os
import shutil
import tempfile

for name in [
    name for name in os.environ if name.startswith("TAGREC_") and not name.startswith("TAGREC_TEST_")
]:
    del os.environ[name]
os.environ["TAGREC_DATA_DIR"] = tempfile.mkdtemp(prefix="tagrec-test-")
atexit.register(shutil.rmtree, os.environ["TAGREC_DATA_DIR"], ignore_errors=True)
# Never the site's own services, which the shell may be set up for.
os.environ["DATABASE_URL"] = os.environ.get("TAGREC_TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = ""
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in the test's thread

from tagrec_site.settings import *  # noqa: E402, F403
from tagrec_site.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would index every static file; tests/site runs without it
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    _options = DATABASES["default"]["OPTIONS"]
    DATABASES["default"]["OPTIONS"] = _options | {
        "init_command": _options["init_command"] + "; PRAGMA synchronous=OFF"
    }
DATABASES["default"]["CONN_MAX_AGE"] = 0
