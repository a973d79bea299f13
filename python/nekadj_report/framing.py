"""Chooses what a picture of a field shows: where a 3D domain is cut, and which part is enlarged."""
from dataclasses import dataclass
from functools import cache
from typing import Optional

import numpy as np

from nekadj.arrays import Array

from .field_file import Curl, FieldFile, Quantity
from .plane import Cut, Plane
from .raster import View

LEFT_OUT = 0.02  # of a field's integral, beyond each side of the region where it lives
MARGIN = 0.2  # around that region, as a share of its longer side
ASPECTS = (1.3, 2.6)  # of an enlarged view
PANEL = np.array([1.6, 1])  # the usual shape of the room for one
LEAST_ZOOM = 1.8  # any less is not worth a second picture
WAKE_LENGTHS = (4, 0.5)  # in sizes of the body; the second if the first enlarges too little


@dataclass(frozen=True)
class Framing:
    """What the user has asked for. The rest follows each field."""
    cut: Optional[Cut] = None
    view: Optional[View] = None
    zooms: bool = True


@dataclass
class Shot:
    whole: Plane
    near: Plane  # the same, unless a part is enlarged


def box_around(points: Array) -> Array:
    return np.array([points.min(0), points.max(0)])


def bodies(plane: Plane) -> Array:
    """The pixels outside the domain that have it on two opposite sides, as points x 2. That finds
    half a body on a plane of symmetry too."""
    fluid = np.isfinite(plane.raster.sample(plane.corners)[..., 0])
    enclosed = np.zeros_like(fluid)
    for axis in (0, 1):
        before = np.cumsum(fluid, axis)
        enclosed |= ~fluid & (before > 0) & (before < fluid.sum(axis, keepdims=True))
    rows, columns = np.nonzero(enclosed)
    return np.column_stack([plane.raster.x[columns], plane.raster.y[rows]])


def home_of(plane: Plane, quantities: tuple[Quantity, ...], power: int) -> Array:
    """The corners of the box that holds nearly all of the integral of their size to a power, which
    is the tighter around a peak the higher that is. None if they are zero."""
    first, second = (plane.corners[:, index] - plane.corners[:, 0] for index in (1, 2))
    areas = np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])
    sizes = np.abs(np.concatenate([plane.at_corners(each) for each in quantities], -1))
    if not 0 < sizes.max() < np.inf:
        return np.zeros((0, 2))
    shares = areas * (((sizes / sizes.max())**2).sum(-1)**(power / 2)).sum(-1)
    ends = []
    for centers in plane.corners.mean(1).T:
        order = np.argsort(centers)
        ends.append(np.interp([LEFT_OUT, 1 - LEFT_OUT], np.cumsum(shares[order]) / shares.sum(),
                              centers[order]))
    return np.transpose(ends)


def view_of(points: Array, whole: Plane) -> Optional[View]:
    """A view around some points, within the domain; or None if it would be most of that."""
    if not len(points):
        return None
    (low, high), domain = box_around(points), box_around(whole.corners.reshape(-1, 2))
    extent = domain[1] - domain[0]
    width, height = high - low + 2 * MARGIN * max(*(high - low), 1e-3 * extent.min())
    height = min(height, extent[1])
    size = np.minimum([max(width, ASPECTS[0] * height), max(height, width / ASPECTS[1])], extent)
    if (extent / PANEL).max() < LEAST_ZOOM * (size / PANEL).max():
        return None
    start = np.clip((low + high - size) / 2, domain[0], domain[1] - size)
    return start[0], start[0] + size[0], start[1], start[1] + size[1]


class Scene:
    """One file's fields, and how they are framed."""

    def __init__(self, fields: FieldFile, framing: Framing) -> None:
        self.fields, self.framing = fields, framing
        self.plane = cache(lambda cut, view: Plane(fields, cut, view))

    def cut_for(self, *quantities: Quantity) -> Cut:
        if self.fields.dimension == 2 or self.framing.cut:
            return self.framing.cut or Cut()
        size, place = self.fields.peak(*quantities)
        if not 0 < size < np.inf:
            return Cut()
        normal = self.fields.evenest_axis(*quantities)
        return Cut(normal, float(place[normal]))

    def around(self, cut: Cut, points: Array) -> Shot:
        """Enlarges the part that has some points."""
        whole = self.plane(cut, None)
        view = self.framing.view or (view_of(points, whole) if self.framing.zooms else None)
        return Shot(whole, self.plane(cut, view))

    def shoot(self, *quantities: Quantity) -> Shot:
        """Cuts where they are largest, and enlarges where they live, with any body near there."""
        cut = self.cut_for(*quantities)
        whole = self.plane(cut, None)
        home, solid = home_of(whole, quantities, 3), bodies(whole)
        both = np.concatenate([home, solid])
        return self.around(cut, both if view_of(both, whole) else home)

    def shoot_flow(self, velocity: str) -> Shot:
        """A flow lives where its vorticity does, but a long wake is left out for its body."""
        cut = self.cut_for(velocity)
        whole = self.plane(cut, None)
        home, solid = home_of(whole, (Curl(velocity),), 2), bodies(whole)
        if not len(solid):
            return self.around(cut, home)
        box = box_around(solid)
        for reach in np.ptp(box, axis=0).max() * np.array(WAKE_LENGTHS):
            near = np.concatenate([box, np.clip(home, box[0] - reach, box[1] + reach)])
            if view_of(near, whole):
                break
        return self.around(cut, near)
