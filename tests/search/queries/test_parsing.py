import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseek import InvalidInput
from streamseek.search.queries.colours import head_and_details
from streamseek.search.queries.lexicon import english
from streamseek.search.queries.limits_of_sight import as_seen, warnings_for
from streamseek.search.queries.parsing import parse


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("Smoke or fire", "[smoke] or [fire]"),
        ("cars, trucks, or buses?", "[cars] or [trucks] or [buses]"),
        ("a cat, a dog", "[a cat] or [a dog]"),
        ("a cat, a dog and a horse", "[a cat] and [a dog] and [a horse]"),
        ("a cat and a dog or a horse", "[a cat] and [a dog], or [a horse]"),
        ("a red, green or blue car", "[a red car] or [a green car] or [a blue car]"),
        ("a person running or walking", "[a person running] or [a person walking]"),
        ("a man holding a cup or a bottle", "[a man holding a cup] or [a man holding a bottle]"),
        ("a worker without a helmet", "[a worker], without [a helmet]"),
        ("a dog but not a cat", "[a dog], without [a cat]"),
        ("a street with no cars or people", "[a street], without [cars] or [people]"),
        ("a person who isn't wearing a hat", "[a person], without [a person wearing a hat]"),
        ("a room with nobody", "[a room], without [people]"),
        ("neither cats nor dogs", "anything, without [cats] or [dogs]"),
        ('"cats and dogs" or rain', "[cats and dogs] or [rain]"),
    ],
)
def test_joining_words_mean_what_they_say(typed, understood):
    assert str(parse(typed, english())) == understood


@pytest.mark.parametrize(
    "typed",
    [
        *("a black and white dog", "a tall, thin man", "a man sitting and reading", "clean and jerk", "1,000 people"),
        *("a crowd at a concert, seen from above", "a no entry sign", "a man in a red shirt and blue jeans"),
        *("um cachorro no parque", "une montre en or", "一只猫，在睡觉", "not", "a room without"),
    ],
)
def test_what_stays_one_phrase(typed):
    assert parse(typed, english()).phrases == [typed]


WORDS = ["a", "red", "dog", "cats", "running", "with", "in", "or", "and", "not", "no", "without", ",", '"', "is", "nor"]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12))
def test_any_words_give_phrases_made_of_them(words):
    for phrase in parse(" ".join(words), english()).phrases:
        head, _ = head_and_details(phrase, english())
        assert phrase.strip() and set(head.split()) <= set(words)


def test_a_very_long_list_is_refused():
    with pytest.raises(InvalidInput, match="at most 16 parts"):
        parse(" or ".join(["a dog"] * 17), english())


@pytest.mark.parametrize(
    ("phrase", "head", "details"),
    [
        ("a man in a red shirt", "a man", [("clothing", "red")]),
        ("a girl in pink climbing a rock", "a girl climbing a rock", [("clothing", "pink")]),
        ("a man in a red shirt and light blue jeans", "a man", [("clothing", "red"), ("trouser", "blue")]),
        ("a man in a gray car", "a man in a car", [("vehicle", "grey")]),
        ("a black and white dog", "a dog", [("animal", "black", "white")]),
        ("an orange", "an orange", []),
    ],
)
def test_a_colour_is_taken_apart_from_what_it_describes(phrase, head, details):
    found_head, found = head_and_details(phrase, english())
    assert (found_head, [(each.wording, *each.colours) for each in found]) == (head, details)


def test_warnings():
    assert "cannot count" in warnings_for("three dogs")[0] and "cannot count" in warnings_for("More than 5 people")[0]
    (lasting,) = warnings_for("a car parked for more than ten minutes")
    assert "min_seconds" in lasting
    assert warnings_for("a bag left on a bench") == warnings_for("a four-wheel drive") == []
    assert as_seen("an intruder or burglars") == "a person or people" and warnings_for("an intruder")


@pytest.mark.parametrize(
    ("text", "implied", "not_implied"),
    [("poodles", "animal", "person"), ("a fire hydrant", "fire_hydrant", "fire"), ("a cyclist", "person", "bicycle")],
)
def test_what_words_imply(text, implied, not_implied):
    assert {implied, not_implied} & english().implied_by(text) == {implied}
