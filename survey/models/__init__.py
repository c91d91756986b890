from survey.models.catalogue.credits import Credit
from survey.models.catalogue.data_terms import DataTerms
from survey.models.catalogue.films import Genre, GenredItem, Item, ItemAlias, Tag, TaggedItem
from survey.models.catalogue.lookups import LookupSettings, LookupTrouble, PendingLookup
from survey.models.catalogue.posters import Poster
from survey.models.catalogue.spellings import GenreAlias, TagAlias
from survey.models.engine import results, state  # only the engine may use them
from survey.models.jobs import Job
from survey.models.people.attempts import Attempt
from survey.models.people.invitations import Invitation
from survey.models.people.revocations import Revocation
from survey.models.people.users import ApiToken, RaterSource, User
from survey.models.ratings import Rating, Tagging
from survey.models.ratings.added_films import AddedFilm
from survey.models.ratings.derived import ItemTag, TagMeanWeight, WTag
from survey.models.ratings.imports import ImportRow, RatingImport
from survey.models.ratings.seen import Seen
from survey.models.ratings.steering import Dismissal, SteeredTag, Steering
from survey.models.ratings.unseen import Unseen
from survey.models.ratings.watchlist import Watchlist
from survey.models.studies import Impression, Participant, Study, StudyFilm
