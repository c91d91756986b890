from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from survey.management.base import SiteCommand
from survey.models import ImportRow, RatingImport
from survey.services import accounts, rating_imports

Kind = ImportRow.Kind


class Command(SiteCommand):
    help = "Import one person's ratings from a Letterboxd, IMDb, MovieLens or Trakt export, or a spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the account")
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="a CSV or JSON file, a zip, or its folder"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="list what would change, and change nothing"
        )

    def handle(self, *args: Any, name: str, file: Path, dry_run: bool, **options: Any) -> None:
        batch = rating_imports.read_file(accounts.find_account(name), file, trial=dry_run)
        try:
            if not dry_run:
                rating_imports.apply(batch)
            lines = _report(batch, everything=dry_run or options["verbosity"] > 1)
        finally:
            if dry_run:
                rating_imports.discard(batch)
        if dry_run:
            lines.append("This was a dry run: nothing was changed.")
        elif batch.counts[Kind.DOUBTFUL]:
            lines.append(f"{name} can decide the doubtful rows on the site's Import page.")
        # A title must not be able to steer the terminal.
        self.stdout.write("\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines))


def _report(batch: RatingImport, everything: bool) -> list[str]:
    rows = batch.rows.select_related("item").order_by("pk")
    if not everything:
        rows = rows.exclude(kind__in=[Kind.NEW, Kind.UNCHANGED], note="")
    lines = []
    for row, candidates in rating_imports.rows_of(rows):
        title = f"{row.title} ({row.year})" if row.year else row.title
        if row.item:
            old = f"{row.old_stars:g} to " if row.kind == Kind.CHANGED else ""
            words = f"{row.item}, {old}{row.stars:g} stars" + (f"; {row.note}" if row.note else "")
        else:
            words = row.reason + (f". It may be {' or '.join(map(str, candidates))}" if candidates else "")
        lines.append(f"{row.file}, line {row.line}: {title or 'no title'}: {row.kind}: {words}")
    counts = ", ".join(f"{batch.counts[kind]:,} {kind}" for kind in Kind.values)
    return [*lines, f"{batch.service} ratings for {batch.user.username}: {counts}."]
