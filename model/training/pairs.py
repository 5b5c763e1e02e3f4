"""Draws training pairs: a question, one window of text, and where the answer is."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from coattend.model.config import QUESTION_TOKENS
from coattend.model.datasets import Example
from coattend.model.errors import InputError
from coattend.model.text import Ints, Tokenizer
from coattend.model.training.paragraphs import Paragraph, TokenSpan
from coattend.model.training.questions import cloze, retype
from coattend.model.training.recipes import Recipe
from coattend.model.training.split import Files, articles
from coattend.model.training.swaps import Swaps

LOOKALIKES = 40
REWORDED_WEIGHT = 0.3
"""How much a question that has a paraphrase counts towards learning when to abstain.

Where all unanswerable questions are machine-reworded, original wording alone would say
"answerable". Their paraphrases teach the same without that cue.
"""


class Pair(NamedTuple):
    question: Ints
    text: Ints
    span: TokenSpan | None
    words: int = 0
    answerable_weight: float = 1.0
    """0 where nobody knows whether the text answers."""


class Item(NamedTuple):
    question: str
    paragraph: Paragraph
    span: TokenSpan | None
    answerable_weight: float


def _with_matched_paraphrases(file: list[Example]) -> list[Example]:
    """Beside unanswerable questions, paraphrases offset their wording: one for each is enough."""
    wanted = Counter(example.context for example in file if not example.answers)
    kept = []
    for example in file:
        if wanted and example.paraphrase_of:
            if not wanted[example.context]:
                continue
            wanted[example.context] -= 1
        kept.append(example)
    return kept


class Pairs:
    def __init__(self, files: Files, tokenizer: Tokenizer, recipe: Recipe, abstains: bool) -> None:
        self.tokenizer, self.recipe, self.window = tokenizer, recipe, recipe.decoding.window
        self.chance, self.excerpts = random.Random(recipe.seed), False
        self.swaps: Swaps | None = None
        article_of = {
            e.context: a for file in files for e, a in zip(file, articles(file), strict=True)
        }
        members: dict[str, list[Paragraph]] = defaultdict(list)
        paragraphs = {}
        for context, text in zip(article_of, tokenizer.many(list(article_of)), strict=True):
            if len(text):
                paragraphs[context] = Paragraph(context, text, members[article_of[context]])
                paragraphs[context].article.append(paragraphs[context])
        self.paragraphs = list(paragraphs.values())

        reworded = {example.paraphrase_of for file in files for example in file}
        self.files: list[list[Item]] = []
        for file in files:
            items = []
            for example in _with_matched_paraphrases(file):
                if paragraph := paragraphs.get(example.context):
                    span = example.span and paragraph.text.covering(*example.span)
                    weight = REWORDED_WEIGHT if example.id in reworded else 1.0
                    if 0 <= span[1] - span[0] < self.window if span else abstains:
                        items.append(Item(example.question, paragraph, span, weight))
            self.files += [items] if items else []
        if not self.files:
            raise InputError("No training question has an answer that this reader can learn.")
        if recipe.mix and len(recipe.mix) != len(self.files):
            raise InputError(f"mix needs a share for each of the {len(self.files)} usable files.")

    def __len__(self) -> int:
        return sum(map(len, self.files))

    @cached_property
    def rarity(self) -> dict[int, float]:
        holding = Counter(token for paragraph in self.paragraphs for token in paragraph.tokens)
        return {token: math.log(len(self.paragraphs) / n) for token, n in holding.items()}

    def draw(
        self, done: int = 0, excerpts: bool = False, worker: int = 0, workers: int = 1
    ) -> Iterator[Pair]:
        """Without end, from about where `done` pairs left off. Workers share out each file."""
        self.chance = chance = random.Random(f"{self.recipe.seed} {done} {worker}")
        self.excerpts = excerpts
        weights = self.recipe.mix or [len(items) ** self.recipe.balance for items in self.files]

        def cycle(items: list[Item], weight: float) -> Iterator[Item]:
            share, order = items[worker::workers] or items, random.Random(self.recipe.seed)
            endless = (item for _ in count() for item in order.sample(share, len(share)))
            return islice(endless, int(done * weight / sum(weights) / workers), None)

        cycles = list(map(cycle, self.files, weights))
        while True:
            if chance.random() < self.recipe.cloze:
                item = self._cloze()
            else:
                item = next(chance.choices(cycles, weights)[0])
                if item.span and chance.random() < self.recipe.negatives:
                    if negative := self._negative(item, item.span):
                        yield self._swapped(negative)
                    continue
            yield self._swapped(self._pair(item))

    def _swapped(self, pair: Pair) -> Pair:
        if self.swaps is None or self.chance.random() >= self.recipe.swap:
            return pair
        question, text = self.swaps(pair.question, pair.text, self.chance)
        return pair._replace(question=question, text=text)

    def _cloze(self) -> Item:
        paragraph = self.chance.choice(self.paragraphs)
        token = self.chance.randrange(len(paragraph.text))
        sentence = paragraph.text[paragraph.sentence(token, token)]
        question = cloze(paragraph.context[sentence.starts[0] : sentence.ends[-1]], self.chance)
        return Item(question, paragraph, None, 0.0)

    def _pair(self, item: Item) -> Pair:
        text, span = self._frame(item.question, item.paragraph, item.span)
        words = (
            item.paragraph.text.opens_word[item.span[0] : item.span[1] + 1].sum()
            if item.span
            else 0
        )
        return Pair(self._question(item), text, span, int(words), item.answerable_weight)

    def _negative(self, item: Item, span: TokenSpan) -> Pair | None:
        """The question with its answer's sentence cut out, or with another text."""
        ids = item.paragraph.text.ids
        if self.chance.random() < 0.2:
            sentence = item.paragraph.sentence(*span)
            text = self._crop(np.delete(ids, sentence, axis=0), None, self.window)[0]
        else:
            text = self._frame(item.question, self._lookalike(item), None)[0]
        if not len(text) or ids[span[0] : span[1] + 1].tobytes() in text.tobytes():
            return None
        return Pair(self._question(item), text, None)

    def _lookalike(self, item: Item) -> Paragraph:
        """A neighbour, or the likest of many texts: in a long one, that is the part to refuse."""
        if self.chance.random() < 0.5:
            return self._neighbour(item.paragraph)
        asked = set(self.tokenizer.vocabulary_ids(item.question).tolist())
        return max(
            self.chance.choices(self.paragraphs, k=LOOKALIKES),
            key=lambda other: (
                other is not item.paragraph,
                sum(self.rarity[token] for token in asked & other.tokens),
            ),
        )

    def _neighbour(self, paragraph: Paragraph) -> Paragraph:
        """From the same article half the time. In a long text, that is another part of it."""
        near = self.chance.choice(paragraph.article)
        if self.chance.random() < 0.5 and (near is not paragraph or len(near.text) > self.window):
            return near
        return self.chance.choice(self.paragraphs)

    def _frame(
        self, question: str, paragraph: Paragraph, span: TokenSpan | None
    ) -> tuple[Ints, TokenSpan | None]:
        """The paragraph as a reader may meet it: alone, among others, or just a few sentences."""
        chance, ids, size, shift = self.chance, paragraph.text.ids, self.window, 0
        kind = chance.random()
        if self.excerpts:
            ids, span = paragraph.excerpt(self.tokenizer.vocabulary_ids(question), span, chance)
        elif kind < 0.15 * self.recipe.reframe:
            sentence = paragraph.sentence(*(span or [chance.randrange(len(ids))] * 2))
            ids, shift = ids[sentence], -sentence.start
        elif kind < self.recipe.reframe:
            others = (self._neighbour(paragraph) for _ in range(4))
            sides = [ids[:0] if other is paragraph else other.text.ids[:size] for other in others]
            ids, shift = np.concatenate([*sides[:2], ids, *sides[2:]]), sum(map(len, sides[:2]))
            size = min(size, chance.randint(size * 3 // 5, size * 7 // 5))
        return self._crop(ids, span and (span[0] + shift, span[1] + shift), size)

    def _crop(self, ids: Ints, span: TokenSpan | None, size: int) -> tuple[Ints, TokenSpan | None]:
        """A random window that holds the span."""
        if span is None:
            start = self.chance.randint(0, max(0, len(ids) - size))
            return ids[start : start + size], None
        first, last = span
        size = max(size, last - first + 1)
        start = self.chance.randint(max(0, last + 1 - size), min(first, max(0, len(ids) - size)))
        return ids[start : start + size], (first - start, last - start)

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
