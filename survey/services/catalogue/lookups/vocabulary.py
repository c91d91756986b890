"""Wikidata's thousands of genres and subjects, put into the words that the site already uses."""

import re
from collections.abc import Iterable

from recommender.titles.normalising import fold
from survey.models import Genre, ItemTag, Tag
from survey.models.catalogue.spellings import genre_respellings, tag_respellings

# The usual genres, and the words that stand for each in Wikidata's. Only these can be new to a site.
GENRES = {
    "action": "action",
    "adventure": "adventure",
    "animation": "animated|animation|anime",
    "children": "childrens|family(?! drama)",
    "comedy": "comedy|tragicomedy|parody",
    "crime": "crime|gangster|heist",
    "documentary": "documentary",
    "drama": "drama|melodrama|tragicomedy",
    "fantasy": "fantasy",
    "film-noir": "film noir",
    "horror": "horror|slasher",
    "musical": "musical",
    "mystery": "mystery",
    "romance": "romance|romantic",
    "sci-fi": "science fiction|science fantasy",
    "thriller": "thriller",
    "war": "war",
    "western": "western",
}
# Names that mean the same on a film. The first that the site has is used.
SYNONYMS = [
    ("sci fi", "science fiction"),
    ("children", "childrens"),
    ("dark comedy", "black comedy"),
    ("biography", "biographical", "biopic"),
    ("history", "historical"),
    ("dystopia", "dystopian"),
    ("post apocalyptic", "apocalyptic"),
    ("satire", "satirical"),
    ("lgbtq", "lgbt", "lgbtq related", "lgbt related"),
    ("road trip", "road"),
    ("arthouse", "art house"),
    ("indie", "independent"),
    ("politics", "political"),
    ("suspenseful", "suspense"),
    ("costume drama", "period drama"),
    ("mock documentary", "mockumentary"),
    ("courtroom", "trial", "legal"),
    ("infidelity", "adultery"),
    ("based on a book", "based on a novel", "based on literature"),
    ("true story", "based on a true story", "based on actual events"),
    ("artificial intelligence", "robots and ai", "robot"),
    ("aliens", "alien invasion", "extraterrestrial life"),
    ("holocaust", "the holocaust"),
    ("new york", "new york city"),
]
MOST_TAGS = 15
_KIND = re.compile(r"^film (?=based )| (?:film|movie|cinema|story|(?<!science )fiction)$")
_GENRE_WORDS = re.compile(rf"\b(?:{'|'.join(GENRES.values())})\b")


class Vocabulary:
    """Only what every member can see counts, or a film's new tag would give away someone's private one."""

    def __init__(self) -> None:
        genres = {name: name for name in Genre.objects.values_list("tag", flat=True)}
        public = set(ItemTag.objects.filter(item__private=False).values_list("tag", flat=True).distinct())
        tags = {name: name for name in sorted(public - genres.keys())}
        former = {old: new for old, new in tag_respellings().items() if new in tags}
        self._genres = {fold(old): new for old, new in (genre_respellings() | genres).items()}
        self._tags = {fold(old): new for old, new in (former | tags).items()}
        self._hidden = set(Tag.objects.filter(status=Tag.Status.HIDDEN).values_list("name", flat=True))

    def genres(self, labels: Iterable[str]) -> list[str]:
        found = []
        for label in map(fold, labels):
            usual = [name for name, words in GENRES.items() if re.search(rf"\b(?:{words})\b", label)]
            found += [_known(fold(name), self._genres) or name for name in usual]
            found.append(_known(_KIND.sub("", label), self._genres))
        return [name for name in dict.fromkeys(found) if name and name not in self._hidden]

    def tags(self, genres: Iterable[str], others: Iterable[str]) -> list[str]:
        """From "psychological horror film" comes that tag, or else "psychological"."""
        found = []
        for label in map(fold, genres):
            phrase = _KIND.sub("", label)
            rest = " ".join(_GENRE_WORDS.sub("", phrase).split())
            # A "family film" is not about a family.
            tried = ["family viewing"] if phrase == "family" else [label, phrase, rest]
            found.append(next(filter(None, (_known(name, self._tags) for name in tried)), ""))
        found += [_known(fold(label), self._tags) for label in others]
        return list(dict.fromkeys(filter(None, found)))[:MOST_TAGS]


def _known(name: str, names: dict[str, str]) -> str:
    synonyms = [other for group in SYNONYMS if name in group for other in group]
    spellings = [name, *synonyms, f"{name}s", name.removesuffix("s")] if name else []
    return next((names[spelling] for spelling in spellings if spelling in names), "")
