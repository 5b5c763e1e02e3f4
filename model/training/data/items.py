"""Turns labelled examples into training items: a question, its tokenised text, and its targets."""

from collections import Counter, defaultdict
from typing import NamedTuple

from coattend.model.datasets import Example
from coattend.model.errors import InputError
from coattend.model.text.tokens import Tokenizer
from coattend.model.training.data.paragraphs import Paragraph, TokenSpan
from coattend.model.training.data.split import Files, articles
from coattend.model.training.distil.lessons import Lesson, Lessons, lesson_key

REWORDED_WEIGHT = 0.3
"""How much some questions count towards learning when to abstain, where a file has paraphrases.

Its unanswerable questions are machine-reworded, which blurs the word that makes them so: at full
weight they teach a reader to refuse prose. And original wording alone would say "answerable", so
the originals count as little. Their paraphrases teach the same without that cue.
"""


class Item(NamedTuple):
    question: str
    paragraph: Paragraph
    span: TokenSpan | None
    answerable_weight: float
    lesson: Lesson | None = None
    area: str = ""


def read_paragraphs(files: Files, tokenizer: Tokenizer) -> dict[str, Paragraph]:
    """By context, without those that have no tokens."""
    article_of = articles(files)
    members: dict[str, list[Paragraph]] = defaultdict(list)
    paragraphs = {}
    for context, text in zip(article_of, tokenizer.many(list(article_of)), strict=True):
        if len(text):
            paragraphs[context] = Paragraph(context, text, members[article_of[context]])
            paragraphs[context].article.append(paragraphs[context])
    return paragraphs


def usable_items(
    files: Files,
    paragraphs: dict[str, Paragraph],
    lessons: Lessons | None,
    window: int,
    abstains: bool,
) -> list[list[Item]]:
    """Of each file. A paraphrase has its original's lesson."""
    reworded = {example.paraphrase_of for file in files for example in file}
    originals = {(e.id, e.context): e for file in files for e in file if e.id in reworded}

    def item(example: Example, blurred: bool) -> Item | None:
        if (paragraph := paragraphs.get(example.context)) is None:
            return None
        span = example.span and paragraph.text.covering(*example.span)
        if not (0 <= span[1] - span[0] < window if span else abstains):
            return None
        original = originals.get((example.paraphrase_of or "", example.context), example)
        lesson = lessons.get(lesson_key(original)) if lessons and span else None
        weight = REWORDED_WEIGHT if (example.id in reworded if span else blurred) else 1.0
        return Item(example.question, paragraph, span, weight, lesson, example.area)

    def items(file: list[Example]) -> list[Item]:
        blurred = any(example.paraphrase_of for example in file)
        return list(filter(None, (item(e, blurred) for e in _with_matched_paraphrases(file))))

    found = list(map(items, files))
    if not any(found):
        raise InputError("No training question has an answer that this reader can learn.")
    if lessons is not None and not any(each.lesson for file in found for each in file):
        raise InputError("None of the lessons is for a question that is trained on.")
    return found


def lessons_first(items: list[Item]) -> list[Item]:
    """So that a short run meets them all. Unanswerable questions keep their places and share."""
    answerable = iter(sorted((i for i in items if i.span), key=lambda item: item.lesson is None))
    return [next(answerable) if item.span else item for item in items]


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
