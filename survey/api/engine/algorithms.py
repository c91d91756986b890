from typing import Any

from rest_framework import serializers
from rest_framework.generics import ListAPIView

from recommender import registry
from survey.api.base import Endpoint
from survey.services.engine import algorithm_choice


class AlgorithmSerializer(serializers.Serializer):
    name = serializers.CharField()
    label: Any = serializers.CharField()
    summary = serializers.CharField()
    default = serializers.BooleanField()


class AlgorithmList(ListAPIView, Endpoint):
    """What `algorithm` can be."""

    serializer_class = AlgorithmSerializer

    def get_queryset(self) -> Any:
        default = algorithm_choice.default()
        return [
            {"name": name, "label": kind.label, "summary": kind.summary, "default": name == default}
            for name, kind in registry.ALGORITHMS.items()
        ]
