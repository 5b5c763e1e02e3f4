import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors import safe_open

from coattend.model import InputError, Reader
from coattend.model.engines.loading import open_model
from coattend.model.query import Query
from coattend.model.store.config import ModelConfig

QUICK = ["--set", "base=dcn-lstm", "--set", "width=16", "--set", "batch_size=4", "--device", "cpu"]


def test_fine_tuning_learns_recalibrates_and_stands_alone(command, crates, tmp_path, reader):
    out = tmp_path / "mine"
    result = command("train", "dcn-minilm", "--init", "dcn-minilm", "--train", crates, "--out", out)
    config = ModelConfig.read(out)
    before, after = (config.scores[when]["crates.csv"]["f1"] for when in ("before", "held_out"))
    assert after > before + 20
    assert f"F1 {before:5.1f}" in result.stdout
    assert f"F1 {after:5.1f}" in result.stdout
    assert config.decoding.score_bias != reader.config.decoding.score_bias
    assert str(tmp_path.parent) not in (out / "config.json").read_text()
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")

    moved = Reader.load(shutil.move(out, tmp_path / "elsewhere"), device="cpu")
    context = "Crate 77 of flour goes from Oslo to Riga by boat."
    assert moved.answer("Which field B?", context).answer == "Oslo"
    assert moved.answer("Who wrote Hamlet?", context).answer is None


def test_a_model_is_replaced_only_when_asked(command, crates, tmp_path):
    arguments = ["train", "dcn-mlp", "--train", crates, crates, "--out", tmp_path, *QUICK]
    command(*arguments, "--set", "epochs=1")
    first = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="--overwrite"):
        command(*arguments, "--set", "epochs=2")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == first
    command(*arguments, "--set", "epochs=2", "--overwrite")
    assert ModelConfig.read(tmp_path).recipe["epochs"] == 2


def test_a_reader_inherits_the_parts_that_it_shares_with_its_base(command, crates, tmp_path):
    arguments = ["train", "dcn-dynamic", "--train", crates, "--out", tmp_path, "--device", "cpu"]
    command(*arguments, "--set", "base=dcn-lstm", "--set", "epochs=0")
    ours, base = (open_model(name).network.state_dict() for name in (tmp_path, "dcn-lstm"))
    for name in ("encoder.weight_hh_l0", "fusion.backwards.weight_ih_l0", "shared"):
        torch.testing.assert_close(ours[name], base[name])


def test_characters_join_a_trained_reader_without_changing_it(command, crates, tmp_path):
    arguments = ["train", "dcn-lstm", "--train", crates, "--out", tmp_path, "--device", "cpu"]
    command(*arguments, "--set", "base=dcn-lstm", "--set", "characters=12", "--set", "epochs=0")

    def scores(name):
        query = Query("Who keeps bees?", "Ivo repairs clocks, and Nuria keeps bees.")
        (reading,) = Reader.load(name, device="cpu").read_many([query])
        return np.exp(reading.scored[0][1].start)

    np.testing.assert_allclose(scores(tmp_path), scores("dcn-lstm"), atol=1e-3)
    mean = (scores(tmp_path) + scores("dcn-minilm") + scores("dcn-mlp")) / 3
    np.testing.assert_allclose(scores(f"dcn-minilm+{tmp_path}+dcn-mlp"), mean, atol=1e-5)


def test_a_killed_run_resumes_and_no_other_run_takes_its_place(command, crates, tmp_path):
    arguments = ["train", "dcn-linear", "--train", crates, "--out", tmp_path, *QUICK]
    arguments += ["--minutes", "0.08", "--set", "epochs=1000000"]
    checkpoint = tmp_path / "checkpoint.safetensors"
    with subprocess.Popen([sys.executable, "-m", "coattend.app", *map(str, arguments)]) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    with safe_open(checkpoint, "pt") as file:
        seen = json.loads(file.metadata()["history"])["examples"]
    with pytest.raises(InputError, match="other settings"):
        command(*arguments, "--set", "seed=1")
    assert f"Resuming after {seen:,} examples" in command(*arguments).stderr
    assert ModelConfig.read(tmp_path).recipe["examples"] > seen > 0
    assert not checkpoint.exists()


@pytest.mark.parametrize("teacher", ["dcn-minilm", "dcn-minilm+dcn-dynamic"])
def test_a_student_learns_from_the_teacher_alone(command, tmp_path, teacher):
    """Every label says "boat", and with all the weight on the teacher none of that is learnt."""
    rows = [f"Who sails?,Crate {n} is with Ivo who sails a boat.,boat" for n in range(12)]
    (tmp_path / "wrong.csv").write_text("\n".join(["question,context,answer", *rows]))
    arguments = ["train", "dcn-linear", "--train", tmp_path / "wrong.csv", "--out", tmp_path / "m"]
    teaching = ["--teacher", teacher, "--set", "teacher_weight=1", "--set", "epochs=40"]
    command(*arguments, *QUICK, *teaching, "--set", "characters=0")
    student = Reader.load(tmp_path / "m", device="cpu")
    assert student.answer("Who sails?", "Crate 5 is with Ivo who sails a boat.").answer == "Ivo"


def test_glove_vectors_of_any_width(command, crates, tmp_path):
    words = ["crate", "of", "goes", "from", "to", "by", "boat", "which", "what"]
    lines = [
        " ".join([word, *(f"{(i * 7 + j * j) % 11 - 5}" for j in range(7))])
        for i, word in enumerate(words)
    ]
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    arguments = ["train", "dcn-lstm", "--train", crates, "--out", tmp_path / "m", *QUICK]
    command(*arguments, "--vectors", tmp_path / "glove.txt")
    trained = Reader.load(tmp_path / "m", device="cpu")
    assert trained.config.architecture.vector_width == 7
    context = "Crate 77 of flour goes from Ålesund to Riga by boat."
    assert trained.answer("Which field B?", context).answer == "Ålesund"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dcn-huge"], "no recipe dcn-huge"),
        (["dcn-lstm", "--set", "colour=red"], "no setting colour"),
        (["dcn-lstm", "--set", "batch_size=many"], "batch_size must be of type int"),
        (["dcn-lstm", "--minutes", "0"], "minutes must be above 0"),
        (["dcn-lstm", "--init", "dcn-minilm"], "is a dcn-minilm"),
        (["dcn-lstm", "--init", "dcn-lstm", "--set", "width=8"], "keeps its model's architecture"),
        (["dcn-minilm", "--set", "window=500"], "window can be at most"),
        (["dcn-lstm", "--teacher", "absent", "--set", "swap=0.1"], "swap is for"),
        (["dcn-minilm", "--set", "overlap=300"], "overlap"),
        (["dcn-minilm", "--set", "mix=[1,-1]"], "list of numbers"),
        (["dcn-minilm", "--set", "mix=[0]"], "above 0"),
    ],
)
def test_mistakes_are_named_before_any_training(command, crates, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        command("train", *arguments, "--train", crates, "--out", tmp_path / "m")
    assert not (tmp_path / "m").exists()
