"""Draws training pairs: a question, one window of text, and where the answer is."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Set
from functools import cache, cached_property
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from coattend.model.decoding.excerpts import with_gaps
from coattend.model.store.config import QUESTION_TOKENS
from coattend.model.text.tokens import Floats, Ints, Tokenizer
from coattend.model.text.units import Kind
from coattend.model.training.data.items import Item, lessons_first, read_paragraphs, usable_items
from coattend.model.training.data.paragraphs import Paragraph, TokenSpan
from coattend.model.training.data.questions import gibberish, retype
from coattend.model.training.data.split import Files
from coattend.model.training.distil.lessons import Lessons
from coattend.model.training.recipes import Recipe

LOOKALIKES, RIVALS = 40, 300
"""How many texts, and how many questions, are drawn to find the likest: a long text's worth."""
STRANGERS = (2, 7)
"""The least and the most other texts in a mixed excerpt."""
EXCERPT_TOKENS = (48, 128)
"""An excerpt takes sentences until it is as long as a number drawn from this range."""


class Pair(NamedTuple):
    question: Ints
    text: Ints
    span: TokenSpan | None
    words: int = 0
    answerable_weight: float = 1.0
    lesson: Floats | None = None
    """[tokens, 2]: a teacher's start and end logits."""
    credit: float = 0.0
    """With no span: how far the text still counts as the place to look."""


def _between(ids: Ints, places: Ints, others: list[Ints], mark: Ints) -> tuple[Ints, Ints]:
    """Puts half of the other texts before, and half after, with the mark (if any) at each join."""
    mark, half = mark if len(mark) else ids[:0], len(others) // 2
    before = [part for other in others[:half] if len(other) for part in (other, mark)]
    after = [part for other in others[half:] if len(other) for part in (mark, other)]
    sides = sum(map(len, before)), sum(map(len, after))
    return np.concatenate([*before, ids, *after]), np.pad(places, sides, constant_values=-1)


def _found(span: TokenSpan, places: Ints) -> TokenSpan:
    return int((places == span[0]).argmax()), int((places == span[1]).argmax())


class Pairs:
    def __init__(
        self,
        files: Files,
        tokenizer: Tokenizer,
        recipe: Recipe,
        abstains: bool,
        lessons: Lessons | None = None,
    ) -> None:
        self.tokenizer, self.recipe, self.window = tokenizer, recipe, recipe.decoding.window
        self.chance = random.Random(recipe.seed)
        paragraphs = read_paragraphs(files, tokenizer)
        self.paragraphs = list(paragraphs.values())
        self.files = usable_items(
            files, paragraphs, lessons, self.window, abstains and recipe.near_misses
        )
        self.shares = recipe.shares(list(map(len, self.files)))
        self.answered = {(i.question, i.paragraph) for file in self.files for i in file if i.span}
        self.replayed: Pairs | None = None
        self._asked = cache(lambda question: set(tokenizer.vocabulary_ids(question).tolist()))

    def __len__(self) -> int:
        return sum(map(len, self.files))

    @property
    def wanted(self) -> int:
        """How many pairs the recipe's epochs come to, with those that are replayed."""
        share = 1 - self.recipe.replay if self.replayed else 1
        return math.ceil(self.recipe.epochs * len(self) / share)

    @cached_property
    def _texts_holding(self) -> Counter[int]:
        return Counter(token for paragraph in self.paragraphs for token in paragraph.tokens)

    def draw(self, done: int = 0, worker: int = 0, workers: int = 1) -> Iterator[Pair]:
        """Without end, from about where `done` pairs left off. Workers share out each file."""
        self.chance = chance = random.Random(f"{self.recipe.seed} {done} {worker}")

        def cycle(items: list[Item], weight: float) -> Iterator[Item]:
            share, order = items[worker::workers] or items, random.Random(self.recipe.seed)
            endless = (i for _ in count() for i in lessons_first(order.sample(share, len(share))))
            return islice(endless, int(done * weight / sum(self.shares) / workers), None)

        cycles = list(map(cycle, self.files, self.shares))
        replayed = self.replayed.draw(done, worker, workers) if self.replayed else None
        while True:
            while replayed and chance.random() < self.recipe.replay:
                yield next(replayed)
            item = next(chance.choices(cycles, self.shares)[0])
            if item.span and chance.random() < self.recipe.negatives:
                if negative := self._negative(item, item.span):
                    yield negative
            else:
                yield self._pair(item)

    def _pair(self, item: Item) -> Pair:
        whole = item.paragraph.text
        text, places = self._frame(item)
        if item.span is None:
            credit = self.recipe.near_miss_credit
            return Pair(self._question(item), text, None, 0, item.answerable_weight, credit=credit)
        words = int(whole.opens_word[item.span[0] : item.span[1] + 1].sum())
        lesson = item.lesson.logits(whole, places) if item.lesson else None
        span = _found(item.span, places)
        return Pair(self._question(item), text, span, words, item.answerable_weight, lesson)

    def _negative(self, item: Item, span: TokenSpan) -> Pair | None:
        """The question with its answer's sentence cut out, or with another text; or nonsense."""
        ids, kind = item.paragraph.text.ids, self.chance.random()
        if kind < 0.08:
            nonsense = Item(gibberish(self.chance), item.paragraph, None, 1.0)
            return self._pair(nonsense)._replace(credit=0.0)
        if cut_out := kind < 0.25:
            text = np.delete(ids, item.paragraph.sentence(*span), axis=0)
            text = text[self._crop(len(text), None, self.window)]
        else:
            text = self._frame(self._strangers(item, 1)[0])[0]
        if not len(text) or ids[span[0] : span[1] + 1].tobytes() in text.tobytes():
            return None
        return Pair(self._question(item), text, None, credit=cut_out * self.recipe.near_miss_credit)

    def _strangers(self, item: Item, wanted: int) -> list[Item]:
        """The question with other texts, and the places in them that would tempt a scout.

        Half are rivals: the answers to like questions, which have the right type and wording.
        """
        drawn = sum(self.chance.random() < 0.5 for _ in range(wanted))
        rivals = self._rivals(item)[:drawn] if drawn else []
        found = [item._replace(paragraph=rival.paragraph, span=rival.span) for rival in rivals]
        lookalikes = (
            self._lookalike(item.question, item.paragraph) for _ in range(len(found), wanted)
        )
        return found + [item._replace(paragraph=each, span=None) for each in lookalikes]

    def _rivals(self, item: Item) -> list[Item]:
        """Answered questions on unrelated texts, the likest first."""
        files = self.chance.choices(self.files, self.shares, k=RIVALS)
        rivals = [
            other
            for other in map(self.chance.choice, files)
            if other.span
            and other.paragraph.article is not item.paragraph.article
            and not (item.area and other.area == item.area)  # it might answer the question
            and self._lacking(item.question, other.paragraph)
        ]
        return sorted(rivals, key=lambda o: -self._likeness(item.question, self._asked(o.question)))

    def _likeness(self, question: str, tokens: Set[int]) -> float:
        """Each token that they share counts by how rare it is."""
        holding = (self._texts_holding[token] or 1 for token in self._asked(question) & tokens)
        return sum(math.log(len(self.paragraphs) / texts) for texts in holding)

    def _lookalike(self, question: str, paragraph: Paragraph) -> Paragraph:
        """A neighbour, or the likest of many texts: in a long one, that is the part to refuse."""
        if self.chance.random() < 0.5:
            return self._neighbour(question, paragraph)
        likest = max(
            self.chance.choices(self.paragraphs, k=LOOKALIKES),
            key=lambda other: (other is not paragraph, self._likeness(question, other.tokens)),
        )
        return self._lacking(question, likest) or paragraph

    def _neighbour(self, question: str, paragraph: Paragraph) -> Paragraph:
        """From the same article half the time. In a long text, that is another part of it."""
        other = self.chance.choice(paragraph.article)
        if self.chance.random() < 0.5 or (other is paragraph and len(other.text) <= self.window):
            other = self.chance.choice(self.paragraphs)
        return self._lacking(question, other) or paragraph

    def _lacking(self, question: str, other: Paragraph) -> Paragraph | None:
        """Every invoice has a total, so none is an example of a text that lacks one."""
        return None if (question, other) in self.answered else other

    def _frame(self, item: Item) -> tuple[Ints, Ints]:
        """The paragraph as a reader may meet it: alone, among others, or just a few sentences.

        Returns the ids, and each one's place in the paragraph or -1.
        """
        question, paragraph, span = item.question, item.paragraph, item.span
        chance, ids, size = self.chance, paragraph.text.ids, self.window
        kind, places = chance.random(), np.arange(len(ids), dtype=np.int32)
        if chance.random() < self.recipe.excerpt:
            ids, places = self._excerpt(item, kind < self.recipe.reframe)
        elif kind < 0.15 * self.recipe.reframe:
            sentence = paragraph.sentence(*(span or [chance.randrange(len(ids))] * 2))
            ids, places = ids[sentence], places[sentence]
        elif kind < self.recipe.reframe:
            others = (self._neighbour(question, paragraph) for _ in range(4))
            sides = [ids[:0] if other is paragraph else other.text.ids[:size] for other in others]
            ids, places = _between(ids, places, sides, self.tokenizer.marks[2:3])
            size = min(size, chance.randint(size * 3 // 5, size * 7 // 5))
        if len(self.tokenizer.marks) and chance.random() < 2 * self.recipe.noise:
            ids, places = self._ragged(paragraph, ids, places)
        crop = self._crop(len(ids), span and _found(span, places), size)
        return ids[crop], places[crop]

    def _excerpt(self, item: Item, mixed: bool) -> tuple[Ints, Ints]:
        """As a scout might pick it; if `mixed`, from a long text with lookalikes in other parts."""
        chance, marks = self.chance, self.tokenizer.marks
        asked = self.tokenizer.vocabulary_ids(item.question)
        length = chance.randint(*EXCERPT_TOKENS)

        def picked(each: Item, size: int) -> tuple[Ints, Ints]:
            places = each.paragraph.excerpt(asked, each.span, size, chance)
            return with_gaps(each.paragraph.text.ids, places, marks)

        if not mixed:
            return picked(item, length)
        others = {s.paragraph: s for s in self._strangers(item, chance.randint(*STRANGERS))}
        others.pop(item.paragraph, None)
        # All of one size, or the longest would be the one to trust.
        own = picked(item, length // 4)
        sides = [picked(other, length // 4)[0] for other in others.values()]
        blanks = [marks[:0]] * len(sides)
        return _between(*own, chance.sample(sides + blanks, 2 * len(sides)), marks[3:])

    def _ragged(self, paragraph: Paragraph, ids: Ints, places: Ints) -> tuple[Ints, Ints]:
        """Prose as a typewriter or a scan leaves it: with breaks and wide gaps between words."""
        if (paragraph.text.kinds > Kind.SPACE).any():  # its layout means something
            return ids, places
        words = np.flatnonzero(paragraph.text.opens_word[places] & (places >= 0))[1:].tolist()
        at = self.chance.sample(words, len(words) // self.chance.randint(4, 14))
        cell, line = self.tokenizer.marks[:2]
        marks = self.chance.choices([cell, line], [1, 2], k=len(at))
        return np.insert(ids, at, marks), np.insert(places, at, -1)

    def _crop(self, length: int, span: TokenSpan | None, size: int) -> slice:
        """A random window that holds the span."""
        earliest, latest = 0, max(0, length - size)
        if span:
            size = max(size, span[1] - span[0] + 1)
            earliest, latest = max(0, span[1] + 1 - size), min(span[0], max(0, length - size))
        start = self.chance.randint(earliest, latest)
        return slice(start, start + size)

    def _question(self, item: Item) -> Ints:
        kind, noise = self.chance.random(), self.recipe.noise
        ids = self.tokenizer.ids(
            retype(item.question, self.chance) if kind < noise else item.question
        )
        if kind < 0.02 * noise:  # a preamble, so that the positions of long questions get used
            preamble = self.chance.choice(self.paragraphs).text
            stops = np.flatnonzero(preamble.is_stop[: QUESTION_TOKENS - len(ids)])
            if len(stops):
                ids = np.concatenate([preamble.ids[: self.chance.choice(list(stops)) + 1], ids])
        return ids[:QUESTION_TOKENS] if len(ids) else self.tokenizer.ids("?")
