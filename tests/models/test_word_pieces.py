from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from streamseek.models.published import prepare
from streamseek.models.word_pieces import WordPieces
from streamseek.models.words import MINILM, words_of
from streamseek.search.queries.vocabulary import general_vocabulary


def test_it_spells_as_the_library_does():
    prepare((MINILM,), lambda progress: None)
    ours = WordPieces(MINILM.folder / "tokenizer.json")
    theirs = Tokenizer.from_file(str(MINILM.folder / "tokenizer.json"))
    theirs.no_padding()

    @given(st.text(st.characters(max_codepoint=0x52F)))
    @example(" ".join(general_vocabulary()))
    @example(f"Straße crème İstanbul snake_case 4x4 一个人 ねこ 고양이 собака كلب {'a' * 101} {'人' * 200}")
    def check(text):
        for word in words_of(text):
            ids = theirs.encode(word).ids
            assert ours.ids(word) == (None if theirs.token_to_id("[UNK]") in ids else ids), word

    check()
