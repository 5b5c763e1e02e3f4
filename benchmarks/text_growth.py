"""Searches for texts whose tokenising takes time that grows faster than their length.

    python benchmarks/text_growth.py [--seed N] [--trials N]

Each trial repeats a few characters or bits of values, drawn at random. Every bit is also tried
alone. The exit status is 1 if a text four times as long takes over nine times the time.
"""

import random
import time

import typer

from coattend import Reader
from coattend.model.decoding.excerpts import outline
from coattend.model.text.sentences import sentence_around

BITS = [
    *"aA1é東 \t\n\r.,;:-+_\"'()[]/@$%!?",
    *["\u0301", "\u200d", "\u200b", "\xa0", "\U0001f1ea", "\U0001f469", "\U0001f3fd", "\u1100"],
    *["\u094d", "\u0915", "\ufdfa", "www.", "a://", "a@b.", "111 ", "1e", "-rc", "Dr. "],
    *["|", "  ", "A-", "Pier\tFare\tDay\n", "1\t2\t3\n"],
]
SIZE, SLOWEST_PASS, WORST_GROWTH = 4000, 0.04, 9


def seconds(reader: Reader, unit: str, size: int) -> float:
    text = f"a {unit * (size // len(unit))} a"
    started = time.process_time()
    outline(reader.tokenizer(text))
    sentence_around(text, len(text) - 1, len(text))
    return time.process_time() - started


def main(seed: int = 0, trials: int = 100) -> None:
    draw, found = random.Random(seed), 0
    units = BITS + ["".join(draw.choices(BITS, k=draw.randint(2, 3))) for _ in range(trials)]
    for reader in map(Reader.load, ("dcn-roberta", "dcn-minilm")):
        for unit in units:
            large = seconds(reader, unit, 4 * SIZE)
            if large > SLOWEST_PASS and large > WORST_GROWTH * (
                small := seconds(reader, unit, SIZE)
            ):
                found += 1
                print(
                    f"{reader.name}: {unit!r} takes {small:.3f} s, then {large:.3f} s", flush=True
                )
    print(f"{found} of {2 * len(units)} grow too fast")
    raise typer.Exit(found > 0)


if __name__ == "__main__":
    typer.run(main)
