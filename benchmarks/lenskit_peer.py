"""LensKit's EASE: prints the seconds to fit and rank everyone. Run it in an environment that has LensKit."""

import sys
from time import perf_counter

import pandas as pd
from lenskit import batch, topn_pipeline
from lenskit.data import from_interactions_df
from lenskit.knn import EASEScorer

if __name__ == "__main__":
    data = from_interactions_df(
        pd.read_csv(f"{sys.argv[1]}/ratings.csv"), user_col="userId", item_col="movieId"
    )
    began = perf_counter()
    pipeline = topn_pipeline(EASEScorer(regularization=500))
    pipeline.train(data)
    batch.recommend(pipeline, data.users.ids(), 10, n_jobs=1)
    print(perf_counter() - began)
