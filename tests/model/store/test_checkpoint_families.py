"""Tiny random checkpoints of each family, against what `transformers` makes of the same pair."""

import numpy as np
import pytest
import torch
import transformers
from transformers import AutoConfig, AutoModelForQuestionAnswering

from coattend.model import ModelError, Query, Reader
from coattend.model.cache import Cache
from coattend.model.engines.cuda.engine import CudaEngine
from coattend.model.store.huggingface import load_checkpoint

QUESTION, CONTEXT = "where are bees?", "bees are in 1902 tartu"
WORDS = ["where", "are", "bees", "in", "tartu"]
SIZE = {"vocab_size": 128, "hidden_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
PIECES = [(piece, -1.0) for piece in ("▁", "1902", "?", *(f"▁{word}" for word in WORDS))]


def numbered(*tokens):
    return {token: index for index, token in enumerate(tokens)}


def tokenizer_for(family):
    if family in ("bert", "distilbert", "electra"):
        kind = transformers.DistilBertTokenizer if family == "distilbert" else None
        vocabulary = numbered("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "?", "1902", *WORDS)
        return (kind or transformers.BertTokenizer)(vocabulary)
    if family == "roberta":
        letters = "Ġ?0129abcdefghijklmnopqrstuvwxyz"
        vocabulary = numbered("<s>", "<pad>", "</s>", "<unk>", "<mask>", *letters)
        return transformers.RobertaTokenizer(vocabulary, [])
    kind, specials = {
        "xlm-roberta": (transformers.XLMRobertaTokenizer, "<s> <pad> </s> <unk> <mask>"),
        "albert": (transformers.AlbertTokenizer, "<pad> <unk> [CLS] [SEP] [MASK]"),
        "xlnet": (transformers.XLNetTokenizer, "<unk> <s> </s> <cls> <sep> <pad> <mask>"),
    }[family]
    return kind([(token, 0.0) for token in specials.split()] + PIECES)


def save(folder, family, **settings):
    torch.manual_seed(0)
    inner = {"distilbert": {"hidden_dim": 96}, "xlnet": {"d_inner": 96, "d_head": 48}}
    config = AutoConfig.for_model(
        family, **SIZE, **inner.get(family, {"intermediate_size": 96}), **settings
    )
    model = AutoModelForQuestionAnswering.from_config(config).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():  # so that no norm or bias goes unnoticed
            weight += torch.randn_like(weight) * (0.5 if "_embeddings." in name else 0.05)
    model.save_pretrained(folder)
    tokenizer_for(family).save_pretrained(folder)
    return model


def expected(model, family):
    """The log-probabilities of each of the text's tokens as the end, and the window's evidence."""
    tokenizer, side = tokenizer_for(family), int(family != "xlnet")
    inputs = tokenizer(
        *((QUESTION, CONTEXT) if side else (CONTEXT, QUESTION)),
        return_token_type_ids=family in ("bert", "electra", "albert", "xlnet"),
        padding="max_length",
        max_length=60,
        return_tensors="pt",
    )
    with torch.no_grad():
        output = model(**inputs)
    start, end = output.start_logits[0], output.end_logits[0]
    text = [each == side for each in inputs.sequence_ids()]
    null = inputs["input_ids"][0].tolist().index(tokenizer.cls_token_id)
    spans = start[text].logsumexp(0) + end[text].logsumexp(0)
    return end[text].log_softmax(0), float(spans), float(start[null] + end[null])


def assert_agrees(reader, model, family, tolerance):
    """Beside a longer text, which PyTorch pads it to."""
    queries = [Query(QUESTION, CONTEXT), Query("where?", "bees are in tartu " * 9)]
    _, scores = next(reader.read_many(queries)).scored[0]
    end, spans, null = expected(model, family)
    np.testing.assert_allclose(scores.end, end, atol=tolerance)
    abstains = reader.config.decoding.no_answer_threshold is not None
    assert scores.evidence == pytest.approx(spans - abstains * null, abs=tolerance)


@pytest.mark.parametrize(
    ("family", "settings", "precision"),
    [
        ("bert", {}, "int8"),
        ("roberta", {"type_vocab_size": 1}, "int8"),
        ("xlm-roberta", {"type_vocab_size": 1, "layer_norm_eps": 1e-5}, "int8"),
        ("distilbert", {}, "int8"),
        ("electra", {"embedding_size": 96}, "int8"),
        ("electra", {"embedding_size": 32}, "int8"),
        ("bert", {"hidden_act": "relu"}, "float32"),
        ("albert", {"embedding_size": 32}, "float32"),
        ("xlnet", {}, "float32"),
    ],
)
def test_each_family_gets_its_own_inputs(tmp_path, family, settings, precision):
    model = save(tmp_path, family, **settings)
    quick, exact = (Reader.load(tmp_path, device="cpu", exact=each) for each in (False, True))
    assert (quick.engine.precision, exact.engine.precision) == (precision, "float32")
    assert_agrees(exact, model, family, 1e-4)
    assert_agrees(quick, model, family, 0.04 if precision == "int8" else 1e-4)


@pytest.mark.parametrize(
    ("family", "modern", "precision"),
    [("bert", True, "float16"), ("albert", True, "bfloat16"), ("albert", False, "float32")],
)
def test_a_gpu_uses_float16_only_where_it_is_safe(tmp_path, monkeypatch, family, modern, precision):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda emulated: modern)
    model, reader = save(tmp_path, family), Reader.load(tmp_path, device="cpu")
    reader.engine = CudaEngine(load_checkpoint(str(tmp_path)).network, Cache(0), 320, device="cpu")
    reader.engine.warm_up()
    assert reader.engine.precision == precision
    assert_agrees(reader, model, family, 0.04)


def test_a_lone_space_starts_no_span_and_its_vote_goes_to_the_word(tmp_path):
    save(tmp_path, "xlm-roberta")
    checkpoint = load_checkpoint(str(tmp_path))
    text, layout = checkpoint.tokenizer("in 1902"), checkpoint.network.layout
    assert list(map(checkpoint.tokenizer.backend.id_to_token, text.ids)) == ["▁in", "▁", "1902"]
    assert text.can_start.tolist() == text.can_end.tolist() == [True, False, True]
    pair = layout.pair(checkpoint.tokenizer.ids("where"), text.ids)
    picked = layout.pick(pair, np.zeros((len(pair.ids), 2), np.float32))
    np.testing.assert_allclose(np.exp(picked[1:]), [[1, 1], [0, 1], [2, 1]], atol=1e-6)


@pytest.mark.parametrize("exact", [False, True])
def test_a_score_that_is_not_finite_is_an_error(tmp_path, exact):
    model = save(tmp_path, "bert")
    torch.nn.init.constant_(model.qa_outputs.bias, np.nan)
    model.save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="not finite"):
        Reader.load(tmp_path, device="cpu", exact=exact).answer(QUESTION, CONTEXT)


def test_windows_fit_a_checkpoint_with_few_positions(tmp_path):
    save(tmp_path, "roberta", max_position_embeddings=200)
    reader = Reader.load(tmp_path, device="cpu")
    assert reader.config.decoding.window == 66
    assert reader.answer("a" * 128, "bees " * 200, no_answer_threshold=1)
    save(tmp_path, "roberta", max_position_embeddings=130)
    with pytest.raises(ModelError, match="reads 128 tokens at once, which is too few"):
        Reader.load(tmp_path, device="cpu")
