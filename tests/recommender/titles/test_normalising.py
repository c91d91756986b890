import pytest

from recommender.titles.normalising import display_titles, fold, sort_key, split_year


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Heat (1995) ", ("Heat", 1995)),
        ("Death Note (2006–2007)", ("Death Note", 2006)),
        ("Blade Runner 2049", ("Blade Runner 2049", 0)),
        ("(1984)", ("(1984)", 0)),
    ],
)
def test_the_year_is_split_off(text, expected):
    assert split_year(text) == expected


@pytest.mark.parametrize(
    ("source", "title", "others"),
    [
        ("Matrix, The", "The Matrix", []),
        ("Avventura, L' (Adventure, The)", "L'Avventura", ["The Adventure"]),
        ("Seven (a.k.a. Se7en)", "Seven", ["Se7en"]),
        ("Wave, The (Welle, Die) (aka Wave)", "The Wave", ["Die Welle", "Wave"]),
        ("Lord of the Rings, The: Extended", "The Lord of the Rings: Extended", []),
    ],
)
def test_articles_move_and_other_titles_split_off(source, title, others):
    assert display_titles(source) == (title, others)


@pytest.mark.parametrize(
    "title",
    [
        "(500) Days of Summer",
        "I, Robot",
        "Die, Mommie, Die",
        "Frontière(s)",
        "You Are (Not) Alone",
        "Birdman: Or (The Unexpected Virtue of Ignorance)",
        "Nymphomaniac (Part 2)",
    ],
)
def test_titles_that_only_look_inverted_or_annotated_stay(title):
    assert display_titles(title) == (title, [])


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("AMÉLIE!", "amelie"),
        ("Ocean’s  Straße: Æon", "oceans strasse aeon"),
        ("Брат", "брат"),
        ("ゴジラ", "ゴジラ"),
    ],
)
def test_folding_drops_case_accents_and_punctuation(text, folded):
    assert fold(text) == folded


def test_sorting_ignores_a_leading_english_article():
    titles = ["A.I.", "Élite", "The Matrix", "An Officer", "Them"]
    assert sorted(titles[2:] + titles[:2], key=sort_key) == titles
