"""The one settings module. docs/reference/commands.md lists the variables that it reads."""

import os

from csp.constants import NONE, SELF

from recommender.readers.datasets.download import GROUPLENS
from tagrec_site import environment as env
from tagrec_site.paths import ASSETS, data_directory

DATA_DIR = env.prepare(data_directory())
STARTER_CATALOGUE = ASSETS / "fixtures" / "starter"
GROUPLENS_URL = env.address("TAGREC_GROUPLENS_URL", GROUPLENS, "https", "http").geturl()
SECRET_KEY = os.environ.get("TAGREC_SECRET_KEY") or env.stored_secret(DATA_DIR / "secret-key")
DEBUG = env.flag("TAGREC_DEBUG")

# `serve` notes where it listens, so that links printed by other commands lead there.
ADDRESS_FILE = DATA_DIR / "address"
_last_address = ADDRESS_FILE.read_text() if ADDRESS_FILE.exists() else "http://127.0.0.1:8000"
_url = env.address("TAGREC_URL", _last_address, "http", "https")
SITE_URL = f"{_url.scheme}://{_url.netloc}"
_host = _url.hostname or "localhost"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", f"[{_host}]" if ":" in _host else _host]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
PROXIES = env.proxies(_url)
METRICS_TOKEN = env.matching("TAGREC_METRICS_TOKEN", "", r"([!-~]{20,})?", "20 or more characters, no spaces")
WEB_WORKERS = env.number("TAGREC_WEB_WORKERS", 2)
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if PROXIES else None
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _url.scheme == "https"
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
# HSTS for subdomains, and preloading, would bind other sites of the owner's domain for a year.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "https:"],  # posters may live anywhere
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "tagrec_site",
    "survey",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "survey.views.operations.metrics.measure",
    "survey.api.middleware.one_error_shape",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "survey.views.operations.body_limits.BodyLimits",  # before anything reads a form
    "survey.views.operations.repeats.Repeats",  # outside everything that sets a cookie
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "survey.views.people.known_browsers.RememberBrowser",
    "survey.views.operations.time_zones.readers_zone",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "survey.views.operations.nul_characters.NulsToSpaces",
    "survey.views.operations.deleted_rows.DeletedRows",
]
ROOT_URLCONF = "tagrec_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"

# Static files are served from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "snapshots": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA_DIR / "snapshots"},
    },
}

DATABASES = {"default": env.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "survey.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
OPEN_SIGNUP = env.flag("TAGREC_OPEN_SIGNUP")
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = 30 * 24 * 3600

_mail = env.mail_server()
EMAIL_HOST, EMAIL_PORT, EMAIL_TIMEOUT = _mail["host"], _mail["port"], 20
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _mail["user"], _mail["password"]
EMAIL_USE_TLS, EMAIL_USE_SSL = _mail["tls"], _mail["ssl"]
DEFAULT_FROM_EMAIL = env.matching("TAGREC_EMAIL_FROM", f"tagrec@{_url.hostname}", ".+@.+", "an email address")

TMDB_KEY = env.matching("TAGREC_TMDB_KEY", "", r"[A-Za-z0-9._-]*", "a TMDB API key or read access token")
TMDB_URL = env.address("TAGREC_TMDB_URL", "https://api.themoviedb.org/3", "https", "http").geturl()
TMDB_LOGO = env.address("TAGREC_TMDB_LOGO", "", "https").geturl()
WIKIDATA_URL = env.address("TAGREC_WIKIDATA_URL", "https://www.wikidata.org", "https", "http").geturl()
WIKIPEDIA_URL = env.address("TAGREC_WIKIPEDIA_URL", "https://en.wikipedia.org", "https", "http").geturl()

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "survey.api.people.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["survey.api.throttles.PerStranger", "survey.api.throttles.PerUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "survey.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "survey.api.errors.handle",
    "NUM_PROXIES": PROXIES,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "tagrec",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "DESCRIPTION": "Rate films and get explained recommendations. Send `Authorization: Token …`, or log in.",
    "POSTPROCESSING_HOOKS": ["survey.api.schema.add_errors"],
}

REDIS_URL = env.redis()
QUEUE_DIR = DATA_DIR / "queue"
CELERY_BROKER_URL = REDIS_URL or "filesystem://localhost"
CELERY_BROKER_TRANSPORT = None if REDIS_URL else "tagrec_site.broker:Transport"
# Sending must fail within a second when Redis is down or frozen: the sweep finds the work later.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0}
    if REDIS_URL
    else {"folder": str(QUEUE_DIR), "polling_interval": 0.05}
)
CELERY_TASK_ROUTES = ["survey.tasks.route"]
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# No limit: an acknowledgement that Redis missed would use up its place for ever. Nothing is hoarded,
# since a worker reads no message while it runs a task.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # affects none of ours; unset, it warns
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "tagrec_site.logs.WithoutSecrets",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "filters": {"outages": {"()": "tagrec_site.logs.ShortOutages"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["outages"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},  # it warns whenever a request waits for a thread
    },
}
