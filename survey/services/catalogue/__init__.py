"""What editors do to films, tags and genres. Each is one transaction, and reaches the recommendations."""

from survey.services.catalogue.films import check_deletable, merge_films, set_retired
from survey.services.catalogue.labels import merge_tags, rename_genre, rename_tag
from survey.services.catalogue.rows import delete, save
