"""The thesis's derived tables, as views: every row of a user's WTags changes with each rating."""

from typing import Any

from django.db import connections, models

from survey.models.catalogue.films import TAG_LENGTH, Item, Tag
from survey.models.people.users import User
from survey.models.ratings import AGREEING_PEOPLE

# A film's tags: its genres, its keywords, and the tags that people have put on it in public.
_FILM_TAGS = (
    """
    SELECT link.item_id, genre.tag
    FROM survey_genreditem link JOIN survey_genre genre ON genre.id = link.genre_id
    """,
    f"""
    SELECT link.item_id, tag.name AS tag
    FROM survey_taggeditem link JOIN survey_tag tag ON tag.id = link.tag_id
    WHERE tag.status <> '{Tag.Status.HIDDEN}'
    """,
    f"""
    SELECT link.item_id, tag.name AS tag
    FROM survey_tagging link JOIN survey_tag tag ON tag.id = link.tag_id
    WHERE tag.status <> '{Tag.Status.HIDDEN}' AND (
        link.imported OR tag.status = '{Tag.Status.APPROVED}' OR {AGREEING_PEOPLE} <= (
            SELECT COUNT(*) FROM survey_tagging same
            WHERE same.item_id = link.item_id AND same.tag_id = link.tag_id
        )
    )
    """,
)
_WEIGHTS = """
    SELECT user_id, item_id, stars / SQRT(SUM(stars * stars) OVER own) AS weight,
           stars * COUNT(*) OVER own >= SUM(stars) OVER own AS positive
    FROM survey_rating WINDOW own AS (PARTITION BY user_id)
"""
# Each source is joined to the ratings by itself, or one person's rows would cost the whole catalogue's tags.
# SQLite starts from the left of a CROSS JOIN, and passes a filter into UNION ALL but not always into UNION.
_WEIGHTED_TAGS = "UNION ALL".join(
    f"""
    SELECT rating.user_id, rating.item_id, film.tag, rating.weight, rating.positive
    FROM ({_WEIGHTS}) rating CROSS JOIN ({tags}) film WHERE film.item_id = rating.item_id
    """
    for tags in _FILM_TAGS
)
VIEWS = {
    "survey_itemtag": "UNION".join(_FILM_TAGS),
    "survey_wtag": f"SELECT DISTINCT * FROM ({_WEIGHTED_TAGS}) weighted",
    # A window, since SQLite would group everyone's rows before it filtered them.
    "survey_tagmeanweight": """
        SELECT user_id, tag, positive, negative,
               (COALESCE(positive, negative) + COALESCE(negative, positive)) / 2 AS overall
        FROM (
            SELECT DISTINCT user_id, tag,
                   AVG(weight) FILTER (WHERE positive) OVER same AS positive,
                   AVG(weight) FILTER (WHERE NOT positive) OVER same AS negative
            FROM survey_wtag WINDOW same AS (PARTITION BY user_id, tag)
        ) means
    """,
}


def drop_views(using: str, **_: Any) -> None:
    """Before migrating: on SQLite a view breaks any migration of the tables under it."""
    with connections[using].cursor() as cursor:
        for name in reversed(VIEWS):
            cursor.execute(f"DROP VIEW IF EXISTS {name}")


def create_views(using: str, **_: Any) -> None:
    drop_views(using)
    if "survey_rating" in connections[using].introspection.table_names():
        with connections[using].cursor() as cursor:
            for name, query in VIEWS.items():
                cursor.execute(f"CREATE VIEW {name} AS {query}")


class ItemTag(models.Model):
    """A film's tags as the models see them, genres included."""

    pk = models.CompositePrimaryKey("item", "tag")
    item = models.ForeignKey(Item, models.DO_NOTHING, related_name="+")
    tag = models.CharField(max_length=TAG_LENGTH)

    class Meta:
        managed = False


class WTag(models.Model):
    """A rating over the length of its rater's rating vector, for each tag of the film."""

    pk = models.CompositePrimaryKey("user", "item", "tag")
    user = models.ForeignKey(User, models.DO_NOTHING, related_name="+")
    item = models.ForeignKey(Item, models.DO_NOTHING, related_name="+")
    tag = models.CharField(max_length=TAG_LENGTH)
    weight = models.FloatField()
    positive = models.BooleanField()

    class Meta:
        managed = False


class TagMeanWeight(models.Model):
    """The thesis's Tags_M_Weights: a tag's mean weight in each class, and the mean of those."""

    pk = models.CompositePrimaryKey("user", "tag")
    user = models.ForeignKey(User, models.DO_NOTHING, related_name="+")
    tag = models.CharField(max_length=TAG_LENGTH)
    positive = models.FloatField(null=True)
    negative = models.FloatField(null=True)
    overall = models.FloatField()

    class Meta:
        managed = False
