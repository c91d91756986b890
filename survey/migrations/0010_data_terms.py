from django.apps.registry import Apps
from django.db import migrations, models


NOT_KEPT = (
    "It was imported before tagrec kept terms, so see those that it came with. MovieLens data is for "
    "research only, and its 100K, 1M, 10M and 25M sets may not be redistributed."
)


def name_earlier_imports(apps: Apps, schema_editor: object) -> None:
    sources = apps.get_model("survey", "RaterSource").objects.filter(simulated=False).order_by("pk")
    for name in sources.values_list("name", flat=True):
        apps.get_model("survey", "DataTerms").objects.get_or_create(
            name=" ".join(name.split()), text=NOT_KEPT
        )


class Migration(migrations.Migration):
    dependencies = [
        ("survey", "0009_study_faults_and_merges"),
    ]

    operations = [
        migrations.CreateModel(
            name="DataTerms",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("text", models.TextField()),
            ],
            options={
                "verbose_name_plural": "data terms",
                "ordering": ["id"],
            },
        ),
        migrations.RunPython(name_earlier_imports, migrations.RunPython.noop),
    ]
