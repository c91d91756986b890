from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from recommender.dataset import fold_tag
from recommender.titles import normalising

TITLE_LENGTH, TAG_LENGTH, URL_LENGTH = 500, 200, 2000
YEARS = range(1000, 2201)
LONGEST_RUNTIME = 6000
web_address = URLValidator(["http", "https"])
TMDB_IMAGES = "://image.tmdb.org/"  # editors and data sets give such addresses too
TMDB_NOTICE = _(
    "This website uses TMDB and the TMDB APIs but is not endorsed, certified, or otherwise approved by TMDB."
)
WIKIPEDIA_NOTICE = _("From Wikipedia, under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/).")


class Genre(models.Model):
    name = models.CharField(max_length=TAG_LENGTH)
    tag = models.CharField(max_length=TAG_LENGTH, unique=True, editable=False)  # genres count as tags

    class Meta:
        ordering = ["tag"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.tag = fold_tag(self.name)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if Genre.objects.filter(tag=fold_tag(self.name)).exclude(pk=self.pk).exists():
            raise ValidationError({"name": _("That genre already exists.")})


class Tag(models.Model):
    class Status(models.TextChoices):
        UNREVIEWED = "", _("Not reviewed")
        APPROVED = "approved", _("Approved")
        HIDDEN = "hidden", _("Hidden")

    name = models.CharField(max_length=TAG_LENGTH, unique=True)
    status = models.CharField(
        max_length=10,
        choices=Status,
        default="",
        blank=True,
        help_text=_("An approved tag joins any film that it is put on. A hidden one counts nowhere."),
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name = fold_tag(self.name)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        self.name = fold_tag(self.name)


def merged_alias(item_id: int) -> str:
    return f"merged|{item_id}"


def imdb_alias(number: int) -> str:
    return f"imdb|{number}"


def wikidata_alias(number: int) -> str:
    return f"wikidata|{number}"


def title_alias(name: tuple[str, int | None], place: int) -> str:
    """`place` counts a data set's films of that title and year, from 1."""
    return f"title|{name[0][:TITLE_LENGTH]}|{name[1]}|{place}"


class ItemQuerySet(models.QuerySet["Item"]):
    def visible_to(self, user: Any) -> "ItemQuerySet":
        """Every film but those that are still private to other members."""
        has_it = models.Exists(user.added_films.filter(item=models.OuterRef("pk")))
        return self.filter(models.Q(private=False) | has_it)

    def known_as(self, item_id: int) -> "ItemQuerySet":
        """The film of that id or, if it has been merged, the one that stayed."""
        itself = Item.objects.filter(pk=item_id).values("pk")
        survivor = ItemAlias.objects.filter(key=merged_alias(item_id)).values("item")
        return self.filter(pk=Coalesce(itself, survivor, output_field=models.BigIntegerField()))


class Item(models.Model):
    title = models.CharField(max_length=TITLE_LENGTH)
    other_titles = models.TextField(blank=True, help_text=_("One a line. Search finds these too."))
    year = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(YEARS[0]), MaxValueValidator(YEARS[-1])]
    )
    imdb_number = models.PositiveBigIntegerField(_("IMDb id"), null=True, blank=True, unique=True)
    tmdb_id = models.PositiveIntegerField(
        _("TMDB id"), null=True, blank=True, validators=[MaxValueValidator(2**31 - 1)]
    )
    wikidata_number = models.PositiveBigIntegerField(_("Wikidata id"), null=True, blank=True, unique=True)
    runtime = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MaxValueValidator(LONGEST_RUNTIME)], help_text=_("In minutes.")
    )
    countries = models.TextField(blank=True, db_default="", default="", help_text=_("One a line."))
    synopsis = models.TextField(blank=True, db_default="", default="")
    synopsis_url = models.URLField(
        _("synopsis URL"),
        max_length=URL_LENGTH,
        blank=True,
        db_default="",
        default="",
        validators=[web_address],
        help_text=_("The Wikipedia article that the synopsis is from, if any."),
    )
    # A data set's estimates, which stand in for ratings until there are some.
    fame = models.FloatField(null=True, editable=False)  # in proportion to how many people have seen it
    acclaim = models.FloatField(null=True, editable=False)  # the stars that they give it
    page_url = models.URLField(
        _("page URL"),
        max_length=URL_LENGTH,
        blank=True,
        validators=[web_address],
        help_text=_("Leave it empty to link to IMDb."),
    )
    image_url = models.URLField(_("image URL"), max_length=URL_LENGTH, blank=True, validators=[web_address])
    upload_digest = models.CharField(max_length=16, default="", editable=False)  # of its Poster, if any
    tmdb_image_url = models.CharField(max_length=URL_LENGTH, default="", editable=False)
    tmdb_fetched = models.DateTimeField(null=True, editable=False, db_index=True)
    shows_tmdb_image = models.GeneratedField(
        expression=models.Q(upload_digest="")
        & (models.Q(image_url__contains=TMDB_IMAGES) | models.Q(image_url="", tmdb_image_url__gt="")),
        output_field=models.BooleanField(),
        db_persist=True,
    )
    retired = models.BooleanField(
        default=False, help_text=_("A retired film is no longer listed or recommended. Its ratings stay.")
    )
    awaits_review = models.BooleanField(default=False, db_default=False, editable=False)  # a member added it
    private = models.BooleanField(default=False, db_default=False, editable=False)  # to those who added it
    edited = models.BooleanField(default=False, db_default=False, editable=False)  # so nothing fills its gaps
    looked_up = models.DateTimeField(null=True, editable=False)
    genres = models.ManyToManyField(Genre, through="GenredItem", related_name="items", blank=True)
    tags = models.ManyToManyField(Tag, through="TaggedItem", related_name="items", blank=True)

    # Folded here, because neither database ignores accents and SQLite ignores case in ASCII only.
    search_text = models.TextField(editable=False)
    sort_title = models.CharField(max_length=TITLE_LENGTH, editable=False)
    # As of the last snapshot.
    rating_count = models.PositiveIntegerField(_("ratings"), default=0, editable=False)

    objects = ItemQuerySet.as_manager()

    class Meta:
        verbose_name = _("film")
        verbose_name_plural = _("films")
        indexes = [
            models.Index(fields=["sort_title", "id"], name="item_by_title"),
            models.Index(fields=["-rating_count", "id"], name="item_by_popularity"),
            # Every page asks whether there is one.
            models.Index(
                fields=["id"], condition=models.Q(shows_tmdb_image=True), name="item_with_tmdb_image"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.title} ({self.year})" if self.year else self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.fold_titles()
        super().save(*args, **kwargs)

    def fold_titles(self) -> None:
        self.search_text = "\n".join(map(normalising.fold, [self.title, *self.other_titles.splitlines()]))
        self.sort_title = normalising.sort_key(self.title)[:TITLE_LENGTH]

    @property
    def imdb_id(self) -> str | None:
        return normalising.imdb_code(self.imdb_number) if self.imdb_number else None

    @property
    def wikidata_id(self) -> str | None:
        return f"Q{self.wikidata_number}" if self.wikidata_number else None

    @property
    def country_names(self) -> list[str]:
        return self.countries.splitlines()

    @property
    def directors(self) -> list[str]:
        return self._credited("director")

    @property
    def cast(self) -> list[str]:
        return self._credited("cast")

    def _credited(self, role: str) -> list[str]:
        """In order of billing. Prefetch `credits` to spare a query for each role."""
        return [credit.name for credit in self.credits.all() if credit.role == role]

    @property
    def synopsis_notice(self) -> str:
        """What must be shown with its synopsis, beside a link to `synopsis_url`."""
        return str(WIKIPEDIA_NOTICE) if self.synopsis and self.synopsis_url else ""

    @property
    def poster_url(self) -> str:
        """The upload, else the image URL, else TMDB's. The CSP bars http, which data sets may bring."""
        if self.upload_digest:
            return reverse("poster", args=[self.pk, self.upload_digest])
        address = self.image_url or self.tmdb_image_url
        return f"https:{address[5:]}" if address[:5].lower() == "http:" else address

    @property
    def poster_notice(self) -> str:
        """What must be shown wherever its poster is."""
        return str(TMDB_NOTICE) if self.shows_tmdb_image else ""

    @property
    def link(self) -> str:
        return self.page_url or (f"https://www.imdb.com/title/{self.imdb_id}/" if self.imdb_number else "")


class ItemAlias(models.Model):
    """How a data set named a film, or its id before a merge, so that either still finds it."""

    key = models.CharField(max_length=TITLE_LENGTH + 50, unique=True)
    item = models.ForeignKey(Item, models.CASCADE, related_name="aliases")


class GenredItem(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, db_index=False)
    genre = models.ForeignKey(Genre, models.CASCADE)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "genre"], name="genre_once_per_item")]


class TaggedItem(models.Model):
    """A catalogue keyword: a tag with no author."""

    item = models.ForeignKey(Item, models.CASCADE, db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "tag"], name="tag_once_per_item")]
