from typing import Any

from django.db import migrations, models


def mark_rewatches(apps: Any, schema_editor: Any) -> None:
    earlier = apps.get_model("survey", "Rating").objects.filter(
        user=models.OuterRef("user"), item=models.OuterRef("item"), timestamp__lt=models.OuterRef("timestamp")
    )
    apps.get_model("survey", "Watchlist").objects.filter(models.Exists(earlier)).update(again=True)


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0003_shares_ratings'),
    ]

    operations = [
        migrations.AddField(
            model_name='watchlist',
            name='again',
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.RunPython(mark_rewatches, migrations.RunPython.noop),
    ]
