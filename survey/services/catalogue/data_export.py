"""The site's data as a pseudonymised data set."""

import shutil
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.progress import Progress, silent
from recommender.readers.datasets.terms import Terms
from recommender.readers.tables.cells import tidy
from recommender.writers.dataset import require_empty, write_movielens
from recommender.writers.exportable import shareable
from survey.models import Credit, DataTerms, Item, Job, TaggedItem, User
from survey.services.engine.site_data import read_site
from survey.services.operations import jobs

KIND = "export_data"


def read_shareable(progress: Progress = silent) -> Dataset:
    """What an export would hold. Evaluations of the site read this, so that its export reproduces them."""
    progress("Reading the site's data", 0, 1)
    data, _kept = shareable(read_site())
    progress("Reading the site's data", 1, 1)
    return data


def write_dataset(
    folder: Path, progress: Progress = silent, users: QuerySet[User] | None = None
) -> dict[int, int]:
    """Fill a new or empty folder, and return {user id: pseudonymous id} for `users`, or for everyone.

    People who are in none of the files get the last numbers. `film_numbers` gives the files' movieIds.
    """
    require_empty(folder)
    progress("Reading the site's data", 0, 1)
    site = read_site()
    if not len(site.catalogue):
        raise InputError(_("The site has no films, so there is nothing to export."))
    wanted = site.user_ids if users is None else np.array(list(users.values_list("pk", flat=True)), np.int64)
    data, kept = shareable(_with_details(site), np.isin(site.user_ids, wanted))
    progress("Reading the site's data", 1, 1)
    write_movielens(data, folder, progress, imported_terms())
    everyone = [*kept.tolist(), *np.setdiff1d(wanted, kept).tolist()]
    return {pk: number for number, pk in enumerate(everyone, 1)}


def imported_terms() -> list[Terms]:
    return [Terms(*row) for row in DataTerms.objects.values_list("name", "text")]


def film_numbers() -> dict[int, int]:
    """{film id: its movieId in an export}."""
    return {
        pk: number for number, pk in enumerate(Item.objects.order_by("pk").values_list("pk", flat=True), 1)
    }


def _with_details(site: Dataset) -> Dataset:
    """Adds what no algorithm reads."""
    stored = Item.objects.only(
        "other_titles", "retired", "page_url", "image_url", "countries", "runtime"
    ).in_bulk()
    people, keywords = defaultdict(list), defaultdict(list)
    for pk, role, name in Credit.objects.values_list("item", "role", "name"):
        people[pk, role].append(tidy(name))
    for pk, name in TaggedItem.objects.order_by("pk").values_list("item", "tag__name"):
        keywords[pk].append(name)
    films = [stored.get(pk) or Item() for pk in site.catalogue.ids.tolist()]
    catalogue = replace(
        site.catalogue,
        titles=[tidy(title) for title in site.catalogue.titles],
        genre_names={tag: tidy(name) for tag, name in site.catalogue.genre_names.items()},
        other_titles=[tuple(filter(None, map(tidy, film.other_titles.splitlines()))) for film in films],
        retired=[film.retired for film in films],
        page_urls=[film.page_url for film in films],
        image_urls=[film.image_url for film in films],
        directors=[people[film.pk, Credit.Role.DIRECTOR] for film in films],
        cast=[people[film.pk, Credit.Role.CAST] for film in films],
        countries=[tuple(filter(None, map(tidy, film.countries.splitlines()))) for film in films],
        runtimes=[film.runtime or 0 for film in films],
        keyword_order=[keywords[film.pk] for film in films],
    )
    return replace(site, catalogue=catalogue)


def run_job(job: Job, progress: Progress) -> dict[str, Any]:
    """Leaves a zip as the job's file. Only the newest export is kept."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "tagrec-data")
        write_dataset(folder, progress)
        progress("Packing the zip", 0, 1)
        packed = Path(shutil.make_archive(str(folder), "zip", folder))
        with packed.open("rb") as stream:
            jobs.attach(job, f"tagrec-data-{job.created:%Y-%m-%d}.zip", stream)
        size = packed.stat().st_size
    Job.objects.filter(kind=KIND, pk__lt=job.pk).delete()
    return {"bytes": size}
