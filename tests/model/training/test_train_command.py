import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import tokenizers
import torch
from safetensors import safe_open

from coattend.model import InputError, ModelError, Reader
from coattend.model.engines.loading import open_model
from coattend.model.networks.network import Tokens
from coattend.model.query import Query
from coattend.model.store.catalog import find_folder
from coattend.model.store.config import TEXT_POSITION, ModelConfig
from coattend.model.store.folder import read_folder
from coattend.model.training.start.pretrained import load_base

QUICK = ["--set", "base=dcn-lstm", "--set", "width=16", "--set", "batch_size=4", "--device", "cpu"]


def test_fine_tuning_learns_recalibrates_and_stands_alone(command, crates, tmp_path, minilm):
    out = tmp_path / "mine"
    result = command("train", "dcn-minilm", "--init", "dcn-minilm", "--train", crates, "--out", out)
    config = ModelConfig.read(out)
    before, after = (config.scores[when]["crates.csv"]["f1"] for when in ("before", "held_out"))
    assert after > before + 20
    assert f"F1 {before:5.1f}" in result.stdout
    assert f"F1 {after:5.1f}" in result.stdout
    assert config.decoding.score_bias != minilm.config.decoding.score_bias
    assert config.decoding.strict_threshold is None  # the file has no near miss to fit it to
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


def test_the_default_model_fine_tunes_with_its_scout(command, crates, tmp_path):
    arguments = ["--init", "dcn-roberta", "--train", crates, "--out", tmp_path, "--set", "epochs=3"]
    command("train", "dcn-roberta", *arguments, "--set", "batch_size=4", "--set", "replay=0")
    tuned = Reader.load(tmp_path, device="cpu")
    assert tuned.scout
    context = "Crate 77 of flour goes from Oslo to Riga by boat."
    assert tuned.answer("Which field B?", context).answer == "Oslo"
    ours, shipped = (
        read_folder(f).scout_tensors["span.weight"] for f in (tmp_path, find_folder("dcn-roberta"))
    )
    assert not np.array_equal(ours, shipped)


def test_a_base_of_several_models_is_their_mean(command, crates, tmp_path):
    folders = [str(tmp_path / name) for name in "abc"]
    for seed, folder in enumerate(folders):
        settings = "--set", "epochs=0", "--set", f"seed={seed}"
        command("train", "dcn-mlp", "--train", crates, "--out", folder, *QUICK, *settings)
    each = [open_model(folder).network.state_dict() for folder in folders]
    assert not all(torch.equal(value, each[1][name]) for name, value in each[0].items())
    for name, mean in load_base("+".join(folders)).network.state_dict().items():
        assert torch.allclose(mean, sum(state[name] for state in each) / 3, atol=1e-6)
    with pytest.raises(InputError, match="differ in architecture"):
        load_base(f"{folders[0]}+dcn-lstm")


def test_a_save_that_is_cut_short_leaves_the_old_model_whole(
    command, crates, tmp_path, monkeypatch
):
    arguments = ["train", "dcn-mlp", "--train", crates, "--out", tmp_path, *QUICK, "--overwrite"]
    command(*arguments, "--set", "epochs=1")
    asked = "Which field B?", "Crate 77 of flour goes from Oslo to Riga by boat."
    old, names = Reader.load(tmp_path).answer(*asked), {path.name for path in tmp_path.iterdir()}

    def killed(*_):
        raise SystemExit(9)

    with monkeypatch.context() as patch:
        patch.setattr("coattend.model.training.run.calibrate", killed)
        assert command(*arguments, "--set", "epochs=2").exit_code == 9
    assert Reader.load(tmp_path).answer(*asked) == old
    command(*arguments, "--set", "epochs=2")
    assert Reader.load(tmp_path).answer(*asked).score != old.score
    assert len(list(tmp_path.iterdir())) == len(names)


def test_models_share_one_tokenizer_and_table_and_no_other_replaces_them(command, crates, tmp_path):
    arguments = ["--train", crates, *QUICK, "--set", "epochs=1", "--shared", "../shared"]
    for name in ("dcn-mlp", "dcn-linear"):
        command("train", name, "--out", tmp_path / name, *arguments)
        kept = set(Reader.load(tmp_path / name).config.files) - {"network-1.safetensors"}
        assert kept == {"../shared/tokenizer.json", "../shared/vectors.safetensors"}
    with pytest.raises(ModelError, match="belongs to other models"):
        command("train", "dcn-mlp", "--out", tmp_path / "c", *arguments, "--set", "vector_width=8")


@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_a_run_starts_from_what_a_pretrained_checkpoint_computes(family, minilm, reader, tmp_path):
    import transformers

    backend = (minilm if family == "Bert" else reader).tokenizer.backend
    shape = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 24}
    shape |= {"max_position_embeddings": 514, "type_vocab_size": 1} if family == "Roberta" else {}
    settings = getattr(transformers, f"{family}Config")(
        vocab_size=backend.get_vocab_size(), num_hidden_layers=2, initializer_range=0.5, **shape
    )
    theirs = getattr(transformers, f"{family}ForQuestionAnswering")(settings).eval()
    theirs.save_pretrained(tmp_path)
    uncased = tokenizers.Tokenizer(backend.model)
    uncased.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=True)
    uncased.save(str(tmp_path / "tokenizer.json"))
    backend.model.save(str(tmp_path))

    ours = load_base(str(tmp_path))
    question, text = map(ours.tokenizer.ids, ("Who keeps bees?", "Nuria keeps bees."))
    special = ours.config.architecture
    first = [special.cls_id, *question, special.sep_id]
    places = torch.tensor(
        [[*range(len(first)), *range(TEXT_POSITION, TEXT_POSITION + len(text) + 1)]]
    )
    expected = theirs(
        torch.tensor([[*first, *text, special.sep_id]]),
        attention_mask=torch.ones_like(places),
        position_ids=places + 2 * (family == "Roberta"),
        token_type_ids=(places >= TEXT_POSITION) * int(family == "Bert"),
    )
    found = ours.network(Tokens.pad([text]), Tokens.pad([question]))
    torch.testing.assert_close(
        found.end, expected.end_logits[:, len(first) : -1], atol=1e-3, rtol=0
    )


def test_a_scout_is_pruned_joined_to_its_reader_and_stored_in_five_bits(command, crates, tmp_path):
    def train(recipe, out, *more, **settings):
        settings = {"base": "dcn-minilm", "epochs": 0, "validations": 0, "batch_size": 4} | settings
        given = [f"--set={name}={value}" for name, value in settings.items()]
        command("train", recipe, "--train", crates, "--out", tmp_path / out, *given, *more)

    train("scout", "scout", words="", joint_layers=1)
    small = {"separate_layers": 1, "joint_layers": 1, "focused_layers": 0}
    train("dcn-minilm", "both", "--scout", tmp_path / "scout", bits=5, **small)
    both = Reader.load(tmp_path / "both", device="cpu")
    assert both.config.scout.feed_forward == 512
    assert both.start(Query("Who?", "Ivo sails. " * 99)).take(1)[0].scouting
    size = sum(path.stat().st_size for path in (tmp_path / "both").glob("*.safetensors"))
    assert size < both.config.parameters * 5 / 8
    train("scout", "again", base=tmp_path / "both", words="", joint_layers=1)
    train("dcn-minilm", "alone", base=tmp_path / "both", keep_scout=False, **small)
    joined, again, alone = (open_model(tmp_path / name) for name in ("both", "again", "alone"))
    assert again.scout is alone.scout is None
    for ours, theirs in (again.network, joined.scout), (alone.network, joined.network):
        torch.testing.assert_close(
            ours.joint[0].expand.bias, theirs.joint[0].expand.bias, atol=1e-3, rtol=0
        )
    with pytest.raises(InputError, match="reader's word table"):
        train("dcn-minilm", "other", "--scout", "dcn-lstm", **small)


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
        (
            ["dcn-lstm", "--set", "batch_size=many"],
            "batch_size is invalid: Input should be a valid integer",
        ),
        (["dcn-lstm", "--minutes", "0"], "minutes is invalid: Input should be greater than 0"),
        (["dcn-lstm", "--init", "dcn-minilm"], "is a dcn-minilm"),
        (["dcn-lstm", "--init", "dcn-lstm", "--set", "width=8"], "keeps its model's architecture"),
        (["dcn-minilm", "--set", "window=500"], "window can be at most"),
        (["dcn-lstm", "--set", "length_doubt=1"], "no setting length_doubt"),
        (["dcn-minilm", "--set", "overlap=300"], "overlap"),
        (["dcn-minilm", "--set", "mix=[1,-1]"], "mix is invalid"),
        (["dcn-minilm", "--set", "mix=[0]"], "above 0"),
    ],
)
def test_mistakes_are_named_before_any_training(command, crates, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        command("train", *arguments, "--train", crates, "--out", tmp_path / "m")
    assert not (tmp_path / "m").exists()
