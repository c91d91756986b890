import django.core.validators
import django.db.models.deletion
import survey.models.ratings
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('survey', '0012_renamed_signals'),
    ]

    operations = [
        migrations.CreateModel(
            name='LookupSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('contact', models.CharField(max_length=200)),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='acclaim',
            field=models.FloatField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='item',
            name='awaits_review',
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name='item',
            name='countries',
            field=models.TextField(blank=True, db_default='', default='', help_text='One a line.'),
        ),
        migrations.AddField(
            model_name='item',
            name='edited',
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name='item',
            name='fame',
            field=models.FloatField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='item',
            name='looked_up',
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='item',
            name='private',
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name='item',
            name='runtime',
            field=models.PositiveSmallIntegerField(blank=True, help_text='In minutes.', null=True, validators=[django.core.validators.MaxValueValidator(6000)]),
        ),
        migrations.AddField(
            model_name='item',
            name='synopsis',
            field=models.TextField(blank=True, db_default='', default=''),
        ),
        migrations.AddField(
            model_name='item',
            name='synopsis_url',
            field=models.URLField(blank=True, db_default='', default='', help_text='The Wikipedia article that the synopsis is from, if any.', max_length=2000, validators=[django.core.validators.URLValidator(['http', 'https'])], verbose_name='synopsis URL'),
        ),
        migrations.AddField(
            model_name='item',
            name='wikidata_number',
            field=models.PositiveBigIntegerField(blank=True, null=True, unique=True, verbose_name='Wikidata id'),
        ),
        migrations.AddField(
            model_name='watchlist',
            name='added_by_imports',
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.CreateModel(
            name='AddedFilm',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('timestamp', models.BigIntegerField(default=survey.models.ratings.unix_now, editable=False)),
                ('added_by_imports', models.JSONField(editable=False, null=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='survey.item', verbose_name='film')),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'default_related_name': 'added_films',
                'constraints': [models.UniqueConstraint(fields=('user', 'item'), name='added_once_per_item')],
            },
        ),
        migrations.CreateModel(
            name='Credit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('director', 'Director'), ('cast', 'Cast')], max_length=10)),
                ('name', models.CharField(max_length=200)),
                ('folded_name', models.CharField(db_index=True, max_length=200)),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='credits', to='survey.item')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(fields=('item', 'role', 'folded_name'), name='credit_once_per_role')],
            },
        ),
        migrations.CreateModel(
            name='Seen',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('timestamp', models.BigIntegerField(default=survey.models.ratings.unix_now, editable=False)),
                ('added_by_imports', models.JSONField(editable=False, null=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='survey.item', verbose_name='film')),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'seen film',
                'default_related_name': 'seen',
                'constraints': [models.UniqueConstraint(fields=('user', 'item'), name='seen_once_per_item')],
            },
        ),
    ]
