import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("survey", "0014_shelf_notes"),
    ]

    operations = [
        migrations.CreateModel(
            name="LookupTrouble",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("service", models.CharField(max_length=20, unique=True)),
                ("cause", models.CharField(max_length=200)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("retry_at", models.DateTimeField()),
                ("stops_everything", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="PendingLookup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("article", models.CharField(blank=True, max_length=500)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("due", models.DateTimeField()),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pending_lookup",
                        to="survey.item",
                    ),
                ),
            ],
        ),
    ]
