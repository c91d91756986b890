"""Films, tags, search, browsing, posters and data sets. Each edit named here is one transaction."""

from survey.services.catalogue.films import check_deletable, merge_films, set_retired
from survey.services.catalogue.labels import merge_tags, rename_genre, rename_tag
from survey.services.catalogue.saving import delete, save
