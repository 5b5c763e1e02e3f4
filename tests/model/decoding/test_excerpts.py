"""The scout's excerpt: what it holds, and that no promise of the API depends on it."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from coattend.model import Query
from coattend.model.decoding.excerpts import LONGEST_SEGMENT, choose, outline
from coattend.model.decoding.scouting import HEAT, longest_excerpt
from coattend.model.text.windows import WindowScores

ROWS = [f"Crate {n}\t{n + 10} kg\t£{n * 7}.50" for n in range(1, 40)]
PRICES = "Rain fell.\n\nPrice list\n\nItem\tWeight\tPrice\n" + "\n".join(ROWS)
LINES = ["The ferry left late.", "Gulls followed the wake", "Rope\t4 m\t-2.5", "🦊 東京", "a " * 70]
FACT, ASKED = "Nuria keeps bees in Tartu.", "Where does Nuria keep bees?"


def messy(chance, lines):
    return "".join(chance.choice(LINES) + chance.choice([" ", "\n", "\n\n"]) for _ in range(lines))


def test_a_row_brings_its_heading_and_column_names(reader):
    text = reader.tokenizer(PRICES)
    lines = outline(text)
    wanted = lines.holding(*text.covering(at := PRICES.index(ROWS[20]), at + 5))
    interest = np.zeros(len(lines.starts), np.float32)
    interest[wanted] = 1
    chosen = [text[lines.places([each])] for each in choose(lines, interest, 1, 200, 0.5)]
    found = [PRICES[part.starts[0] : part.ends[-1]] for part in chosen]
    assert found == ["Price list", "Item\tWeight\tPrice", ROWS[20]]


@pytest.mark.parametrize("seed", range(5))
def test_segments_cover_the_text_and_none_is_long(reader, seed):
    text = reader.tokenizer(messy(random.Random(seed), 60) + "=" * 3000)
    lines = outline(text)
    assert lines.places(list(range(len(lines.starts)))).tolist() == list(range(len(text)))
    assert 0 < lines.sizes.min() <= lines.sizes.max() < 2 * LONGEST_SEGMENT


@pytest.mark.parametrize("seed", range(10))
def test_whatever_the_scores_every_window_is_seen_and_no_span_crosses_a_gap(reader, seed):
    chance, numbers = random.Random(seed), np.random.default_rng(seed)
    passages = [messy(chance, chance.choice([0, 3, 150])) for _ in range(3)] + [messy(chance, 40)]
    reading, windows = reader.start(Query(ASKED, passages, top_k=30)), []
    while taken := reading.take(3):
        windows += taken
        for window in taken:
            scores = np.log(numbers.dirichlet([0.2] * len(window.text), 2) + 1e-9)
            window.scores = WindowScores(*scores.astype(np.float32), numbers.normal())

    seen = {(w.passage, w.first + i) for w in windows if w.scouting for i in range(len(w.text))}
    assert len(seen) == sum(len(reader.tokenizer(passage)) for passage in passages)
    read = [(w.passage, w.text.starts[0], w.text.ends[-1]) for w, _ in reading.scored]
    once = {(w.passage, w.first + i) for w, _ in reading.scored for i in range(len(w.text))}
    assert len(once) <= longest_excerpt(len(seen) + len(passages), 320)
    assert reading.tokens_left == reading.scout_tokens_left == 0
    candidates = reading.answer().candidates
    assert all(a.score >= b.score for a, b in pairwise(candidates))
    for c in candidates:
        assert c.answer == passages[c.passage][c.start : c.end]
        assert any(c.passage == p and low <= c.start < c.end <= high for p, low, high in read)


def test_where_the_reader_is_torn_the_scout_decides_and_its_doubt_lowers_the_evidence(reader):
    def read(evidences):
        reading = reader.start(Query(ASKED, ["Bees hum. " * 30] * 2))
        reading.decoding = replace(reading.decoding, rival_doubt=0)
        while windows := reading.take(9):
            for window in windows:
                edges = np.full((2, len(window.text)), -30, np.float32)
                edges[:, [0, -2]] = np.log(0.5)
                evidence = evidences[window.passage] if window.scouting else 2.0
                window.scores = WindowScores(*edges, evidence)
        return reading.answer().candidates[0].passage, reading.evidence

    assert read([4.0, 4.0])[1] == pytest.approx(2.0, abs=1e-4)
    lowered = pytest.approx(2 + 2 * np.log((1 + np.exp(-1.5 / HEAT / 2)) / 2), abs=1e-4)
    assert (read([4.0, 2.5]), read([2.5, 4.0])) == ((0, lowered), (1, lowered))


@pytest.mark.parametrize("place", [0, 117, 255])
def test_a_fact_is_found_in_any_of_many_passages_whatever_top_k(reader, place):
    passages = [{"id": f"p{i}", "text": f"Ferry {i} left the harbour late."} for i in range(256)]
    passages[place]["text"] = f"Gulls cried. {FACT}"
    one, many = (reader.answer(ASKED, passages, top_k=k, explain=True) for k in (1, 40))
    assert (one.answer, one.passage, one.id, one.sentence) == ("Tartu", place, f"p{place}", FACT)
    assert many.candidates[0] == one.candidates[0]
    assert many.no_answer_score == one.no_answer_score
    top = one.explanation[-1].attention[0]
    assert (top.passage, passages[place]["text"][top.start : top.end]) == (place, "bees")


def test_the_reader_reads_a_small_part_unless_exact(reader):
    question = "How much does crate 21 weigh?"
    quick, exact = reader.read_many([Query(question, PRICES, exact=each) for each in (False, True)])
    assert quick.answer().answer == exact.answer().answer == "31 kg"
    assert sum(len(window.text) for window, _ in exact.scored) == exact.tokens
    assert sum(len(window.text) for window, _ in quick.scored) < exact.tokens / 2


def test_rivals_for_the_answer_add_to_the_doubt_whatever_the_longest_answer(reader):
    def evidence(rival_doubt, **options):
        reading = reader.start(Query("Which pier?", "North pier. South pier.", **options))
        reading.decoding = replace(reading.decoding, rival_doubt=rival_doubt)
        reader.finish([reading])
        return reading.evidence

    assert evidence(1.0) < evidence(0.5) < evidence(0.0)
    assert evidence(1.0, max_answer_len=1) == evidence(1.0)
