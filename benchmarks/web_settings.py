"""The site's own settings, with the floor among its URLs."""

from tagrec_site.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.web_floor"
