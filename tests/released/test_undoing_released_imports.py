"""Imports that the first release applied can be undone in any order."""

from itertools import permutations

from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from survey.models import User
from survey.services.operations.backup import upgrading
from survey.services.ratings import imports

# Each import's stage, and its rows as that release stored them: film, kind, rating, what it found.
IMPORTS = {
    "first": (
        "applied",
        [
            (1, "changed", (3, 0), (5, 900)),
            (2, "new", (4, 10), None),
            (4, "new", (2, 0), None),
            (6, "new", (3, 0), None),
            (7, "new", (5, 10), None),
        ],
    ),
    "undone": ("undone", [(3, "changed", (2, 20), (4, 900)), (7, "changed", (2, 20), (5, 10))]),
    "second": (
        "applied",
        [
            (1, "changed", (1, 30), (3, 0)),
            (2, "unchanged", (4, 40), (4, 10)),
            (3, "changed", (1, 50), (2, 20)),
            (6, "changed", (3, 0), (5, 800)),  # as the first did, but after a rating of their own
            (7, "changed", (5, 30), (2, 20)),
            (5, "new", (1, 60), None),  # two films, merged since
            (5, "changed", (2, 50), (3, 40)),
        ],
    ),
}
RATINGS = {1: (1, 30), 2: (4, 10), 3: (1, 50), 4: (5, 950), 5: (1, 60), 6: (3, 0), 7: (5, 30)}
LEFT = {  # the stars once those imports are undone
    ("first",): {1: 1, 2: 4, 3: 1, 4: 5, 5: 1, 6: 3, 7: 5},
    ("second",): {1: 3, 2: 4, 3: 4, 4: 5, 5: 3, 6: 5, 7: 5},
    ("first", "second"): {1: 5, 3: 4, 4: 5, 5: 3, 6: 5},
}


def store_as_released(apps):
    def create(model, **fields):
        return apps.get_model("survey", model).objects.create(**fields)

    user = create("User", username="ann")
    for film, (stars, timestamp) in RATINGS.items():
        create("Rating", user=user, item=create("Item", pk=film), stars=stars, timestamp=timestamp)
    own, brought = (create("Tagging", user=user, item_id=2, tag=create("Tag", name=name)) for name in "ab")
    for name, (stage, rows) in IMPORTS.items():
        batch = create("RatingImport", user=user, file_name=name, stage=stage)
        for film, kind, (stars, timestamp), found in rows:
            old = dict(zip(["old_stars", "old_timestamp"], found or (), strict=False))
            row = create(
                "ImportRow",
                batch=batch,
                line=2,
                item_id=film,
                kind=kind,
                stars=stars,
                timestamp=timestamp,
                **old,
            )
            if film == 2:
                row.tags, row.added_taggings = [own.tag.name, "b"], [brought.pk] if kind == "new" else None
                row.save()


def test_in_any_order(db, tmp_path):
    with upgrading._as_default_database(tmp_path / "released.sqlite3"):
        executor, released = MigrationExecutor(connection), ("survey", "0001_initial")
        executor.migrate([released])
        store_as_released(executor.loader.project_state(released).apps)
        call_command("migrate", verbosity=0)
        for order in permutations(["first", "second"]):
            with transaction.atomic():
                ann = User.objects.get(username="ann")
                for count, name in enumerate(order, 1):
                    imports.undo(ann.rating_imports.get(file_name=name))
                    assert (
                        dict(ann.ratings.values_list("item", "stars")) == LEFT[tuple(sorted(order[:count]))]
                    )
                    assert set(ann.taggings.values_list("tag__name", flat=True)) == set("ab"[: 3 - count])
                transaction.set_rollback(True)
