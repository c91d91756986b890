from django.urls import include, path

from survey.api import schema, taste
from survey.api.catalogue import credited, items, lookups, tags
from survey.api.engine import algorithms, recommendations
from survey.api.people import account
from survey.api.ratings import imports, own_tags, seen, stars, start, steering, watchlist

app_name = "api"
urlpatterns = [
    path("items/", items.ItemList.as_view(), name="items"),
    path("items/lookup/", lookups.Lookup.as_view(), name="lookup"),
    path("items/<int:pk>/", items.ItemDetail.as_view(), name="item"),
    path("items/<int:pk>/similar/", items.SimilarList.as_view(), name="similar"),
    path("items/<int:pk>/prediction/", recommendations.PredictionDetail.as_view(), name="prediction"),
    path("ratings/", stars.RatingList.as_view(), name="ratings"),
    path("ratings/<int:item_id>/", stars.RatingDetail.as_view(), name="rating"),
    path("seen/", seen.SeenList.as_view(), name="seen"),
    path("seen/<int:item_id>/", seen.SeenDetail.as_view(), name="seen-film"),
    path("watchlist/", watchlist.EntryList.as_view(), name="watchlist"),
    path("watchlist/<int:item_id>/", watchlist.EntryDetail.as_view(), name="watchlist-entry"),
    path("tags/", own_tags.TagList.as_view(), name="tags"),
    path("tags/facts/", tags.TagFacts.as_view(), name="tag-facts"),
    path("people/", credited.PersonList.as_view(), name="people"),
    path("genres/", tags.GenreList.as_view(), name="genres"),
    path("algorithms/", algorithms.AlgorithmList.as_view(), name="algorithms"),
    path("taggings/", own_tags.TaggingList.as_view(), name="taggings"),
    path("taggings/<int:pk>/", own_tags.TaggingDetail.as_view(), name="tagging"),
    path("recommendations/", recommendations.RecommendationList.as_view(), name="recommendations"),
    path("start/", start.Start.as_view(), name="start"),
    path("unseen/<int:item_id>/", start.UnseenDetail.as_view(), name="unseen"),
    path("steering/", steering.SteeringDetail.as_view(), name="steering"),
    path("steering/tags/", steering.SteeredTagList.as_view(), name="steered-tags"),
    path("dismissals/", steering.DismissalList.as_view(), name="dismissals"),
    path("dismissals/<int:item_id>/", steering.DismissalDetail.as_view(), name="dismissal"),
    path("model/", taste.ModelDetail.as_view(), name="model"),
    path("model/weights/", taste.MeanWeightList.as_view(), name="mean-weights"),
    path("model/weights/films/", taste.FilmWeightList.as_view(), name="film-weights"),
    path("account/", account.AccountDetail.as_view(), name="account"),
    path("account/export/", account.AccountExport.as_view(), name="account-export"),
    path("account/export/letterboxd/", account.LetterboxdExport.as_view(), name="account-letterboxd"),
    path("account/delete/", account.AccountDeletion.as_view(), name="account-delete"),
    path("tokens/", account.TokenList.as_view(), name="tokens"),
    path("tokens/<int:pk>/", account.TokenDetail.as_view(), name="token"),
    path("imports/", imports.ImportList.as_view(), name="imports"),
    path("imports/<int:pk>/", imports.ImportDetail.as_view(), name="import"),
    path("imports/<int:pk>/rows/", imports.RowList.as_view(), name="import-rows"),
    path("imports/<int:pk>/choices/", imports.Choices.as_view(), name="import-choices"),
    path("imports/<int:pk>/apply/", imports.Apply.as_view(), name="import-apply"),
    path("imports/<int:pk>/skipped/", imports.Skipped.as_view(), name="import-skipped"),
    path("imports/<int:pk>/undo/", imports.Undo.as_view(), name="import-undo"),
    path("staff/", include("survey.api.staff.urls")),
    path("schema/", schema.Schema.as_view(), name="schema"),
    path("docs/", schema.docs, name="docs"),
]
