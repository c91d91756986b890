from functools import partial

from recommender.maths.threads import in_parallel


def test_results_come_in_the_order_of_the_jobs():
    assert in_parallel([partial(pow, number, 2) for number in range(5)]) == [0, 1, 4, 9, 16]
