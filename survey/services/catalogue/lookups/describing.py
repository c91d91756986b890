"""An entity as the facts of a film."""

from collections.abc import Iterable
from dataclasses import replace

from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import entities
from survey.services.catalogue.lookups.entities import Entity
from survey.services.catalogue.lookups.vocabulary import Vocabulary

# How many values of each property are read.
DIRECTORS = {entities.DIRECTOR: 4}
DETAILS = DIRECTORS | {entities.CAST: 6, entities.VOICES: 6, entities.COUNTRY: 5}
THEMES = {
    entities.GENRE: 15,
    entities.SUBJECT: 10,
    entities.SETTING: 2,
    entities.COLOUR: 2,
    entities.LANGUAGE: 3,
}
MOST_OTHER_TITLES = 5


def to_be_named(film: Entity, properties: dict[str, int]) -> list[int]:
    return [number for name, most in properties.items() for number in film.items(name)[:most]]


def details(film: Entity, labels: dict[int, str]) -> Facts:
    title, *others = film.titles
    return Facts(
        title=title,
        other_titles=others[:MOST_OTHER_TITLES],
        year=_first(film.years),
        wikidata_number=film.number,
        imdb_number=_first(film.imdb_numbers),
        tmdb_id=_first(film.tmdb_ids),
        runtime=film.runtime,
        directors=_names(film, entities.DIRECTOR, labels),
        cast=_names(film, entities.CAST, labels) or _names(film, entities.VOICES, labels),
        countries=_names(film, entities.COUNTRY, labels),
    )


def with_tags(film: Entity, labels: dict[int, str], vocabulary: Vocabulary) -> Facts:
    genres = _names(film, entities.GENRE, labels)
    genres += filter(None, map(entities.FILM_CLASSES.get, film.items(entities.INSTANCE_OF)))
    others = _names(film, entities.SUBJECT, labels) + _names(film, entities.SETTING, labels)
    if _names(film, entities.COLOUR, labels) == ["black-and-white"]:
        others.append("black and white")
    if (languages := _names(film, entities.LANGUAGE, labels)) and "English" not in " ".join(languages):
        others += ["not in english", languages[0], f"{languages[0]} language"]
    others += [f"made in the {year // 10}0s" for year in film.years[:1]]
    return replace(
        details(film, labels),
        genres=vocabulary.genres(genres),
        tags=vocabulary.tags(genres, others),
    )


def _names(film: Entity, name: str, labels: dict[int, str]) -> list[str]:
    return [labels[number] for number in film.items(name)[: (DETAILS | THEMES)[name]] if number in labels]


def _first(values: Iterable[int]) -> int | None:
    return next(iter(values), None)
