"""A file of fields, read some elements at a time, since it may be larger than the memory."""
from dataclasses import dataclass
from functools import cached_property
from typing import Iterator, Union

import h5py
import numpy as np

from nekadj.arrays import Array

from . import elements

POINTS = "/mesh/points"
READ_POINTS = 1 << 19
SAMPLED_POINTS = 1 << 17  # of a large mesh, to tell along which axis a field varies


@dataclass(frozen=True)
class Curl:
    """Of a dataset."""
    name: str


Quantity = Union[str, Curl]


class FieldFile:
    def __init__(self, file: h5py.File) -> None:
        self.file = file
        self.dimension, self.order = int(file.attrs["dimension"]), int(file.attrs["order"])
        self.nodes = (self.order + 1)**self.dimension
        self.all = np.arange(len(file[POINTS]) // self.nodes)

    def __contains__(self, name: str) -> bool:
        return name in self.file

    def names(self, group: str) -> list[str]:
        return list(self.file.get(group, ()))

    def read(self, quantity: Quantity, chosen: Array) -> Array:
        """On these elements, which ascend, as nodes x components."""
        if isinstance(quantity, Curl):
            slopes = self.differentiate(quantity.name, chosen)
            return np.asarray(slopes[:, [2, 0, 1], [1, 2, 0]] - slopes[:, [1, 2, 0], [2, 0, 1]])
        dataset = self.file[quantity]
        runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
        values = np.concatenate([dataset[run[0] * self.nodes:(run[-1] + 1) * self.nodes]
                                 for run in runs])
        return np.asarray(values).reshape(len(values), -1)

    def differentiate(self, quantity: Quantity, chosen: Array) -> Array:
        return elements.differentiate(self.read(quantity, chosen), self.read(POINTS, chosen),
                                      self.order, self.dimension)

    def blocks(self, *quantities: Quantity) -> Iterator[list[Array]]:
        step = max(1, READ_POINTS // self.nodes)
        for start in self.all[::step]:
            yield [self.read(each, self.all[start:start + step]) for each in quantities]

    @cached_property
    def bounds(self) -> Array:
        """Lowest and highest x elements x 3."""
        shaped = (points.reshape(-1, self.nodes, 3) for points, in self.blocks(POINTS))
        return np.concatenate([(each.min(1), each.max(1)) for each in shaped], 1)

    @cached_property
    def box(self) -> Array:
        """Lowest and highest x 3, of the whole domain."""
        return np.array([self.bounds[0].min(0), self.bounds[1].max(0)])

    def peak(self, *quantities: Quantity) -> tuple[float, Array]:
        """The largest size of all components together, and where it is. Of equal ones, as along a
        line of symmetry, it is the nearest to the middle."""
        found = []
        for points, *values in self.blocks(POINTS, *quantities):
            sizes = np.linalg.norm(np.hstack(values), axis=1)
            distances = np.linalg.norm(points - self.box.mean(0), axis=1)
            best = np.argmax(sizes * (1 - 1e-3 * distances / np.ptp(self.box, axis=0).max()))
            found.append((float(sizes.max()), points[best]))
        return max(found, key=lambda each: each[0])

    def evenest_axis(self, *quantities: Quantity) -> int:
        """Along which they vary least over the domain, so that a cut across it hides least. Of
        nearly equal ones it is the last."""
        count = max(1, SAMPLED_POINTS // self.nodes)
        chosen = np.sort(np.random.default_rng(0).permutation(self.all)[:count])
        mass = self.read("/mesh/mass", chosen)[:, 0]
        changes = sum(mass @ (self.differentiate(each, chosen)**2).sum(1) for each in quantities)
        variations = changes * np.ptp(self.box, axis=0)**2
        return int(np.flatnonzero(variations <= 2 * variations.min() + 1e-9 * variations.max())[-1])
