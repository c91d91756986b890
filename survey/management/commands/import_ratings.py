from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.errors import InputError
from recommender.readers.personal.rating_column import Answers, Question
from survey.management.base import SiteCommand
from survey.models import ImportRow, RatingImport
from survey.services.people import accounts
from survey.services.ratings import imports

Kind = ImportRow.Kind


class Command(SiteCommand):
    help = "Import one person's ratings from Letterboxd, IMDb, another service or a spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the account")
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="a CSV or JSON file, a zip, or its folder"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="list what would change, and change nothing"
        )
        parser.add_argument("--column", default="", help="the column that holds the person's own ratings")
        parser.add_argument("--scale", type=int, metavar="N", help="what the ratings are out of, such as 10")
        parser.add_argument(
            "--replace-newer", action="store_true", help="also replace ratings that are newer than the file's"
        )

    def handle(self, *args: Any, name: str, file: Path, dry_run: bool, **options: Any) -> None:
        answers = Answers(options["column"], options["scale"])
        try:
            batch = imports.read_file(accounts.find_account(name), file, answers, trial=dry_run)
        except Question as question:
            raise InputError(_printable(_advice(question))) from None
        try:
            if options["replace_newer"]:
                imports.replace_newer(batch, True)
            if not dry_run:
                imports.apply(batch)
            lines = _report(batch, everything=dry_run or options["verbosity"] > 1)
        finally:
            if dry_run:
                imports.discard(batch)
        if dry_run:
            lines.append("This was a dry run: nothing was changed.")
        elif batch.counts[Kind.DOUBTFUL]:
            lines.append(f"{name} can decide the doubtful rows on the site's Import page.")
        self.stdout.write("\n".join(map(_printable, lines)))


def _printable(line: str) -> str:
    """A file's text must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def _advice(question: Question) -> str:
    columns = "; ".join(f"{name} ({', '.join(examples)})" for name, examples in question.examples.items())
    if question.about == "column":
        return f"{question} Give --column NAME. The columns of numbers are: {columns or 'none'}."
    return f"{question} Give the highest possible rating, as in --scale 10. The column is {columns}."


def _report(batch: RatingImport, everything: bool) -> list[str]:
    rows = batch.rows.select_related("item").order_by("pk")
    if not everything:
        rows = rows.exclude(kind__in=[Kind.NEW, Kind.UNCHANGED], note="")
    lines = []
    for row, candidates in imports.rows_of(rows):
        title = f"{row.title} ({row.year})" if row.year else row.title
        if row.item and row.kind != Kind.SKIPPED:
            old = f"{row.old_stars:g} to " if row.kind == Kind.CHANGED else ""
            words = f"{row.item}, {old}{row.stars:g} stars" + (f"; {row.note}" if row.note else "")
        else:
            words = row.reason + (f". It may be {' or '.join(map(str, candidates))}" if candidates else "")
        lines.append(f"{row.file}, line {row.line}: {title or 'no title'}: {row.kind}: {words}")
    if undated := batch.counts["undated"]:
        lines.append(f"Ratings with no usable date, which come without one: {undated:,}.")
    if outdated := batch.counts["outdated"]:
        lines.append(f"Ratings older than those on the site: {outdated:,}. --replace-newer imports them too.")
    counts = ", ".join(f"{batch.counts[kind]:,} {kind}" for kind in Kind.values)
    return [*lines, f"{batch.service} ratings for {batch.user.username}: {counts}."]
