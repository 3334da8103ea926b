import numpy as np
import pytest
from support import CLIPS

from streamseek import InvalidInput
from streamseek.common.arrays import unit
from streamseek.config.settings import Method
from streamseek.ingest.files import read_frames
from streamseek.ingest.pictures import model_picture
from streamseek.models.concepts import ConceptScores, ConceptWords, concept_names
from streamseek.models.progress_bar import prepare_with_bar
from streamseek.models.words import MINILM, HubWords
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.query import Query


@pytest.fixture(scope="module")
def picture():
    prepare_with_bar(ConceptWords().models)
    return model_picture(next(read_frames(CLIPS["car"]))[1].to_image(), 224)


def test_a_picture_is_its_top_fifteen_concepts_weighted_into_the_word_space(picture):
    (scores,) = ConceptScores().image_encoder().encode([picture])
    names = concept_names()
    top = np.flatnonzero(scores)
    assert (len(names), len(top)) == (21843, 15)
    assert any("tie" in names[concept] or "passenger" in names[concept] for concept in top)
    expected = unit(scores[top] @ HubWords().phrases([names[concept] for concept in top]))
    np.testing.assert_allclose(ConceptWords().image_encoder().encode([picture])[0], expected, atol=1e-4)


def test_a_query_is_the_mean_of_its_word_vectors(picture):
    import torch
    from transformers import AutoModel, AutoTokenizer

    with torch.inference_mode():
        model, tokenizer = (
            kind.from_pretrained(MINILM.repo, revision=MINILM.revision) for kind in (AutoModel, AutoTokenizer)
        )
        words = [
            model(**tokenizer(word, return_tensors="pt"))[0][0].mean(0).numpy() for word in ("playing", "accordion")
        ]
        ours = ConceptWords().text_encoder().encode("Playing accordion!")
        np.testing.assert_allclose(ours, unit(unit(np.stack(words)).mean(axis=0)), atol=1e-4)


def test_a_users_word2vec_file_and_the_words_it_lacks(picture, tmp_path, caplog):
    (tmp_path / "words.txt").write_text("3 2\ndog 1 0\ncar 0 1\nParis 1 1\n")
    pipeline = Pipeline(Method(space="concepts", words=tmp_path / "words.txt"))
    np.testing.assert_allclose(pipeline.text_encoder.encode("dog car"), pipeline.text_encoder.encode("paris"))
    assert pipeline.compiler.compile(Query("zorbing dog")).unknown_words == ("zorbing",)
    assert "zorbing" in caplog.text
    with pytest.raises(InvalidInput, match="none of the words in 'zorbing'"):
        pipeline.compiler.compile(Query("zorbing"))
