"""The fields of a fields.h5 as images: the whole domain in 2D, and a mid-plane in 3D."""
from contextlib import contextmanager
from typing import Iterator, Optional

import h5py
import numpy as np

from nekadj import Folder
from nekadj.arrays import Array

from . import elements
from .raster import Raster, View

LATTICE_POINTS = {2: 40_000, 3: 12_000}  # about how many lie in the plane
READ_POINTS = 1 << 20  # at a time, since the file may be larger than the memory


class Plane:
    def __init__(self, file: h5py.File, normal: int, view: Optional[View] = None) -> None:
        self.file = file
        self.dimension, self.order = int(file.attrs["dimension"]), int(file.attrs["order"])
        self.nodes = (self.order + 1)**self.dimension
        total = len(file["/mesh/points"]) // self.nodes
        if self.dimension == 2:
            self.axes, self.chosen, self.place = [0, 1], np.arange(total), ""
        else:
            self.axes = [axis for axis in range(3) if axis != normal]
            level = self.choose_elements(normal)
        even = np.sqrt(LATTICE_POINTS[self.dimension] / len(self.chosen))
        self.count = int(np.clip(even, 3, 6 * self.order))
        points = self.on_lattice("/mesh/points")
        self.triangles = (elements.tile(total, self.count) if self.dimension == 2
                          else elements.cut(points[:, normal] - level, self.count))
        self.outlines = self.triangles.outlines(points[:, self.axes], self.dimension, self.count)
        self.raster = Raster(self.triangles.at_corners(points[:, self.axes]), view)

    def choose_elements(self, normal: int) -> float:
        """Keeps those that the mid-plane may cross, and returns its coordinate."""
        heights = (block[:, normal].reshape(-1, self.nodes)
                   for block in self.blocks("/mesh/points"))
        low, high = np.concatenate([(each.min(1), each.max(1)) for each in heights], 1)
        middle, depth = (low.min() + high.max()) / 2, high.max() - low.min()
        self.place = f" in the plane {'xyz'[normal]} = {np.round(middle / depth, 9) * depth + 0:g}"
        # A plane between two layers of elements shows the upper one.
        level = float(middle + 1e-7 * depth)
        bulge = 0.02 * (high - low)  # of a curved face, between its nodes
        self.chosen = np.flatnonzero((low - bulge <= level) & (level < high + bulge))
        return level

    def blocks(self, name: str) -> Iterator[Array]:
        """A dataset as nodes x components, some whole elements at a time."""
        dataset, step = self.file[name], READ_POINTS // self.nodes * self.nodes
        for start in range(0, len(dataset), step):
            block = dataset[start:start + step]
            yield block.reshape(len(block), -1)

    def on_lattice(self, name: str) -> Array:
        dataset = self.file[name]
        runs = np.split(self.chosen, np.flatnonzero(np.diff(self.chosen) > 1) + 1)
        values = np.concatenate([dataset[run[0] * self.nodes:(run[-1] + 1) * self.nodes]
                                 for run in runs])
        return elements.refine(values.reshape(len(values), -1), self.order, self.dimension,
                               self.count)

    def image(self, name: str) -> Array:
        """Rows x columns x components, with NaN outside the domain."""
        return self.raster.sample(self.triangles.at_corners(self.on_lattice(name)))


@contextmanager
def open_plane(folder: Folder, normal: int = 2, view: Optional[View] = None) -> Iterator[Plane]:
    with folder.open() as file:
        yield Plane(file, normal, view)
