import pytest

from survey.services.ratings import saving


@pytest.mark.parametrize(
    ("asked", "shown"),
    [
        ([], ["hybrid", "enriched"]),
        (["popular", "popular", "\0", ""], ["popular", "hybrid"]),
        (["initial", "popular", "enriched", "hybrid"], ["initial", "popular", "enriched"]),
    ],
)
def test_the_address_chooses_two_or_three_lists(visitor, films, asked, shown):
    columns = visitor.get("/compare/", {"algorithm": asked}).context["columns"]
    assert [column.algorithm for column in columns] == shown


def test_the_lists_are_the_recommendations_with_shared_films_marked(visitor, rater, films):
    saving.rate(rater, films[1], 5)
    names = ["hybrid", "popular"]
    first, second = (
        [pick.item for pick in visitor.get("/recommendations/", {"algorithm": name}).context["page"]][:10]
        for name in names
    )
    response = visitor.get("/compare/", {"algorithm": names})
    assert [(row.pick.item, row.elsewhere) for row in response.context["columns"][0].rows] == [
        (film, [("B", second.index(film) + 1)] if film in second else []) for film in first
    ]
    assert response.text.count('<li class="shared">') == 2 * len(set(first) & set(second)) > 0
