"""Stores matrices in 8, 6, 5 or 4 bits, in a form that becomes int8 without rounding again.

At 8 bits a matrix is `values * scale`, with a scale for each row. Below that, each value is a
small code times a whole-number step, which every 64 values of a row share.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coattend.model.text.tokens import Floats

Array = NDArray[Any]
Rounder = Callable[[Array, Array, int], Array]
"""Gives the codes for a matrix, from each value's step and half the number of codes."""
GROUP = 64
_SMALLEST_QUANTISED = 8192
_PLANES = {4: "fifth", 5: "sixth"}
"""Two codes' low four bits share a byte. Each higher bit is stored apart, under this name."""


class Quantised(NamedTuple):
    values: NDArray[np.int8]
    scale: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def floats(self, rows: Array | slice = slice(None)) -> Floats:
        return np.multiply(self.values[rows], self.scale[rows, None], dtype=np.float32, order="C")


def _row_scales(matrix: Floats, largest: int) -> Floats:
    scales: Floats = np.abs(matrix).max(1).clip(1e-12) / np.float32(largest)
    return scales


def quantise(matrix: Floats | Quantised) -> Quantised:
    if isinstance(matrix, Quantised):
        return matrix
    scale = _row_scales(matrix, 127)
    return Quantised((matrix / scale[:, None]).round().astype(np.int8), scale)


def floats(value: Floats | Quantised) -> Floats:
    return value.floats() if isinstance(value, Quantised) else value


def nearest(values: Array, steps: Any, half: int) -> Array:
    codes: Array = (values / steps).round().clip(-half, half - 1)
    return codes


def pack(
    name: str, value: Floats, bits: int, by_row: bool, rounder: Rounder = nearest
) -> dict[str, Array]:
    """A table is laid out `by_row`, to be looked up; a linear map by column, as kernels take it."""
    if value.ndim != 2 or value.size < _SMALLEST_QUANTISED:
        return {name: value}
    if bits == 8 or value.shape[1] % GROUP:
        values, scale = quantise(value) if by_row else _dithered(value)
        return {name: values, f"{name}:scale": scale}
    codes, steps, scale = _fit(value, bits, rounder)
    if not by_row:
        codes, steps = codes.transpose(1, 2, 0), steps.transpose(1, 2, 0)
    flat = (codes + 2 ** (bits - 1)).astype(np.uint8).ravel()
    first, second = np.split(flat & 15, 2)
    packed = {name: first | second << 4, f"{name}:steps": steps.copy(), f"{name}:scale": scale}
    planes = {f"{name}:{_PLANES[bit]}": np.packbits(flat >> bit & 1) for bit in range(4, bits)}
    return packed | planes


def _dithered(matrix: Floats) -> Quantised:
    """Rounds up or down by chance, and so is right on average.

    A short run moves stored weights by less than half a step, which rounding to the nearest undoes.
    """
    scale = _row_scales(matrix, 127)
    chance = np.random.default_rng(0).uniform(0.001, 0.999, matrix.shape)
    values = np.floor(matrix / scale[:, None] + chance).clip(-127, 127)
    return Quantised(values.astype(np.int8), scale)


def _fit(matrix: Floats, bits: int, rounder: Rounder) -> tuple[Array, Array, Floats]:
    """Codes [rows, groups, 64], and for each group the step of least squared error."""
    half, scale = 2 ** (bits - 1), _row_scales(matrix, 128)
    scaled = matrix / scale[:, None]
    groups, tried = scaled.reshape(len(matrix), -1, GROUP), range(1, 128 // half + 1)
    errors = [np.square(nearest(groups, step, half) * step - groups).sum(2) for step in tried]
    steps = (np.argmin(errors, 0) + 1).astype(np.int8)
    codes = rounder(scaled, steps.repeat(GROUP, 1), half).astype(np.int8)
    return codes.reshape(groups.shape), steps[..., None], scale


def unpack(name: str, stored: Mapping[str, Array]) -> Floats | Quantised:
    value, scale = stored[name], stored.get(f"{name}:scale")
    if scale is None:
        return value
    if (steps := stored.get(f"{name}:steps")) is None:
        return Quantised(value, scale)
    flat, half = np.concatenate([value & 15, value >> 4]), 8
    for bit, suffix in _PLANES.items():
        if (plane := stored.get(f"{name}:{suffix}")) is not None:
            half = 2**bit
            flat += np.unpackbits(plane) * np.uint8(half)
    by_row = steps.shape[2] == 1
    codes = flat.view(np.int8).reshape(*steps.shape[:1], *((-1, GROUP) if by_row else (GROUP, -1)))
    codes -= half
    codes *= steps
    rows = len(scale)
    return Quantised(codes.reshape(rows, -1) if by_row else codes.reshape(-1, rows).T, scale)
