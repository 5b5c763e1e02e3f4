"""The CUDA engine's logic, with the CPU standing in for the GPU."""

import copy
import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
import torch
from stand_in import StandIn

from coattend.model import ModelError, Reader
from coattend.model.cache import Cache
from coattend.model.engines import devices
from coattend.model.engines.cuda.engine import CudaEngine
from coattend.model.engines.cuda.graphs import Graphed
from coattend.model.engines.eager import EagerEngine
from coattend.model.engines.engine import Loaded
from coattend.model.engines.loading import open_model
from coattend.model.networks import build_network
from coattend.model.store.config import Architecture
from coattend.model.text.windows import Window

WHERE, FILLER = "Where does Nuria keep bees?", "The ferry was late again, and rain fell all day. "
TINY = Architecture("scout", 30522, 8, separate_layers=1, joint_layers=1, heads=2, feed_forward=8)
WINDOW = 20


@pytest.fixture
def gpu(monkeypatch):
    return StandIn(monkeypatch)


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = build_network(replace(TINY, joint_layers=2, focused_layers=1)).eval()
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return network


@pytest.fixture
def windows(reader):
    text = reader.tokenizer(FILLER * 3)
    text = replace(text, ids=text.ids % TINY.vocabulary_size)
    return [Window(text[i : 2 * i + 3], text[i : i + 20 - 3 * i], 0) for i in range(6)]


def engine_for(network, cache=0):
    return CudaEngine(copy.deepcopy(network), Cache(cache), WINDOW, device="cpu")


def assert_right(engine, network, windows):
    expected = EagerEngine(network, Cache(0)).score(windows)
    for found, other in zip(engine.score(windows), expected, strict=True):
        np.testing.assert_allclose([found.start, found.end], [other.start, other.end], atol=1e-2)
        assert found.evidence == pytest.approx(other.evidence, abs=1e-2)


def run_out():
    raise torch.OutOfMemoryError("CUDA out of memory.")


@pytest.mark.parametrize("name", ["dcn-roberta", "dcn-minilm", "dcn-lstm"])
def test_shipped_models_answer_from_replayed_graphs_in_half_precision(gpu, name):
    model = open_model(name)
    decoding = replace(model.config.decoding, window=120, overlap=30)
    engine, *scouts = (
        CudaEngine(network, Cache(), decoding.window, model.tokenizer.characters, "cpu")
        for network in filter(None, [model.network, model.scout])
    )
    config = replace(model.config, decoding=decoding)
    reader = Reader(name, Loaded(config, model.tokenizer, engine, *scouts))
    for town in ("Bergen", "Porto"):
        context = f"{FILLER * 4}Nuria keeps bees in {town}. {FILLER * 4}"
        assert reader.answer(WHERE, context).answer == town
    assert gpu.replays >= 2
    assert {each.precision for each in (engine, *scouts)} == {"float16"}
    for scout in scouts:
        assert scout.network.embeddings.words is engine.network.embeddings.words


def test_after_warm_up_no_batch_captures_and_the_cache_changes_nothing(gpu, network, windows):
    engine = engine_for(network, cache=2**20)
    engine.warm_up()
    assert gpu.captures == 5 * 4 * (1 + 2)
    for batch in (windows[5:], windows[3:], windows, windows * 12):
        assert_right(engine, network, batch)
    assert (gpu.captures, engine.cache.hits > 0) == (60, True)


@pytest.mark.parametrize("moment", ["during_capture", "ending_capture"])
def test_running_out_of_memory_in_a_capture_leaves_a_working_engine(gpu, network, windows, moment):
    engine = engine_for(network)
    setattr(gpu, moment, run_out)
    assert_right(engine, network, windows[:1])
    assert (gpu.captures, gpu.current, gc.isenabled()) == (0, gpu.default, True)
    gc.collect()
    setattr(gpu, moment, lambda: None)
    for batch in (windows[1:2], windows[:2], windows[1:3]):
        assert_right(engine, network, batch)
    assert (gpu.captures, gpu.replays) == (2, 2)


def test_a_function_with_effects_does_not_go_on_after_half_a_capture(gpu):
    gpu.during_capture = run_out
    with pytest.raises(torch.OutOfMemoryError):
        Graphed(lambda weight: {"weight": weight.add_(1)}, "cpu")(torch.zeros(1))


def test_a_small_gpu_warms_up_with_the_batches_that_fit(gpu, network, windows):
    engine = engine_for(network)
    engine.network.span.register_forward_pre_hook(lambda _, x: run_out() if len(x[0]) > 4 else None)
    engine.warm_up()
    assert engine.batch_size == 4
    assert_right(engine, network, windows)


def test_the_collector_destroys_no_graph_during_a_capture(gpu, network, windows):
    old = Graphed(lambda x: {"x": x + 1}, "cpu")
    old(torch.zeros(1))
    old.cycle, held, gone = old, [old], weakref.ref(old)
    del old

    def litter():  # enough to set off a collection of every generation
        if held:
            held.clear()
            held.extend([] for _ in range(1_000_000))
            held.clear()

    gpu.during_capture = litter
    assert_right(engine_for(network), network, windows)
    gc.collect()
    assert (gpu.captures, gone()) == (3, None)


def test_graphs_go_with_their_engine_and_wait_for_no_collector(gpu, network, windows):
    engine = engine_for(network, cache=2**20)
    engine.score(windows)
    gc.disable()
    try:
        del engine
        assert list(map(len, gpu.pools.values())) == [0, 0]
    finally:
        gc.enable()


def test_an_overflow_is_done_again_in_float32_and_spares_the_scout(gpu, network, windows, caplog):
    plain, scout = copy.deepcopy(network), engine_for(network)
    with torch.no_grad():
        network.separate[0].expand.weight[0] *= 1e3
        network.separate[0].contract.weight[0] *= 1e3
    engine = engine_for(network, cache=2**20)
    assert engine.network.embeddings.words is scout.network.embeddings.words
    assert_right(scout, plain, windows)
    assert_right(engine, network, windows)
    assert_right(scout, plain, windows[::-1])
    assert (engine.precision, scout.precision) == ("float32", "float16")
    assert caplog.messages == ["A network overflowed in float16, and will run in float32 from now."]


@pytest.fixture
def found_gpu(monkeypatch):
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    devices._best_device.cache_clear()
    yield
    devices._best_device.cache_clear()


def test_a_gpu_that_pytorch_has_no_kernels_for_is_passed_over(found_gpu, monkeypatch, caplog):
    cause = "CUDA error: no kernel image is available for execution on the device"

    def ones(*_, **__):
        raise torch.AcceleratorError(f"{cause}\nCUDA kernel errors might be reported later.")

    monkeypatch.setattr(torch, "ones", ones)
    fault = f"PyTorch {torch.__version__} cannot run on this GPU: {cause}."
    assert [devices.choose_device("auto") for _ in range(2)] == ["cpu", "cpu"]
    assert caplog.messages == [f"Using the CPU, as {fault}"]
    with pytest.raises(ModelError) as refusal:
        devices.choose_device("cuda")
    assert str(refusal.value) == f"The device cuda was asked for, but {fault}"


def test_choosing_a_gpu_turns_off_the_kernels_that_need_a_compiler(found_gpu, monkeypatch):
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.zeros(1))
    torch.backends.python_native.triton.enable()
    assert devices.choose_device("auto") == "cuda"
    assert not torch.backends.python_native.triton.enabled
