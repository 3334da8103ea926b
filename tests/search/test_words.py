"""What `says` matches."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseek import InvalidInput
from streamseek.analysers.text.base import Words
from streamseek.search.queries.limits_of_sight import HEADLINE, warnings_for
from streamseek.search.words.says import says_of
from streamseek.search.words.terms import terms_of
from streamseek.search.words.transcript import Transcript


def transcript_of(*texts, pause_seconds=0):
    transcript = Transcript()
    for at, text in enumerate(texts):
        transcript.add("captions", Words(text, at * (1 + pause_seconds), at * (1 + pause_seconds) + 0.9))
    return transcript


@pytest.mark.parametrize(
    ("says", "text", "is_found"),
    [
        ("question period", "FROM QUESTION PERIOD, FOLKS.", True),
        ("period question", "FROM QUESTION PERIOD, FOLKS.", False),
        ("periode de questions", "une Période de questions", True),
        ("STRASSE", "die Straße", True),
        ("lodz", "Łódź", True),
        ("cuba", "the Cuban people", False),
        ("cuba*", "the Cuban people", True),
        ("evacu* order", "an evacuation order", True),
        ("evacu* order", "evacuation of the order", False),
        ("biden", "Biden’s plan", True),
        ("we're losing", "WE’RE LOSING", True),
        ("20000", "some 20,000 colleges", True),
        ("flood or fire", "a fire", True),
        ("flood|fire", "a fire", True),
        (["flood", "fire"], "a fire", True),
        ('"now or never"', "do it now", False),
        ('"now or', "do it now", False),
        ("“now or never”", "it is now or never", True),
        ("避難", "直ちに避難してください", True),
        ("避難", "避ける難しさ", False),
        ("かき", "がき", False),
        ("น้ำท่วม", "เกิดน้ำท่วมหนัก", True),
        ("서울", "서울에서 열린", True),
        ("سلام", "سَلَام", True),
        ("काम", "कम", False),
        ("a.b(c", "a b c", True),
    ],
)
def test_a_phrase_is_found_by_its_words_alone(says, text, is_found):
    assert bool(transcript_of(text).quotes(says_of(says))) == is_found


@pytest.mark.parametrize("says", ["*", "*tion", "ev*te", "?!", "or", "a" * 1001, " or ".join("abcdefghijklmnopq"), 7])
def test_what_cannot_be_searched_for_is_refused(says):
    with pytest.raises(InvalidInput):
        says_of(says)


@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=3), max_size=6),
    st.text("abc", min_size=1, max_size=4),
)
def test_a_phrase_is_found_however_its_words_are_split_among_passages(passages, phrase):
    texts = [" ".join(words) + "!" * at for at, words in enumerate(passages)]
    quotes = transcript_of(*texts).quotes(says_of(" ".join(phrase)))
    assert bool(quotes) == (phrase in "".join(word for words in passages for word in words))
    assert all(phrase in "".join(terms_of(quote.text)) for quote in quotes)


def test_a_phrase_does_not_run_on_through_a_pause_or_into_another_track():
    assert not transcript_of("question", "period", pause_seconds=10).quotes(says_of("question period"))
    transcript = transcript_of("question")
    transcript.add("captions", Words("period", 1, 2, track=1))
    transcript.add("speech", Words("period", 1, 2))
    assert not transcript.quotes(says_of("question period"))


def test_text_cannot_steer_a_terminal():
    assert Words("a\x1b[2J\u202eb\n c", 0, 1).text == "a [2J b c"


@pytest.mark.parametrize(
    ("query", "is_headline"),
    [
        ("President Biden resigns", True),
        ("the president resigns", True),
        ("Biden in Havana", True),
        ("A Red Car", False),
        ("a man reading a newspaper", False),
    ],
)
def test_a_picture_query_that_reads_like_a_headline_gets_a_hint(query, is_headline):
    assert (HEADLINE in warnings_for(query)) == is_headline
