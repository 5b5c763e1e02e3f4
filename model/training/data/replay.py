"""Everyday questions for a fine-tuned model to go on answering, lest it forget how."""

from dataclasses import replace

from coattend.model.datasets import read_dataset
from coattend.model.evaluation.variations import sample
from coattend.model.store.catalog import WEIGHTS
from coattend.model.training.data.pairs import Pairs

CORPUS = WEIGHTS.parent / "corpus" / "written-train.json.gz"


def replayed(own: Pairs) -> Pairs:
    """They are drawn apart, as one of these texts may well answer a question of the user."""
    recipe = replace(own.recipe, replay=0.0, mix=None, negatives=0.0)
    examples = sample(read_dataset(CORPUS).examples, own.wanted + 1)
    return Pairs([examples], own.tokenizer, recipe, abstains=True)
