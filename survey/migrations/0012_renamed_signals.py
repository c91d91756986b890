from typing import Any

from django.db import migrations


def tune_again(apps: Any, schema_editor: Any) -> None:
    """Tunings are stored by signal, and five of `hybrid`'s have new names. The next build renews them."""
    apps.get_model("survey", "SiteState").objects.update(snapshot_folder="", tunings={}, tuned_at=None)


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0011_approved_taggings'),
    ]

    operations = [
        migrations.RunPython(tune_again, migrations.RunPython.noop),
    ]
