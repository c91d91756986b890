import sys
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef

from recommender.shelf_notes import is_shelf_note


def hide_shelf_notes(apps: Any, schema_editor: Any) -> None:
    """Those that data sets brought and no editor has reviewed, as an import now would."""
    tags, keywords, taggings = (apps.get_model("survey", name).objects for name in ("Tag", "TaggedItem", "Tagging"))
    imported = tags.filter(
        Exists(keywords.filter(tag=OuterRef("pk")))
        | Exists(taggings.filter(tag=OuterRef("pk"), user__source__isnull=False)),
        status="",
    )
    notes = [pk for pk, name in imported.values_list("pk", "name") if is_shelf_note(name)]
    for pk in notes:
        tags.filter(pk=pk).update(status="hidden")
    if notes:
        apps.get_model("survey", "SiteState").objects.update(snapshot_folder="")
        sys.stderr.write(
            f"Hid {len(notes):,} tags that are shelf notes, such as 'own' or 'seen 2006'. "
            "An editor can show any of them again in the admin.\n"
        )


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0013_any_film'),
    ]

    operations = [
        migrations.RunPython(hide_shelf_notes, migrations.RunPython.noop),
    ]
