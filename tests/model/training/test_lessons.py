from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from coattend.model import InputError, Reader
from coattend.model.datasets import Example
from coattend.model.training.data.pairs import Pairs
from coattend.model.training.distil.lessons import Lesson, lesson_key, read_lessons
from coattend.model.training.recipes import named_recipe, override

FILLER = "Rain fell on the harbour all day. "


def lesson_on(example):
    """It favours the labelled span, and gives the text's first word a chance."""
    scores = np.float32([0, -9])
    return Lesson(np.int32([example.span[0], 0]), scores, np.int32([example.span[1], 4]), scores)


def coded(number):
    before = FILLER * (number + 1) + "The code is "
    context, span = f"{before}Quistgaard. {FILLER * number}", (len(before), len(before) + 10)
    return Example(str(number), f"Code {number}?", context, ("Quistgaard",), span)


def pairs_with(lessons, files, minilm, *settings):
    recipe = override(named_recipe("dcn-minilm"), ["negatives=0", "window=96", *settings])
    return Pairs(files, minilm.tokenizer, recipe, True, lessons)


@pytest.mark.parametrize("excerpt", [0, 1])
def test_a_lesson_follows_its_text_however_that_is_framed(minilm, excerpt):
    examples = [coded(number) for number in range(20)]
    lessons = {lesson_key(example): lesson_on(example) for example in examples}
    for pair in islice(
        pairs_with(lessons, [examples], minilm, "reframe=0.7", f"excerpt={excerpt}").draw(), 300
    ):
        assert pair.lesson.shape == (len(pair.text), 2)
        assert tuple(pair.lesson.argmax(0)) == pair.span


def test_lessons_come_first_pass_to_paraphrases_and_crowd_out_no_unanswerable_question(minilm):
    originals = [coded(number) for number in range(40)]
    lessons = {lesson_key(example): lesson_on(example) for example in originals[:30]}
    reworded = [replace(e, id=f"p{e.id}", question="Which?", paraphrase_of=e.id) for e in originals]
    reworded += [replace(e, id=f"u{e.id}", answers=(), span=None) for e in originals]
    pairs = pairs_with(lessons, [originals, reworded], minilm, "mix=[0,1]")
    drawn = list(islice(pairs.draw(), 30))
    assert 8 < sum(pair.span is None for pair in drawn) < 22
    assert all((pair.lesson is None) == (pair.span is None) for pair in drawn)


def test_a_student_of_another_vocabulary_learns_the_lessons_and_not_the_labels(command, tmp_path):
    rows = [f"Who sails?,Crate {n} is with Ivo who sails a boat.,boat" for n in range(12)]
    data, lessons, vectors = (tmp_path / name for name in ("wrong.csv", "l.jsonl", "glove.txt"))
    data.write_text("\n".join(["question,context,answer", *rows]))
    vectors.write_text("ivo 1 0 0\nboat 0 1 0\nsails 0 0 1\n")
    command("teach", "dcn-minilm", data, "--out", lessons, "--device", "cpu")
    settings = ["width=16", "batch_size=4", "teacher_weight=1", "epochs=40"]
    arguments = ["--train", data, "--out", tmp_path / "m", "--vectors", vectors, "--device", "cpu"]
    command(
        "train", "dcn-linear", *arguments, "--lessons", lessons, *(f"--set={s}" for s in settings)
    )
    student = Reader.load(tmp_path / "m", device="cpu")
    assert student.answer("Who sails?", "Crate 5 is with Ivo who sails a boat.").answer == "Ivo"
    assert student.config.recipe["lessons"] == "l.jsonl"


def test_teaching_goes_on_where_it_stopped(command, crates, examples, tmp_path):
    arguments = ["teach", "dcn-linear", crates, "--out", tmp_path / "l.jsonl", "--device", "cpu"]
    assert "Added 1 " in command(*arguments, "--minutes", "0").stdout
    assert "Added 59 " in command(*arguments).stdout
    assert set(read_lessons(tmp_path / "l.jsonl")[0]) == set(map(lesson_key, examples))


def test_a_second_teacher_is_refused(command, crates, tmp_path):
    arguments = [crates, "--out", tmp_path / "l.jsonl", "--minutes", "0"]
    command("teach", "dcn-linear", *arguments)
    before = (tmp_path / "l.jsonl").read_bytes()
    with pytest.raises(InputError, match="another teacher's lessons"):
        command("teach", "dcn-mlp", *arguments)
    assert (tmp_path / "l.jsonl").read_bytes() == before


def test_teaching_leaves_a_file_of_another_kind_alone(command, crates):
    before = crates.read_bytes()
    with pytest.raises(InputError, match="not a file from coattend teach"):
        command("teach", "dcn-linear", crates, "--out", crates)
    assert crates.read_bytes() == before


def test_lessons_for_other_questions_are_refused(minilm):
    with pytest.raises(InputError, match="None of the lessons"):
        pairs_with({lesson_key(coded(1)): lesson_on(coded(1))}, [[coded(2)]], minilm)
