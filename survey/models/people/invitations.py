from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from survey.models.people.users import User


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> "InvitationQuerySet":
        return self.filter(user=None, revoked=False, expires__gt=timezone.now())


class Invitation(models.Model):
    """The token is not stored. Making it from `seed` takes the secret key, which is not in the database."""

    class Mail(models.TextChoices):
        NONE = "", _("Not mailed")
        WAITING = "waiting", _("Waiting")
        UNSURE = "unsure", _("May not have been sent")
        SENT = "sent", _("Sent")
        REFUSED = "refused", _("Refused by the mail server")

    name = models.CharField(max_length=150, blank=True)
    email = models.EmailField(blank=True)
    next_url = models.CharField(max_length=500, blank=True)
    seed = models.CharField(max_length=32, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    invited_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="invitations")
    created = models.DateTimeField(_("invited"), auto_now_add=True)
    expires = models.DateTimeField()
    revoked = models.BooleanField(default=False)
    mail = models.CharField(max_length=10, choices=Mail, default=Mail.NONE, blank=True)

    objects = InvitationQuerySet.as_manager()
    link = ""  # known only to the instance that was just issued

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Invitation {self.pk}"  # the admin's history keeps this, so it names nobody
