"""Cuts spectral elements into flat triangles: all of them in 2D, and along a plane in 3D."""
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.polynomial import legendre

from nekadj.arrays import Array


def refine(values: Array, order: int, dimension: int, count: int) -> Array:
    """Evaluates each element's polynomials, given as nodes x components, on an even lattice."""
    inner = legendre.Legendre.basis(order).deriv().roots().real  # type: ignore[no-untyped-call]
    nodal, even = (legendre.legvander(where, order)  # type: ignore[no-untyped-call]
                   for where in (np.r_[-1, inner, 1], np.linspace(-1, 1, count)))
    matrix = np.linalg.solve(nodal.T, even.T).T
    components = values.shape[-1]
    values = values.reshape(-1, *dimension * [order + 1], components)
    for axis in range(1, dimension + 1):
        values = np.moveaxis(np.tensordot(matrix, values, (1, axis)), 0, axis)
    return values.reshape(-1, components)


def simplices(elements: int, dimension: int, count: int) -> tuple[Array, Array]:
    """Each lattice cell's first point, and the offsets of the simplices around its diagonal."""
    points = np.arange(elements * count**dimension).reshape(elements, *dimension * [count])
    steps = [count**axis for axis in range(dimension)]
    return (points[(slice(None),) + dimension * (slice(-1),)].ravel(),
            np.array([np.cumsum((0, *path)) for path in permutations(steps)]))


@dataclass
class Triangles:
    """Each corner lies between two lattice points. All three arrays are triangles x 3."""
    start: Array
    end: Array
    share: Array

    def at_corners(self, values: Array) -> Array:
        share = self.share[..., None]
        corners: Array = (1 - share) * values[self.start] + share * values[self.end]
        return corners

    def outlines(self, points: Array, dimension: int, count: int) -> Array:
        """The sides that lie on an element's face, as segments x 2 ends x coordinates."""
        def faces(point: Array) -> Array:
            place = np.stack([point // count**axis % count for axis in range(dimension)], -1)
            return np.concatenate([place == 0, place == count - 1], -1)

        on_face = faces(self.start) & faces(self.end)
        keep = (on_face & np.roll(on_face, 1, 1)).any(-1)
        corners = self.at_corners(points)
        return np.stack([corners[keep], np.roll(corners, 1, 1)[keep]], 1)


def tile(elements: int, count: int) -> Triangles:
    cells, offsets = simplices(elements, 2, count)
    corners = (cells[:, None, None] + offsets).reshape(-1, 3)
    return Triangles(corners, corners, np.zeros(corners.shape))


# With a tetrahedron's corners in rising order and so many of them below the plane: the triangles
# of the cut, by the edges on which their corners lie.
CUTS = {1: [[(0, 1), (0, 2), (0, 3)]],
        2: [[(0, 2), (0, 3), (1, 3)], [(0, 2), (1, 3), (1, 2)]],
        3: [[(0, 3), (1, 3), (2, 3)]]}


def cut(height: Array, count: int) -> Triangles:
    """Where `height`, given on the lattices, is zero: marching tetrahedra."""
    cells, offsets = simplices(height.size // count**3, 3, count)
    above = (height > 0)[cells[:, None] + np.unique(offsets)]
    corners = (cells[above.any(1) & ~above.all(1), None, None] + offsets).reshape(-1, 4)
    corners = np.take_along_axis(corners, np.argsort(height[corners], 1), 1)
    below = (height[corners] <= 0).sum(1)
    edges = np.concatenate([corners[below == number][:, triangles].reshape(-1, 3, 2)
                            for number, triangles in CUTS.items()])
    start, end = edges[..., 0], edges[..., 1]
    return Triangles(start, end, height[start] / (height[start] - height[end]))
