from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from survey.api import items, model, ratings, recommendations, start, steering, tags, watchlist

app_name = "api"
urlpatterns = [
    path("items/", items.ItemList.as_view(), name="items"),
    path("items/<int:pk>/", items.ItemDetail.as_view(), name="item"),
    path("items/<int:pk>/similar/", items.SimilarList.as_view(), name="similar"),
    path("items/<int:pk>/prediction/", recommendations.PredictionDetail.as_view(), name="prediction"),
    path("ratings/", ratings.RatingList.as_view(), name="ratings"),
    path("ratings/<int:item_id>/", ratings.RatingDetail.as_view(), name="rating"),
    path("watchlist/", watchlist.EntryList.as_view(), name="watchlist"),
    path("watchlist/<int:item_id>/", watchlist.EntryDetail.as_view(), name="watchlist-entry"),
    path("tags/", tags.TagList.as_view(), name="tags"),
    path("taggings/", tags.TaggingList.as_view(), name="taggings"),
    path("taggings/<int:pk>/", tags.TaggingDetail.as_view(), name="tagging"),
    path("recommendations/", recommendations.RecommendationList.as_view(), name="recommendations"),
    path("start/", start.Start.as_view(), name="start"),
    path("unseen/<int:item_id>/", start.UnseenDetail.as_view(), name="unseen"),
    path("steering/", steering.SteeringDetail.as_view(), name="steering"),
    path("steering/tags/", steering.SteeredTagList.as_view(), name="steered-tags"),
    path("dismissals/", steering.DismissalList.as_view(), name="dismissals"),
    path("dismissals/<int:item_id>/", steering.DismissalDetail.as_view(), name="dismissal"),
    path("model/", model.ModelDetail.as_view(), name="model"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
]
