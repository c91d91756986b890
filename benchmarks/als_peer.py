"""The peer for speed: `implicit`'s ALS as its users would run it. Usage: als_peer.py FOLDER OUTPUT."""

import sys

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits


def fit_and_rank(ratings: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=64, iterations=15, random_state=0)
        model.fit(ratings, show_progress=False)
    return model.recommend(np.arange(ratings.shape[0]), ratings, 10)


if __name__ == "__main__":
    table = pd.read_csv(f"{sys.argv[1]}/ratings.csv")
    (rows, users), (columns, films) = pd.factorize(table.userId), pd.factorize(table.movieId)
    top, scores = fit_and_rank(csr_matrix((table.rating.to_numpy(np.float32), (rows, columns))))
    lists = {"userId": users.repeat(10), "movieId": films[top.ravel()], "score": scores.ravel()}
    pd.DataFrame(lists).to_csv(sys.argv[2], index=False)
