"""Fields as images: of a 2D domain or of a cut through a 3D one, whole or within a view."""
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Iterator, Optional

import numpy as np

from nekadj import Folder, InputError
from nekadj.arrays import Array

from . import elements
from .field_file import POINTS, FieldFile, Quantity
from .raster import Raster, View

LATTICE_POINTS = {2: 40_000, 3: 12_000}  # about how many lie in the image
BULGE = 0.02  # of a curved face between its nodes, as a share of its element


@dataclass(frozen=True)
class Cut:
    normal: int = 2
    level: Optional[float] = None  # by default the middle


class Plane:
    def __init__(self, fields: FieldFile, cut: Cut = Cut(), view: Optional[View] = None) -> None:
        self.fields, self.dimension = fields, fields.dimension
        self.normal = cut.normal if self.dimension == 3 else 2
        self.axes = [axis for axis in range(3) if axis != self.normal]
        self.place = ""
        wanted = fields.box.copy()
        if view:
            wanted[:, self.axes] = np.reshape(view, (2, 2)).T
        if self.dimension == 3:
            level = wanted[:, self.normal] = self.take_level(cut)
        low, high = fields.bounds
        slack = BULGE * (high - low)
        overlaps = (low - slack <= wanted[1]) & (wanted[0] <= high + slack)
        self.chosen = np.flatnonzero(overlaps.all(1))
        if not len(self.chosen):
            raise InputError(f"the view{self.place} holds no part of the domain")
        even = np.sqrt(LATTICE_POINTS[self.dimension] / len(self.chosen))
        self.count = int(np.clip(even, 3, 6 * fields.order))
        self.points = self.on_lattice(POINTS)
        self.triangles = (elements.tile(len(self.chosen), self.count) if self.dimension == 2
                          else elements.cut(self.points[:, self.normal] - level, self.count))
        self.corners = self.triangles.at_corners(self.points[:, self.axes])
        self.view = view

    def take_level(self, cut: Cut) -> float:
        name, (low, high) = "xyz"[cut.normal], self.fields.box[:, cut.normal]
        depth, level = high - low, (low + high) / 2 if cut.level is None else cut.level
        if not low - 1e-6 * depth <= level <= high + 1e-6 * depth:
            raise InputError(f"the plane {name} = {level:g} misses the domain, which goes from "
                             f"{low:g} to {high:g}")
        self.place = f" in the plane {name} = {np.round(level / depth, 9) * depth + 0:.4g}"
        # A plane between two layers of elements shows the upper one.
        return float(np.clip(level + 1e-7 * depth, low + 1e-7 * depth, high - 1e-7 * depth))

    @cached_property
    def raster(self) -> Raster:
        return Raster(self.corners, self.view)

    @cached_property
    def outlines(self) -> Array:
        """The elements' sides, as segments x 2 ends x 2."""
        return self.triangles.segments(self.points[:, self.axes],
                                       self.triangles.sides(self.dimension, self.count))

    def boundary(self, positions: str = POINTS) -> Array:
        """Likewise the domain's sides, with their nodes at these positions."""
        faces = elements.unshared_faces(self.points, self.dimension, self.count)
        return self.triangles.segments(self.on_lattice(positions)[:, self.axes],
                                       self.triangles.sides(self.dimension, self.count, faces))

    def on_lattice(self, quantity: Quantity, fields: Optional[FieldFile] = None) -> Array:
        return elements.refine((fields or self.fields).read(quantity, self.chosen),
                               self.fields.order, self.dimension, self.count)

    def at_corners(self, quantity: Quantity, fields: Optional[FieldFile] = None) -> Array:
        """Triangles x 3 x components, from this plane's file or from another on the same mesh."""
        return self.triangles.at_corners(self.on_lattice(quantity, fields))

    def image(self, quantity: Quantity, fields: Optional[FieldFile] = None) -> Array:
        """Rows x columns x components, with NaN outside the domain."""
        return self.raster.sample(self.at_corners(quantity, fields))


@contextmanager
def open_plane(folder: Folder, cut: Cut = Cut(), view: Optional[View] = None) -> Iterator[Plane]:
    with folder.open() as file:
        yield Plane(FieldFile(file), cut, view)
