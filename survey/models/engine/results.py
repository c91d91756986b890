"""What workers compute for each person. All of it can be computed again."""

from django.db import models

from survey.models.people.users import User


class Result(models.Model):
    version = models.BigIntegerField()  # the user's
    snapshot = models.BigIntegerField()

    class Meta:
        abstract = True


class StoredModel(Result):
    """The collaborative model. Each field maps "positive" and "negative" to that class's part."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="stored_model")
    initial = models.JSONField()  # tags
    enriched = models.JSONField()  # tags
    neighbours = models.JSONField()  # {"users": ids, "similarities": numbers}


class StoredPatterns(Result):
    """The patterns that the model page lists, own and enriched."""

    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    support = models.PositiveSmallIntegerField()  # per cent
    classes = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "support"], name="patterns_once_per_support")]


class StoredList(Result):
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    algorithm = models.CharField(max_length=50)
    ranking = models.BinaryField()  # (item id, score) records, best first

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "algorithm"], name="list_once_per_algorithm")]
