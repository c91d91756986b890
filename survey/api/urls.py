from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from survey.api import items, model, ratings, recommendations, tags

app_name = "api"
urlpatterns = [
    path("items/", items.ItemList.as_view(), name="items"),
    path("items/<int:pk>/", items.ItemDetail.as_view(), name="item"),
    path("ratings/", ratings.RatingList.as_view(), name="ratings"),
    path("ratings/<int:item_id>/", ratings.RatingDetail.as_view(), name="rating"),
    path("tags/", tags.TagList.as_view(), name="tags"),
    path("taggings/", tags.TaggingList.as_view(), name="taggings"),
    path("taggings/<int:pk>/", tags.TaggingDetail.as_view(), name="tagging"),
    path("recommendations/", recommendations.RecommendationList.as_view(), name="recommendations"),
    path("model/", model.ModelDetail.as_view(), name="model"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
]
