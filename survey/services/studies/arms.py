"""Running a study's algorithms, which may be plug-ins that fail in any way."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Study
from survey.services.engine.site import Site
from survey.services.operations import outages

logger = logging.getLogger(__name__)


class ArmFailed(InputError):
    """Its words name the algorithm, so they are for the study's owner only."""


@contextmanager
def running(algorithm: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if outages.is_outage(error):
            raise
        logger.exception("A study's algorithm %s failed", algorithm)
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise ArmFailed(
            _("The algorithm %(name)s cannot make lists here. %(cause)s")
            % {"name": algorithm, "cause": cause}
        ) from error


def try_out(study: Study) -> None:
    """Fit, store, load and score each one, as a participant's list will. Call it outside a transaction."""
    snapshot = Site.current().snapshot
    films = snapshot.data.catalogue.ids[: study.minimum_ratings].tolist()
    for algorithm in study.algorithms:
        with running(algorithm):
            snapshot.model(algorithm).score(snapshot.data.profile(dict.fromkeys(films, 5)))
