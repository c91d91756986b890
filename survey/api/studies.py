from typing import Any

from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request


class OutsideStudies(IsAuthenticated):
    """For endpoints that recommend, which would let a participant around their assignment."""

    message = "You are taking part in a study. Until you finish or withdraw, your list is at /study/."

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and not getattr(request.user, "active_study_id", None)
