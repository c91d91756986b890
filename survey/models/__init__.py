from survey.models.attempts import Attempt
from survey.models.catalogue import Genre, GenredItem, Item, ItemAlias, Tag, TaggedItem
from survey.models.data_terms import DataTerms
from survey.models.derived import ItemTag, TagMeanWeight, WTag
from survey.models.invitations import Invitation
from survey.models.jobs import Job
from survey.models.people import ApiToken, RaterSource, User
from survey.models.posters import Poster
from survey.models.rating_imports import ImportRow, RatingImport
from survey.models.ratings import Rating, Tagging
from survey.models.results import StoredList, StoredModel, StoredPatterns
from survey.models.revocations import Revocation
from survey.models.spellings import GenreAlias, TagAlias
from survey.models.state import SiteState
from survey.models.steering import Dismissal, SteeredTag, Steering
from survey.models.studies import Impression, Participant, Study, StudyFilm
from survey.models.unseen import Unseen
from survey.models.watchlist import Watchlist

__all__ = [
    "ApiToken",
    "Attempt",
    "DataTerms",
    "Dismissal",
    "Genre",
    "GenreAlias",
    "GenredItem",
    "ImportRow",
    "Impression",
    "Invitation",
    "Item",
    "ItemAlias",
    "ItemTag",
    "Job",
    "Participant",
    "Poster",
    "RaterSource",
    "Rating",
    "RatingImport",
    "Revocation",
    "SiteState",
    "SteeredTag",
    "Steering",
    "StoredList",
    "StoredModel",
    "StoredPatterns",
    "Study",
    "StudyFilm",
    "Tag",
    "TagAlias",
    "TagMeanWeight",
    "TaggedItem",
    "Tagging",
    "Unseen",
    "User",
    "WTag",
    "Watchlist",
]
