from collections import defaultdict
from itertools import takewhile
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def trace_applied_imports(apps: Any, schema_editor: Any) -> None:
    """Work out the steps of imported ratings, and the imports behind tags, from what each row replaced."""
    ImportRow, RatingStep = apps.get_model("survey", "ImportRow"), apps.get_model("survey", "RatingStep")
    Rating, Tagging = apps.get_model("survey", "Rating"), apps.get_model("survey", "Tagging")
    applied = apps.get_model("survey", "RatingImport").objects.filter(stage="applied")
    for user in set(applied.values_list("user", flat=True)):
        rows = defaultdict(list)
        matched = ImportRow.objects.filter(batch__user=user, batch__stage__in=["applied", "undone"])
        for row in matched.exclude(item=None).select_related("batch").order_by("-batch_id"):
            rows[row.item_id].append(row)
        RatingStep.objects.bulk_create(
            (
                RatingStep(
                    user_id=user, item_id=item, batch_id=batch, stars=stars, timestamp=timestamp, as_of=2**62
                )
                for item, *rating in Rating.objects.filter(user=user).values_list(
                    "item", "stars", "timestamp"
                )
                for batch, stars, timestamp in steps_behind(tuple(rating), rows[item])
            ),
            batch_size=1000,
        )
        for tagging in Tagging.objects.filter(user=user).select_related("tag"):
            live = [row for row in rows[tagging.item_id] if row.batch.stage == "applied"]
            if adders := {row.batch_id for row in live if tagging.pk in (row.added_taggings or ())}:
                others = {row.batch_id for row in live if tagging.tag.name in (row.tags or ())}
                Tagging.objects.filter(pk=tagging.pk).update(added_by_imports=sorted(adders | others))
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table that has checks pending


def steps_behind(rating: Any, rows: list[Any]) -> list[Any]:
    """(import, stars, timestamp), the earliest first: back from the rating, through what each row replaced."""
    steps: list[Any] = []
    standing = rating
    while rating[0]:
        alike = [
            row for row in rows if row.kind == "unchanged" and (row.old_stars, row.old_timestamp) == rating
        ]
        writers = [row for row in rows if row.kind != "unchanged" and (row.stars, row.timestamp) == rating]
        if not steps:  # an undone import is behind a rating only where another had replaced it
            writers.sort(key=lambda row: row.batch.stage != "applied")
        for row in alike + writers[:1]:
            if row.batch.stage == "applied":
                steps.append((row.batch_id, row.stars, row.timestamp))
        if not writers or not steps:
            steps += [(None, *rating)] if steps else []
            break
        # One import has several rows for a film if films were merged. The later of their old ratings stays.
        twins = [row for row in rows if row.batch_id == writers[0].batch_id]
        last = max(twins, key=lambda row: (row.old_stars is not None, row.old_timestamp))
        rating, rows = (last.old_stars, last.old_timestamp), [row for row in rows if row not in twins + alike]
        # Imports are mostly applied in the order in which they were sent.
        rows.sort(key=lambda row: (row.batch_id > last.batch_id, -row.batch_id))
    # The same stars again keep the earlier date, which an undone import in between may have replaced.
    if same := len(list(takewhile(lambda step: step[1] == standing[0], steps))):
        steps[same - 1] = (steps[same - 1][0], *standing)
    return steps[::-1]


class Migration(migrations.Migration):
    dependencies = [
        ("survey", "0007_private_by_default"),
    ]

    operations = [
        migrations.AddField(
            model_name="ratingimport",
            name="column",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="ratingimport",
            name="digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="ratingimport",
            name="question",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="ratingimport",
            name="replace_newer",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="ratingimport",
            name="scale",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="tagging",
            name="added_by_imports",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="ratingimport",
            name="stage",
            field=models.CharField(
                choices=[
                    ("reading", "Being read"),
                    ("failed", "Could not be read"),
                    ("question", "Needs an answer"),
                    ("preview", "Waiting for you"),
                    ("applied", "Imported"),
                    ("undone", "Undone"),
                ],
                default="reading",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="RatingStep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stars", models.FloatField()),
                ("timestamp", models.BigIntegerField()),
                ("as_of", models.BigIntegerField()),
                ("branch", models.TextField(blank=True)),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="steps",
                        to="survey.ratingimport",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="survey.item"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rating_steps",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RunPython(trace_applied_imports, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name="importrow",
            name="added_taggings",
        ),
    ]
