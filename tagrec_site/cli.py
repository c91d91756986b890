"""The `tagrec` command, which manage.py also runs. It imports only what the chosen command needs."""

import io
import os
import sys
from argparse import ArgumentParser
from importlib import import_module

from recommender.errors import InputError

COMMANDS = {
    "demo": "try a site with bundled films and simulated raters",
    "serve": "run your site",
    "worker": "run the background work of a site that uses Redis",
    "import_data": "bring a data set into the site",
    "export_data": "write the site's data as a pseudonymised data set",
    "backup": "write all of the site's data to one file, while it runs",
    "restore": "bring a backup back",
    "import_ratings": "bring one person's ratings from Letterboxd, IMDb, MovieLens or Trakt",
    "add_user": "create an account",
    "password_link": "print a set-password link for an existing account",
    "token": "print a new API token",
    "fetch_posters": "fill missing posters from TMDB",
    "rebuild": "rebuild everyone's models and lists now",
    "recommend": "recommend from file to file, with no database",
    "evaluate": "compare algorithms on a data set or on the site's own data",
}
# Given a path, these run without Django or a data directory. Each module has HELP, add_arguments and run.
WITHOUT_DATABASE = {
    "recommend": "recommender.commands.recommend",
    "evaluate": "recommender.commands.evaluate",
}
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as on standard error: a terminal may lack "é"
    try:
        _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except InputError as error:
        sys.exit(f"tagrec: {error}")
    except KeyboardInterrupt:
        print("tagrec: interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        print("tagrec: the output was closed before the end.", file=sys.stderr)
        sys.exit(PIPE_CLOSED)


def _dispatch(arguments: list[str]) -> None:
    match arguments:
        case [] | ["help"] | ["-h" | "--help", *_]:
            print(_overview())
        case ["--version" | "version"]:
            print("tagrec", import_module("importlib.metadata").version("tagrec"))
        case ["help", name] if name in COMMANDS:
            _dispatch([name, "--help"])
        case [name, *rest] if name in WITHOUT_DATABASE:
            command = import_module(WITHOUT_DATABASE[name])
            parser = ArgumentParser(prog=f"tagrec {name}", description=command.HELP)
            command.add_arguments(parser)
            options = parser.parse_args(rest)
            if options.path is None:
                _run_in_django(arguments)
            else:
                command.run(options)
        case _:
            _run_in_django(arguments)


def _overview() -> str:
    width = max(map(len, COMMANDS))
    return "\n".join(
        [
            "usage: tagrec COMMAND [options]",
            "",
            *(f"  {name:<{width}}  {summary}" for name, summary in COMMANDS.items()),
            "",
            "`tagrec COMMAND --help` gives a command's options, and `tagrec --version` the version.",
            "Django's own commands work too: `tagrec help --commands` lists them all.",
        ]
    )


def _run_in_django(arguments: list[str]) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from tagrec_site import environment

    # Not a default: a shell may be set up for another Django project. --settings still overrides it.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tagrec_site.settings"
    try:
        if arguments[0] == "demo":
            environment.switch_to_demo()
        if not any(argument.startswith("--settings") for argument in arguments):
            django.setup()  # Django's own dispatch would hide a bad setting behind "Unknown command"
        execute_from_command_line(["tagrec", *arguments])
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from error
