"""What people ask of their lists, beyond their ratings."""

from django.db import models

from recommender.steering import ADVENTURE_SPREADS, Lean
from survey.models.catalogue.films import TAG_LENGTH, Item
from survey.models.people.users import User


class Choice(models.Model):
    # The ids of the person's imports that brought it, in the order applied. It goes when all are undone.
    added_by_imports = models.JSONField(null=True, editable=False)

    class Meta:
        abstract = True


class Steering(Choice):
    """Only people who have steered have one, so that one query settles it for everyone else."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="steering")
    adventure = models.SmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(adventure__in=list(ADVENTURE_SPREADS)), name="adventure_at_a_stop"
            )
        ]


class SteeredTag(Choice):
    steering = models.ForeignKey(Steering, models.CASCADE, db_index=False, related_name="tags")
    tag = models.CharField(max_length=TAG_LENGTH)  # by name, because genres count as tags
    lean = models.CharField(max_length=5, choices=[(lean.value, lean.value) for lean in Lean])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["steering", "tag"], name="one_lean_per_tag")]


class Dismissal(Choice):
    """Not interested: the film leaves this person's lists, and says nothing about their taste."""

    steering = models.ForeignKey(Steering, models.CASCADE, db_index=False, related_name="dismissals")
    item = models.ForeignKey(Item, models.CASCADE, verbose_name="film", related_name="dismissals")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["steering", "item"], name="one_dismissal_per_item")]
