"""The enriched user model of Alkhaldi (2010). Numbers in brackets are the thesis's equations."""

from recommender.algorithms.enriched.algorithm import Enriched, Initial
from recommender.algorithms.enriched.user_model import ClassModel, UserModel
from recommender.algorithms.enriched.weights import TagWeights
