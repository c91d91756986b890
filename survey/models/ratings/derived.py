"""The thesis's derived tables, as views: every row of a user's WTags changes with each rating."""

from typing import Any

from django.db import connections, models

from survey.models.catalogue.films import TAG_LENGTH, Item, Tag
from survey.models.people.users import User
from survey.models.ratings import AGREEING_PEOPLE

VIEWS = {
    "survey_itemtag": f"""
        SELECT link.item_id, genre.tag
        FROM survey_genreditem link JOIN survey_genre genre ON genre.id = link.genre_id
        UNION
        SELECT link.item_id, tag.name
        FROM survey_taggeditem link JOIN survey_tag tag ON tag.id = link.tag_id
        WHERE tag.status <> '{Tag.Status.HIDDEN}'
        UNION
        SELECT link.item_id, tag.name
        FROM survey_tagging link JOIN survey_tag tag ON tag.id = link.tag_id
        WHERE tag.status <> '{Tag.Status.HIDDEN}' AND (
            link.imported OR tag.status = '{Tag.Status.APPROVED}' OR {AGREEING_PEOPLE} <= (
                SELECT COUNT(*) FROM survey_tagging same
                WHERE same.item_id = link.item_id AND same.tag_id = link.tag_id
            )
        )
    """,
    "survey_wtag": """
        SELECT rating.user_id, rating.item_id, item_tag.tag,
               rating.stars / SQRT(rating.squares) AS weight,
               rating.stars * rating.ratings >= rating.total AS positive
        FROM (
            SELECT user_id, item_id, stars, COUNT(*) OVER own AS ratings,
                   SUM(stars) OVER own AS total, SUM(stars * stars) OVER own AS squares
            FROM survey_rating WINDOW own AS (PARTITION BY user_id)
        ) rating
        JOIN survey_itemtag item_tag ON item_tag.item_id = rating.item_id
    """,
    "survey_tagmeanweight": """
        SELECT user_id, tag, positive, negative,
               (COALESCE(positive, negative) + COALESCE(negative, positive)) / 2 AS overall
        FROM (
            SELECT user_id, tag,
                   AVG(weight) FILTER (WHERE positive) AS positive,
                   AVG(weight) FILTER (WHERE NOT positive) AS negative
            FROM survey_wtag GROUP BY user_id, tag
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
