from django.contrib.auth.views import PasswordResetConfirmView
from django.urls import path

from survey.views import health

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("password/set/<uidb64>/<token>/", PasswordResetConfirmView.as_view(), name="set-password"),
]
