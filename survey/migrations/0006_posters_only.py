from typing import Any

from django.db import migrations, models
from django.db.models import Exists, F, OuterRef


def drop_tmdb_keywords(apps: Any, schema_editor: Any) -> None:
    """TMDB's terms bar machine learning, so its keywords go, with all that was computed from them."""
    connection = schema_editor.connection

    def rows(name: str) -> Any:
        return apps.get_model("survey", name).objects.using(connection.alias)

    links = rows("TaggedItem").filter(from_tmdb=True)
    if not links.exists():
        return
    word = {"tag": OuterRef("pk")}
    rows("Tag").filter(
        ~Exists(rows("TaggedItem").filter(**word, from_tmdb=False)),
        ~Exists(rows("Tagging").filter(**word)),
        ~Exists(rows("TagAlias").filter(**word)),
        ~Exists(rows("SteeredTag").filter(tag=OuterRef("name"))),
        pk__in=links.values("tag"),
        status="",
    ).delete()
    links.delete()
    for name in ("StoredModel", "StoredPatterns", "StoredList"):
        rows(name).delete()
    rows("User").update(version=F("version") + 1)
    # With no folder, the old snapshot is not served while the next one builds.
    rows("SiteState").update(
        changes=F("changes") + 1, catalogue_changes=F("catalogue_changes") + 1, snapshot_folder="", tuned_at=None
    )
    rows("Job").filter(kind="export_data", status="done").update(
        status="failed", error="This export held keywords from TMDB, which may not be passed on. Export again."
    )
    if connection.vendor == "postgresql":
        connection.check_constraints()  # no table can be altered while its checks are pending


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0005_forwarded_attempts'),
    ]

    operations = [
        migrations.RunPython(drop_tmdb_keywords, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name='taggeditem',
            name='from_tmdb',
        ),
        migrations.AddField(
            model_name='item',
            name='shows_tmdb_image',
            field=models.GeneratedField(db_persist=True, expression=models.Q(('upload_digest', ''), models.Q(('image_url__contains', '://image.tmdb.org/'), models.Q(('image_url', ''), ('tmdb_image_url__gt', '')), _connector='OR')), output_field=models.BooleanField()),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('shows_tmdb_image', True)), fields=['id'], name='item_with_tmdb_image'),
        ),
    ]
