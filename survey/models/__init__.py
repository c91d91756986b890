from survey.models.catalogue import Genre, GenredItem, Item, ItemAlias, Tag, TaggedItem
from survey.models.derived import ItemTag, TagMeanWeight, WTag
from survey.models.people import ApiToken, RaterSource, User
from survey.models.ratings import Rating, Tagging
from survey.models.results import StoredList, StoredModel, StoredPatterns
from survey.models.state import SiteState

__all__ = [
    "ApiToken",
    "Genre",
    "GenredItem",
    "Item",
    "ItemAlias",
    "ItemTag",
    "RaterSource",
    "Rating",
    "SiteState",
    "StoredList",
    "StoredModel",
    "StoredPatterns",
    "Tag",
    "TagMeanWeight",
    "TaggedItem",
    "Tagging",
    "User",
    "WTag",
]
