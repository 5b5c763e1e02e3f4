"""Each network learns, survives its folder, and ignores padding."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from coattend.model import Reader
from coattend.model.cache import Cache
from coattend.model.engines.eager import EagerEngine
from coattend.model.engines.int8.engine import Int8Engine
from coattend.model.engines.int8.graph import Graph
from coattend.model.evaluation.outcomes import ask_all, em_and_f1
from coattend.model.networks import NETWORKS
from coattend.model.networks.network import Logits, Tokens
from coattend.model.networks.transformer.focus import focus
from coattend.model.store.folder import WORDS, publish
from coattend.model.store.models import load_model, write_model
from coattend.model.store.tensors import quantise
from coattend.model.text.windows import Window
from coattend.model.training.data.batches import collate
from coattend.model.training.data.pairs import Pair
from coattend.model.training.fit.losses import label_loss
from coattend.model.training.fit.step import Step
from coattend.model.training.recipes import named_recipe, override
from coattend.model.training.start.pruning import take_layers
from coattend.model.training.start.sources import Sources, starting_point

SMALL_LSTM = ["base=dcn-lstm", "width=32", "learning_rate=0.01"]
SMALL_MINILM = ["base=dcn-minilm", "separate_layers=1", "joint_layers=1", "focused_layers=0"]
FOCUSED = ["joint_layers=2", "focused_layers=1", "focus=8", "base_layers=[0,4,5]"]
NO_COATTENTION = ["coattention=false", "mark_shared=false"]
PLAIN = ["dropout=0", "negatives=0", "reframe=0", "noise=0"]
# dcn-roberta and its scout are the same network as dcn-minilm, at other sizes.
KINDS = sorted(set(NETWORKS) - {"dcn-roberta", "scout"})
PARTS = ["characters=8", "predict_length=true", "rerank=true"]


def start(name, examples, extra=()):
    small = [*SMALL_MINILM, "base_layers=[0,5]"] if name == "dcn-minilm" else SMALL_LSTM
    recipe = override(named_recipe(name), [*small, *PLAIN, *extra])
    return recipe, *starting_point(recipe, Sources(), [examples], None, "cpu")


@pytest.mark.parametrize(
    ("name", "extra"),
    [*((n, []) for n in KINDS), ("dcn-linear", PARTS), ("dcn-minilm", FOCUSED)],
)
def test_overfits_then_survives_save_and_load(name, extra, examples, tmp_path):
    tiny = examples[:6]
    recipe, model, pairs = start(name, tiny, extra)
    step, drawn = Step(model, recipe, "cpu"), pairs.draw(0)
    batch = collate([next(drawn) for _ in tiny])
    losses = [float(step(batch, recipe.learning_rate)) for _ in range(70)]
    assert losses[-1] < losses[0] / 5

    publish(tmp_path, write_model(model, tmp_path))
    loaded = load_model(tmp_path).network
    with torch.no_grad():
        before, after = (
            net.eval()(*batch.inputs).start.softmax(1) for net in (model.network, loaded)
        )
    torch.testing.assert_close(after, before, atol=0.02, rtol=0)
    outcomes = list(ask_all(Reader.load(tmp_path, device="cpu"), tiny))
    assert em_and_f1(outcomes)["em"] == 100


@pytest.mark.parametrize("name", KINDS)
def test_a_padded_batch_scores_each_row_as_if_alone(name, examples):
    _, model, _ = start(name, examples[:2], FOCUSED if name == "dcn-minilm" else PARTS)
    words = " ".join(example.context for example in examples[::2]).split()
    texts = [model.tokenizer.ids(" ".join(words[n : 2 * n])) for n in (1, 5, 17, 60, 9, 33)]
    questions = [model.tokenizer.ids(" ".join(words[:n])) for n in (9, 1, 4, 2, 20, 6)]
    with torch.no_grad():
        together = model.network.eval()(Tokens.pad(texts), Tokens.pad(questions))
        for row, (text, question) in enumerate(zip(texts, questions, strict=True)):
            alone = model.network(Tokens.pad([text]), Tokens.pad([question]))
            n, m = len(question), len(text)
            for ours, theirs in [
                (alone.start[0], together.start[row, :m]),
                (alone.end[0], together.end[row, :m]),
                (alone.evidence[0], together.evidence[row]),
                (alone.attention[0], together.attention[row, :n, :m]),
            ]:
                torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
            if alone.reranking:
                found = alone.reranking.after[0].exp(), together.reranking.after[row].exp()
                torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


def test_the_dynamic_decoder_stops_for_each_example_separately(examples):
    _, model, _ = start("dcn-dynamic", examples[:2])
    network = model.network.eval()
    for weight in [*network.start.parameters(), *network.end.parameters()]:
        torch.nn.init.normal_(weight, std=0.25)  # so that the pointers move from round to round
    fused, mask = torch.randn(24, 12, 64), torch.ones(24, 12, dtype=torch.bool)
    with torch.no_grad():
        together = network.decode(fused, mask)
        alone = [network.decode(fused[row, None], mask[row, None]) for row in range(24)]
    assert len({len(logits.earlier) for logits in alone}) > 1
    expected = torch.cat([logits.start for logits in alone])
    torch.testing.assert_close(together.start, expected, atol=1e-3, rtol=1e-4)


def test_narrowing_keeps_the_heads_and_units_that_matter(examples):
    recipe, model, pairs = start("dcn-minilm", examples[:4])
    wide, drawn = model.network.eval(), pairs.draw(0)
    with torch.no_grad():
        for layer in (*wide.separate, *wide.joint):
            layer.contract.weight[:, ::2] = 0
            layer.attention_output.weight.unflatten(1, (layer.heads, -1))[:, ::2] = 0
    batch = collate([next(drawn) for _ in range(4)])
    had = wide.architecture
    half = replace(had, feed_forward=had.feed_forward // 2, heads=had.heads // 2)
    narrow = take_layers(wide, replace(recipe, architecture=half, base_layers=None), [batch]).eval()
    assert narrow.joint[0].expand.out_features == half.feed_forward
    assert narrow.joint[0].attention_output.in_features == half.heads * 32
    with torch.no_grad():
        ours, theirs = narrow(*batch.inputs), wide(*batch.inputs)
    torch.testing.assert_close(ours.start, theirs.start, atol=1e-4, rtol=1e-4)


def test_the_focus_goes_to_both_ends_of_a_guess_and_its_rival_and_never_to_padding():
    start, end = torch.zeros(2, 2, 300)
    start[0, 40], end[0, 90], start[0, 250], end[0, 251] = 12, 12, 10, 10
    mask = torch.arange(300) < torch.tensor([[300], [30]])
    kept = focus(start.masked_fill(~mask, -1e4), end.masked_fill(~mask, -1e4), mask, 30)
    around = {place + step for place in (40, 90, 250) for step in range(-2, 3)}
    assert around <= set(kept[0].tolist())
    assert set(kept[1].tolist()) == set(range(30))


def test_a_new_focus_starts_on_the_readers_own_answers(examples):
    def starts(*settings):
        recipe = override(named_recipe("dcn-minilm"), ["base=dcn-minilm", *PLAIN, *settings])
        model, pairs = starting_point(recipe, Sources(), [examples[:24]], None, "cpu")
        batch = collate(list(islice(pairs.draw(), 16)))
        with torch.no_grad():
            return model.network.eval()(*batch.inputs)

    whole, narrow = starts("focused_layers=0"), starts("focused_layers=2", "focus=8")
    rough, _ = narrow.earlier[0]
    assert (rough.argmax(1) == whole.start.argmax(1)).sum() >= 14


def test_earlier_guesses_count_by_their_weight():
    sure, even = torch.tensor([[30.0, 0.0]]), torch.zeros(1, 2)
    batch = collate([Pair(np.array([5]), np.array([6, 7]), (0, 0))])
    logits = Logits(sure, sure, earlier=[(even, even)])
    losses = [float(label_loss(logits, batch, earlier=weight)) for weight in (0, 0.25, 1)]
    assert losses == pytest.approx([0, np.log(2) / 5, np.log(2) / 2])


def graph_and_network(examples, extra):
    """Each window's scores from the ONNX graph, paired with those from PyTorch."""
    _, model, _ = start("dcn-minilm", examples[:2], extra)
    network, question = model.network.eval(), model.tokenizer("What is in the crate?")
    texts = ["Tea.", examples[0].context, " ".join(e.context for e in examples[:12:2])]
    windows = [Window(question, model.tokenizer(text), 0) for text in texts]
    tensors = {name: value.numpy() for name, value in network.state_dict().items()}
    int8 = Int8Engine(network.architecture, tensors, quantise(tensors[WORDS]), Cache(0), 1)
    engines = int8, EagerEngine(network, Cache(0))
    return zip(*(engine.score(windows) for engine in engines), strict=True)


@pytest.mark.parametrize("extra", [[], FOCUSED, NO_COATTENTION])
def test_without_rounding_the_graph_computes_what_the_network_does(examples, extra, monkeypatch):
    def unrounded(graph, states, name, bias=True, outliers=None):
        product = graph.op("MatMul", states, graph.parameter(f"{name}.weight").T)
        return graph.op("Add", product, graph.parameter(f"{name}.bias")) if bias else product

    monkeypatch.setattr(Graph, "linear", unrounded)
    monkeypatch.setattr(Graph, "after_gelu", unrounded)
    for ours, theirs in graph_and_network(examples, extra):
        np.testing.assert_allclose([ours.start, ours.end], [theirs.start, theirs.end], atol=1e-3)
        assert ours.evidence == pytest.approx(theirs.evidence, abs=1e-3)


@pytest.mark.parametrize("extra", [[], FOCUSED, NO_COATTENTION])
def test_int8_rounding_moves_scores_little(examples, extra):
    for ours, theirs in graph_and_network(examples, extra):
        for found, wanted in ((ours.start, theirs.start), (ours.end, theirs.end)):
            if extra is not FOCUSED:
                assert np.median(abs(found - wanted)) < 0.1
            # Rounding may swap a token or two at the edge of the focus.
            assert (abs(found - wanted) > 0.35).sum() <= (2 if extra is FOCUSED else 0)
        assert ours.evidence == pytest.approx(theirs.evidence, abs=0.3)


def test_the_seed_alone_decides_a_random_start(examples):
    first, again, other = (
        start("dcn-linear", examples, [f"seed={seed}"])[1].network.state_dict()
        for seed in (1, 1, 2)
    )
    assert all(torch.equal(first[name], again[name]) for name in first)
    assert not all(torch.equal(first[name], other[name]) for name in first)
