"""Seeded property tests of offsets, windows and span search."""

import random
import unicodedata
from itertools import islice, pairwise

import numpy as np
import pytest

from coattend.model.decoding.spans import WindowSpans, best_spans
from coattend.model.text.windows import WindowScores, cut

PIECES = [
    *["Tartu", "bees", "Quistgaard", "4417", "3.5", "U.S.", "well-known", "it's", "[SEP]", "[UNK]"],
    *["🦊", "👩‍👩‍👧", "❤️", "東京", "ひらがな", "서울", "हिन्दी", "İzmir", "Straße", "ﬁne", "½", "…"],
    *["cafe\u0301", "caf\u00e9", "\u0301", "so\u00adft", "\u200b", "\ufeff", "\x00", "\ufffd"],
    *[
        " ",
        " ",
        " ",
        " ",
        "\t",
        "\r\n",
        "\f",
        "\u00a0",
        "\u3000",
        ".",
        ",",
        "(",
        ")",
        "€",
        "x" * 120,
    ],
]


def messy(chance, pieces):
    return "".join(chance.choices(PIECES, k=pieces))


def in_word(character):
    han = unicodedata.name(character, "").startswith("CJK")
    return unicodedata.category(character)[0] in "LNM" and not han


def splits_a_word(text, offset):
    if not 0 < offset < len(text):
        return False
    base = offset - 1
    while base and unicodedata.category(text[base]).startswith("M"):
        base -= 1
    lettered = in_word(text[base]) or text[base].isspace()
    return lettered and in_word(text[offset - 1]) and in_word(text[offset])


def random_scores(chance, length):
    start, end = np.log(np.random.default_rng(chance.randrange(2**32)).dirichlet([0.3] * length, 2))
    return WindowScores(start.astype(np.float32), end.astype(np.float32), 0.0)


@pytest.mark.parametrize("seed", range(10))
def test_every_span_is_whole_words_of_the_original(either, seed):
    chance = random.Random(seed)
    for _ in range(40):
        context = messy(chance, chance.randint(1, 25)) + " end"
        text = either.tokenizer(context)
        window = WindowSpans(text, 0, random_scores(chance, len(text)), 0.0, 3)
        spans = list(best_spans([window]))
        assert spans
        assert all(a.log_probability >= b.log_probability for a, b in pairwise(spans))
        for _, _, start, end, _ in spans:
            answer = context[start:end]
            assert answer and answer == answer.strip(), repr(context)
            assert not splits_a_word(context, start), repr(context)
            assert not splits_a_word(context, end), repr(context)
        ordered = sorted(spans, key=lambda span: span.start)
        assert all(a.end <= b.start for a, b in pairwise(ordered))


def test_a_long_text_is_tokenised_as_its_parts_are(either):
    part = f"Bees\n\n{messy(random.Random(0), 300)}\n\nend "  # no table runs on into the next
    one, whole = either.tokenizer(part), either.tokenizer(part * 40)
    assert len(part * 40) > 3 * 16384
    np.testing.assert_array_equal(whole.ids, np.tile(one.ids, 40))
    np.testing.assert_array_equal(whole.ends[-len(one) :], one.ends + 39 * len(part))


@pytest.mark.parametrize(
    ("typed", "plain"),
    [("one\ftwo", "one\ntwo"), ("ﬁne oﬃce", "fine office"), ("one\r\n two", "one\ntwo")],
)
def test_page_breaks_and_ligatures_read_as_plain_text(either, typed, plain):
    np.testing.assert_array_equal(either.tokenizer(typed).ids, either.tokenizer(plain).ids)


def test_special_tokens_in_a_text_are_only_text(either):
    special = {either.config.architecture.cls_id, either.config.architecture.sep_id}
    assert not special & set(either.tokenizer("a [SEP] b [CLS] <s> </s>").ids)


def test_windows_cover_everything_overlap_and_are_never_tiny():
    chance = random.Random(0)
    for _ in range(2000):
        size = chance.randint(8, 400)
        overlap, length = chance.randint(0, size * 3 // 4), chance.randint(1, 3000)
        windows = cut(length, size, overlap)
        assert (windows[0].start, windows[-1].stop) == (0, length)
        assert all(a.stop - b.start == overlap for a, b in pairwise(windows))
        assert all(min(length, size // 2) <= w.stop - w.start <= size for w in windows)


@pytest.mark.parametrize("seed", range(20))
def test_span_search_equals_trying_every_span(minilm, seed):
    chance = random.Random(seed)
    text = minilm.tokenizer(" ".join(chance.choices(["bees", "Quistgaard", "(", "Tartu"], k=20)))
    most = chance.randint(1, 6)
    windows, every = [], []
    for tokens in cut(len(text), 16, 6):
        part, weight = text[tokens], -chance.random()
        scores = random_scores(chance, len(part))
        windows.append(WindowSpans(part, 0, scores, weight, most))
        every += [
            (weight + scores.start[i] + scores.end[j], part.starts[i], part.ends[j])
            for i in np.flatnonzero(part.can_start)
            for j in np.flatnonzero(part.can_end)
            if 1 <= part.opens_word[i : j + 1].sum() <= most
        ]
    expected = []
    for _, start, end in sorted(every, reverse=True):
        if all(end <= low or high <= start for low, high in expected):
            expected.append((start, end))
    assert [(span.start, span.end) for span in islice(best_spans(windows), 50)] == expected


def best_of(minilm, context, start, end, crossing_doubt=0.0):
    text = minilm.tokenizer(context)
    scores = WindowScores(np.log(np.float32(start)), np.log(np.float32(end)), 0.0)
    span = next(best_spans([WindowSpans(text, 0, scores, 0.0, 15, crossing_doubt)]))
    return context[span.start : span.end], np.exp(span.log_probability)


@pytest.mark.parametrize("between", ["\t", "\n", "\n\n"])
def test_a_network_torn_between_two_cells_or_lines_does_not_give_both(minilm, between):
    torn = f"red{between}blue", [0.55, 0.05, 0.4], [0.45, 0.05, 0.5]
    assert best_of(minilm, *torn)[0] == torn[0]
    assert best_of(minilm, *torn, 1.0) == ("red", pytest.approx(0.55 * 0.45))
    assert best_of(minilm, torn[0], [0.9, 0.05, 0.05], [0.05, 0.05, 0.9], 1.0)[0] == torn[0]


def test_doubt_about_one_word_more_does_not_lower_the_support_but_a_rival_does(minilm):
    text = minilm.tokenizer("red green blue pink grey")
    start, end = np.float32([0.76, 0.02, 0.01, 0.01, 0.2]), np.float32([0.5, 0.28, 0.01, 0.01, 0.2])
    scores = WindowScores(np.log(start), np.log(end), 0.0)
    for reach, support in (0.0, 0.76 * 0.5), (0.5, 0.76 * 0.78):
        span = next(best_spans([WindowSpans(text, 0, scores, 0.0, 15, reach=reach)]))
        assert (span.start, span.end) == (0, 3)
        assert np.exp(span.log_support) == pytest.approx(support)


def test_an_end_before_the_start_gives_the_best_real_span(minilm):
    found = best_of(minilm, "red green blue", [0.3, 0.1, 0.6], [0.7, 0.2, 0.1])
    assert found == ("red", pytest.approx(0.21))


def test_a_vote_for_the_full_stop_goes_to_the_word_before_it(minilm):
    found = best_of(minilm, "in bergen.", [0.1, 0.8, 0.1], [0.1, 0.2, 0.7])
    assert found == ("bergen", pytest.approx(0.8 * 0.9))


def test_an_initialism_keeps_its_last_stop(minilm):
    assert best_of(minilm, "U.S.", [0.7, 0.1, 0.1, 0.1], [0.1, 0.1, 0.1, 0.7])[0] == "U.S."
