"""A real Hugging Face checkpoint, downloaded on first use."""

import numpy as np
import pytest
import torch
import transformers

from coattend.model import InputError, ModelError, Reader
from coattend.model.query import Query

NAME = "distilbert/distilbert-base-cased-distilled-squad"
QUESTION, CONTEXT = "Where does Nuria keep bees?", "🦊🦊 Nuria keeps bees in Tartu."


@pytest.fixture(scope="module")
def peer():
    return Reader.load(NAME, device="cpu")


def test_it_answers_through_the_same_reader(peer):
    answer = peer.answer(QUESTION, ["Figs ripen in August.", CONTEXT])
    assert (answer.answer, answer.passage, answer.start) == ("Tartu", 1, CONTEXT.index("Tartu"))
    assert (answer.no_answer_score, peer.engine.precision) == (None, "int8")
    with pytest.raises(InputError, match="explain"):
        peer.answer(QUESTION, CONTEXT, explain=True)


def test_its_logits_are_those_of_transformers_even_in_a_padded_batch():
    peer = Reader.load(NAME, device="cpu", exact=True)
    inputs = transformers.AutoTokenizer.from_pretrained(NAME)(
        QUESTION, CONTEXT, return_tensors="pt"
    )
    with torch.no_grad():
        logits = peer.engine.network.model(**inputs).start_logits[0]
    expected = logits[[side == 1 for side in inputs.sequence_ids()]].log_softmax(0)
    reading, _ = peer.read_many([Query(QUESTION, CONTEXT), Query("Who sang?", "Ivo sang. " * 30)])
    np.testing.assert_allclose(reading.scored[0][1].start, expected, atol=1e-3)


def test_a_folder_without_a_trained_head_is_refused(tmp_path):
    config = transformers.DistilBertConfig(n_layers=1, dim=12, hidden_dim=12, vocab_size=99)
    transformers.DistilBertModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(NAME).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="no trained question-answering head"):
        Reader.load(tmp_path)
