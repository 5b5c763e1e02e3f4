import random
import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from coattend.model import Candidate, InputError
from coattend.model.datasets import Example
from coattend.model.decoding.reading import log_odds, sigmoid
from coattend.model.evaluation.outcomes import Outcome, refused_share
from coattend.model.store.config import Decoding
from coattend.model.training.calibration import calibrate
from coattend.model.training.data.batches import bucketed
from coattend.model.training.data.pairs import Pairs
from coattend.model.training.data.replay import replayed
from coattend.model.training.data.split import hold_out
from coattend.model.training.fit.loop import schedule
from coattend.model.training.recipes import named_recipe, override
from coattend.model.training.start.vectors import read_glove


def test_the_rate_warms_up_holds_and_falls_to_zero():
    rates = [schedule(spent, anneal=True) for spent in (0, 0.025, 0.05, 0.3, 0.65, 1)]
    assert rates == pytest.approx([0, 0.5, 1, 1, 0.5, 0])
    assert schedule(0.99, anneal=False) == 1


def test_files_hold_out_the_same_articles(examples):
    first = [replace(example, title=f"article {i % 20}") for i, example in enumerate(examples)]
    training, held = hold_out([first, first[::-1][:40]], 0.3)
    titles = [[{example.title for example in file} for file in side] for side in (training, held)]
    assert titles[1][0] == titles[1][1] != set()
    assert not titles[1][0] & (titles[0][0] | titles[0][1])


def test_a_titled_and_an_untitled_file_share_no_text_across_the_split(examples):
    titled = [replace(example, title=f"article {i // 6}") for i, example in enumerate(examples)]
    for files in ([titled, examples], [examples, titled]):
        training, held = ({e.context for f in side for e in f} for side in hold_out(files, 0.4))
        assert held and training and not held & training


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_untitled_texts_are_never_on_both_sides(examples, share):
    (training,), (held,) = hold_out([examples], share)
    assert training and held
    assert not {e.context for e in training} & {e.context for e in held}


def pairs_of(files, minilm, *settings):
    plain = ["negatives=0", "reframe=0", "noise=0"]
    recipe = override(named_recipe("dcn-minilm"), [*plain, *settings])
    return Pairs(files, minilm.tokenizer, recipe, abstains=True)


def test_a_text_that_answers_the_same_question_is_no_example_of_lacking_it(minilm):
    texts = [f"The total is {4400 + i}. Thank you." for i in range(20)]
    examples = [Example(t, "total?", t, (t[13:17],), (13, 17)) for t in texts]
    pairs = pairs_of([examples], minilm, "negatives=0.5", "reframe=0.5")
    decode = minilm.tokenizer.backend.decode
    drawn = [p for p in islice(pairs.draw(), 300) if decode(p.question).startswith("total")]
    assert {(bool(p.span), decode(p.text).count("total")) for p in drawn} == {(True, 1), (False, 0)}


def test_replay_comes_on_top_and_never_meets_the_users_questions(minilm):
    texts = [f"Zorbex docket {4400 + i}. Thank you." for i in range(20)]
    examples = [Example(t, "zorbex?", t, (t[14:18],), (14, 18)) for t in texts]
    pairs = pairs_of([examples], minilm, "replay=0.5", "epochs=4", "reframe=0.5", "negatives=0.2")
    assert pairs.wanted == 80
    pairs.replayed = replayed(pairs)
    assert pairs.wanted == 160
    decode, drawn = minilm.tokenizer.backend.decode, list(islice(pairs.draw(), 400))
    others = [pair for pair in drawn if not re.search("zorbex|thank you", decode(pair.text))]
    assert 160 < len(others) < 260
    assert {bool(pair.span) for pair in others} == {True, False}
    assert not any("zorbex" in decode(pair.question) for pair in others)


@pytest.mark.parametrize("excerpt", [0, 1])
def test_augmented_pairs_still_point_at_their_answers(minilm, excerpt):
    filler = "Rain fell on the harbour all day. "
    examples = []
    for i in range(20):
        before = filler * (i * 3) + "The code is "
        context, span = f"{before}{4400 + i}. {filler * i}", (len(before), len(before) + 4)
        examples.append(Example(str(i), f"code{i}?", context, (str(4400 + i),), span, f"t{i % 4}"))
    pairs = pairs_of(
        [examples], minilm, "window=96", "reframe=0.7", "negatives=0.3", f"excerpt={excerpt}"
    )
    decode = minilm.tokenizer.backend.decode
    drawn = list(islice(pairs.draw(), 600))
    assert 100 < sum(pair.span is None for pair in drawn) < 250
    for pair in drawn:
        assert 0 < len(pair.text) <= 96
        if not (asked := re.fullmatch(r"code ?(\d+) ?\?", decode(pair.question))):
            assert pair.span is None  # nonsense
            continue
        answer = str(4400 + int(asked[1]))
        if pair.span:
            assert decode(pair.text[pair.span[0] : pair.span[1] + 1]) == answer
        else:
            assert answer not in decode(pair.text)
    for batch in islice(bucketed(pairs.draw(1), 8, 96, fixed_shapes=True), 30):
        assert batch.text_ids.shape in {(8, 64), (8, 96)}
        assert (batch.span[:, 1] < batch.text_mask.sum(1)).all()


def test_an_excerpt_keeps_the_answer_and_its_rival_and_drops_much_else(minilm):
    filler = "Rain fell on a harbour all day. " * 20
    rival, fact = "Others keep their bees in Ghent. ", "Dr. J. Nuria keeps her bees in Tartu. "
    context = filler + rival + filler + fact + filler
    span = context.index("Tartu"), context.index("Tartu") + 5
    example = Example("0", "Where does Nuria keep bees?", context, ("Tartu",), span)
    for pair in islice(pairs_of([[example]], minilm, "excerpt=1").draw(), 20):
        text = minilm.tokenizer.backend.decode(pair.text)
        assert text.index(rival.lower().strip()) < text.index(fact.lower().strip())
        assert 48 <= len(pair.text) < 160


def test_a_questions_own_text_is_seldom_drawn_as_the_one_to_refuse(minilm, examples):
    pairs = pairs_of([examples[:8]], minilm)
    own = pairs.files[0][0].paragraph
    assert sum(pairs._lookalike(own.context, own) is own for _ in range(200)) < 40


def test_a_rival_is_the_answer_to_a_like_question_from_another_area(minilm):
    def example(question, context, area):
        return Example(
            context, question, context, (context[-4:],), (len(context) - 4, len(context)), area=area
        )

    examples = [
        example("What is the bicycle deposit?", "Pay 1000", "records"),
        example("What was the bicycle deposit?", "Paid 2000", "records"),
        example("Is there a bicycle deposit?", "Yes, 3000", "contracts"),
        *(example(f"Who sang song {i}?", f"Song {i} by Anna", "messages") for i in range(20)),
    ]
    pairs = pairs_of([examples], minilm)
    strangers = [pairs._strangers(pairs.files[0][0], 1)[0] for _ in range(60)]
    assert {each.question for each in strangers} == {examples[0].question}
    assert {each.paragraph.context for each in strangers if each.span} == {"Yes, 3000"}


def test_a_near_miss_earns_its_credit_and_a_strange_text_none(minilm):
    def example(question, context, answered):
        span = (len(context) - 4, len(context)) if answered else None
        return Example(question, question, context, (context[-4:],) * answered, span)

    examples = [example("deposit?", "Pay 1000", True), example("rent?", "Pay 1000", False)]
    examples.append(example("singer?", "Sung by Anna", True))
    pairs = pairs_of([examples], minilm, "negatives=0.5", "near_miss_credit=0.5")
    decode, found = minilm.tokenizer.backend.decode, set()
    for batch in islice(bucketed(pairs.draw(), 1, 96, fixed_shapes=False), 300):
        question, text = (decode(ids[0].tolist()) for ids in (batch.question_ids, batch.text_ids))
        known = (
            question[:-1].strip() if question[:-1].strip() in ("deposit", "rent", "singer") else ""
        )
        found.add((known, text[:3], batch.answerable.item()))
    answered = {("deposit", "pay", 1), ("singer", "sun", 1)}
    strange = {("deposit", "sun", 0), ("singer", "pay", 0), ("", "pay", 0), ("", "sun", 0)}
    assert found == answered | strange | {("rent", "pay", 0.5)}


def test_only_reworded_unanswerable_questions_count_less(minilm, examples):
    lacking = replace(examples[0], id="n", answers=(), span=None)
    paraphrase = replace(examples[0], id="p", paraphrase_of="a")
    reworded, natural = pairs_of([[lacking, paraphrase], [lacking]], minilm).files
    assert [item.answerable_weight for item in reworded + natural] == [0.3, 1, 1]


def test_a_resumed_run_goes_on_with_the_questions_it_has_not_seen(minilm, examples):
    pairs = pairs_of([examples], minilm)
    drawn = [*islice(pairs.draw(), 25), *islice(pairs.draw(25), 35)]
    assert len({(pair.question.tobytes(), pair.text.tobytes()) for pair in drawn}) == 60


def test_mix_sets_each_files_share(minilm, examples):
    unanswerable = [replace(examples[0], answers=(), span=None)]
    drawn = islice(pairs_of([examples, unanswerable], minilm, "mix=[1,3]").draw(), 400)
    assert sum(pair.span is None for pair in drawn) == pytest.approx(300, abs=30)
    with pytest.raises(InputError, match="each of the 2"):
        pairs_of([examples, unanswerable], minilm, "mix=[1]")


def test_paraphrases_are_thinned_only_beside_unanswerable_questions(minilm, examples):
    paraphrases = [replace(examples[0], id=str(i), paraphrase_of="a") for i in range(5)]
    unanswerable = [replace(examples[0], answers=(), span=None)] * 2
    assert len(pairs_of([paraphrases], minilm)) == 5
    assert len(pairs_of([paraphrases + unanswerable], minilm)) == 4


RAW = Decoding(no_answer_threshold=0.5)


def outcome(answers, guess, score, evidence, log_length=0.0):
    example, guess = Example("", "", "", answers, None), Candidate(guess, 0, 1, 0, score)
    return Outcome(example, guess, sigmoid(-evidence), evidence, log_length)


def test_calibration_recovers_a_known_distortion_and_refuses_few_without_near_misses():
    chance, answerable = random.Random(0), []
    for _ in range(4000):
        score = chance.random()
        right = chance.random() < sigmoid(0.5 * log_odds(score) + 1)
        answerable.append(outcome(("yes",), "yes" if right else "no", score, chance.gauss(2, 2)))
    fitted = calibrate(RAW, answerable, [])
    assert (fitted.score_slope, fitted.score_bias) == pytest.approx((0.5, 1), abs=0.1)
    assert refused_share(answerable, fitted.no_answer_threshold) == pytest.approx(3, abs=0.2)
    assert (fitted.strict_threshold, fitted.length_doubt) == (None, 0)


def test_near_misses_set_both_thresholds_and_long_texts_the_doubt():
    chance = random.Random(0)

    def outcomes(shift, log_length):
        """Their evidence is as likely with an answer as without at 1 + shift."""
        return [
            outcome(answers, "yes", 0.5, chance.gauss(mean + shift, 1), log_length)
            for answers, mean in [(("yes",), 3), ((), -1)] * 2000
        ]

    fitted = calibrate(RAW, outcomes(0, 0), outcomes(0.9, 3))
    assert fitted.strict_threshold == pytest.approx(sigmoid(-1), abs=0.02)
    assert fitted.strict_threshold < fitted.no_answer_threshold < sigmoid(-0.6)
    assert fitted.length_doubt == pytest.approx(0.3, abs=0.05)


def test_the_default_threshold_refuses_most_near_misses_where_they_are_hard_to_tell():
    chance = random.Random(0)
    answerable = [outcome(("yes",), "yes", 0.5, chance.gauss(2, 1)) for _ in range(2000)]
    near_misses = [outcome((), "yes", 0.5, chance.gauss(0, 1)) for _ in range(2000)]
    fitted = calibrate(RAW, answerable + near_misses, [])
    assert refused_share(near_misses, fitted.no_answer_threshold) == pytest.approx(83, abs=1)


@pytest.mark.parametrize(
    "content",
    [
        "bee 1 2\n. . . 0 1\nHive -1 5e-1\nhive 9 9\n",
        "\ufeff4 2\r\nbee 1 2 \r\n. . . 0 1 \r\n\r\nHive -1 5e-1 \r\n",
    ],
)
def test_glove_files_as_they_come(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content.encode())
    backend, table = read_glove(tmp_path / "v.txt")
    found = table[backend.encode("BEE hive wasp").ids]
    np.testing.assert_allclose(found / found[0, 0], [[1, 2], [-1, 0.5], [0, 0]], rtol=1e-6)


@pytest.mark.parametrize("line", ["ant 1", "ant 1 2 3", "ant 1 x", "ant 1 nan", "1 2"])
def test_a_malformed_vector_is_reported_by_its_line(tmp_path, line):
    (tmp_path / "v.txt").write_text(f"bee 1 2\n\n{line}\n")
    with pytest.raises(InputError, match="line 3: expected a word and 2"):
        read_glove(tmp_path / "v.txt")
