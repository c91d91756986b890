from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db.models import Q

from recommender.errors import InputError
from recommender.readers.personal.rating_column import LISTS, Answers, Question
from survey.management.base import SiteCommand
from survey.models import ImportRow, Item, RatingImport, User
from survey.services.people import accounts
from survey.services.ratings import imports

Kind = ImportRow.Kind
SUMMED = (Kind.NEW, Kind.CHANGED, Kind.UNCHANGED, Kind.DOUBTFUL, Kind.SKIPPED)


class Command(SiteCommand):
    help = "Import one person's ratings and lists from Letterboxd, IMDb, another service or a spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the account")
        parser.add_argument(
            "file", metavar="FILE", type=Path, nargs="?", help="a CSV or JSON file, a zip, or its folder"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="list what would change, and change nothing"
        )
        parser.add_argument("--column", default="", help="the column that holds the person's own ratings")
        parser.add_argument("--scale", type=int, metavar="N", help="what the ratings are out of, such as 10")
        parser.add_argument(
            "--replace-newer", action="store_true", help="also replace ratings that are newer than the file's"
        )
        parser.add_argument("--unrated", choices=LISTS, help="the list for films that have no rating")
        parser.add_argument(
            "--skipped",
            action="store_true",
            help="in place of FILE: bring in the rows that earlier imports skipped for want of their films",
        )

    def handle(self, *args: Any, name: str, file: Path | None, dry_run: bool, **options: Any) -> None:
        if bool(file) == options["skipped"]:
            raise InputError("Give either a FILE or --skipped.")
        user, everything = accounts.find_account(name), dry_run or options["verbosity"] > 1
        if not file:
            self.stdout.write("\n".join(map(_printable, _bring_in(user, dry_run, everything))))
            return
        answers = Answers(options["column"], options["scale"], options["unrated"] or "")
        try:
            batch = imports.read_file(user, file, answers, trial=dry_run)
        except Question as question:
            raise InputError(_printable(_advice(question))) from None
        try:
            if options["replace_newer"]:
                imports.replace_newer(batch, True)
            if not dry_run:
                imports.apply(batch)
            lines = _report(batch, everything)
        finally:
            if dry_run:
                imports.discard(batch)
        if dry_run:
            lines.append("This was a dry run: nothing was changed.")
        elif batch.counts[Kind.DOUBTFUL] or batch.counts["undecided"]:
            lines.append(f"{name} can decide the doubtful rows on the site's Import page.")
        self.stdout.write("\n".join(map(_printable, lines)))


def _bring_in(user: User, dry_run: bool, everything: bool) -> list[str]:
    lines = []
    for batch in imports.kept(user).filter(recoverable__gt=0).reverse():
        if dry_run:
            lines.append(f"{batch.file_name}: rows to bring in: {batch.recoverable:,}.")
            continue
        lines.append(f"{batch.file_name}: rows looked at again: {len(imports.bring_in(batch)):,}.")
        lines += _report(batch, everything)
        if batch.stage == RatingImport.Status.PREVIEW:
            lines.append(f"It is still a preview, which {user.username} can apply on the site's Import page.")
    return lines or [f"No import of {user.username}'s has skipped rows to bring in."]


def _printable(line: str) -> str:
    """A file's text must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def _advice(question: Question) -> str:
    if question.about == "unrated":
        return f"{question} Give --unrated seen or --unrated watchlist."
    columns = "; ".join(f"{name} ({', '.join(examples)})" for name, examples in question.examples.items())
    if question.about == "column":
        return f"{question} Give --column NAME. The columns of numbers are: {columns or 'none'}."
    return f"{question} Give the highest possible rating, as in --scale 10. The column is {columns}."


def _words(row: ImportRow, candidates: list[Item]) -> str:
    film = "a new film" if row.adds_film else row.item
    others = " or ".join(str(other) for other in candidates if other != row.item)
    doubt = f". It may be {others}" if others and (row.assumed or row.kind == Kind.DOUBTFUL) else ""
    if not film or row.kind == Kind.SKIPPED:
        return row.reason + doubt
    old = f"{row.old_stars:g} to " if row.kind == Kind.CHANGED else ""
    words = f"{film}, {old}{row.stars:g} stars" if row.stars else str(film)
    return "; ".join(filter(None, (words, row.reason, row.note))) + doubt


def _report(batch: RatingImport, everything: bool) -> list[str]:
    rows = batch.rows.select_related("item").order_by("pk")
    if not everything:
        rows = rows.filter(
            Q(kind__in=[Kind.CHANGED, Kind.DOUBTFUL, Kind.SKIPPED]) | Q(assumed=True) | ~Q(note="")
        )
    lines = []
    for row, candidates, _ in imports.rows_of(batch, rows):
        title = f"{row.title} ({row.year})" if row.year else row.title
        lines.append(
            f"{row.file}, line {row.line}: {title or 'no title'}: {row.kind}: {_words(row, candidates)}"
        )
    if batch.unused:
        lines.append(f"Not used: {', '.join(batch.unused)}.")
    others = {
        "films": "Films new to the catalogue",
        Kind.SEEN: "Seen but not rated",
        Kind.WATCHLIST: "Added to the watchlist",
        Kind.DISMISSAL: "Set aside as not interesting",
        "steering": "Steering settings",
    }
    lines += [f"{label}: {batch.counts[name]:,}." for name, label in others.items() if batch.counts[name]]
    if undated := batch.counts["undated"]:
        lines.append(f"Ratings with no usable date, which come without one: {undated:,}.")
    if outdated := batch.counts["outdated"]:
        lines.append(f"Ratings older than those on the site: {outdated:,}. --replace-newer imports them too.")
    counts = ", ".join(f"{batch.counts[kind]:,} {kind}" for kind in SUMMED)
    return [*lines, f"{batch.service} ratings for {batch.user.username}: {counts}."]
