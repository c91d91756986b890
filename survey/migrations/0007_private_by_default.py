from typing import Any

from django.db import migrations, models


def forget_what_private_ratings_made(apps: Any, schema_editor: Any) -> None:
    """Nobody shares yet, and all of this was worked out from everyone's ratings. The next build renews it."""
    for name in ("StoredList", "StoredModel", "StoredPatterns"):
        apps.get_model("survey", name).objects.all().delete()
    members_films = apps.get_model("survey", "Rating").objects.filter(user__source=None).values("item")
    apps.get_model("survey", "Item").objects.filter(pk__in=members_films).update(rating_count=0)
    apps.get_model("survey", "SiteState").objects.update(snapshot_folder="", tunings={}, tuned_at=None)


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0006_posters_only'),
    ]

    operations = [
        migrations.AddField(
            model_name='sitestate',
            name='build_attempts',
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='sitestate',
            name='build_error',
            field=models.TextField(blank=True, db_default=''),
        ),
        migrations.AddField(
            model_name='sitestate',
            name='build_tried_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.RunPython(forget_what_private_ratings_made, migrations.RunPython.noop),
    ]
