"""The polynomials of spectral elements, and their division into flat triangles: of whole elements
in 2D, and of their cut by a plane in 3D."""
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Iterable, Optional

import numpy as np

from nekadj.arrays import Array

LEGENDRE: Any = np.polynomial.legendre


def along_axes(matrix: Array, values: Array, axes: Iterable[int]) -> Array:
    for axis in axes:
        values = np.moveaxis(np.tensordot(matrix, values, (1, axis)), 0, axis)
    return values


def lagrange(order: int, where: Optional[Array] = None, derivative: int = 0) -> Array:
    """From values at the Gauss-Lobatto nodes to those, or their derivatives, anywhere or there."""
    nodes = np.r_[-1, LEGENDRE.Legendre.basis(order).deriv().roots().real, 1]
    series = LEGENDRE.legder(np.linalg.inv(LEGENDRE.legvander(nodes, order)), derivative)
    return np.asarray(LEGENDRE.legval(nodes if where is None else where, series).T)


def refine(values: Array, order: int, dimension: int, count: int) -> Array:
    """Evaluates each element's polynomials, given as nodes x components, on an even lattice."""
    shaped = values.reshape(-1, *dimension * [order + 1], values.shape[-1])
    return along_axes(lagrange(order, np.linspace(-1, 1, count)), shaped,
                      range(1, dimension + 1)).reshape(-1, values.shape[-1])


def differentiate(values: Array, points: Array, order: int, dimension: int) -> Array:
    """From nodes x components to nodes x components x 3, by x, y and z."""
    both = np.hstack([points[:, :dimension], values])
    shaped = both.reshape(-1, *dimension * [order + 1], both.shape[1])
    slopes = np.stack([along_axes(lagrange(order, derivative=1), shaped, [axis]).reshape(both.shape)
                       for axis in range(1, dimension + 1)], 1)
    found = np.linalg.solve(slopes[..., :dimension], slopes[..., dimension:])
    return np.pad(found, ((0, 0), (0, 3 - dimension), (0, 0))).swapaxes(1, 2)


def unshared_faces(points: Array, dimension: int, count: int) -> Array:
    """Elements x faces: those that no other of the lattices has. They come as in `Triangles`."""
    corners = points.reshape(-1, *dimension * [count], 3)[
        (slice(None),) + dimension * (slice(None, None, count - 1),)]
    centers = np.stack([corners.take(end, dimension - axis).reshape(len(corners), -1, 3).mean(1)
                        for end in (0, 1) for axis in range(dimension)], 1)
    # The odd unit keeps round coordinates away from where rounding could part two copies.
    keys = np.round(centers.reshape(-1, 3) / (np.pi * 1e-9 * np.ptp(points, axis=0).max()))
    _, group, sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    return np.asarray(sizes[group] == 1).reshape(centers.shape[:2])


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

    def sides(self, dimension: int, count: int, faces: Optional[Array] = None) -> Array:
        """Triangles x 3: whether the side that ends at a corner lies on a face of its element, or
        on one of these `faces`. Each axis's lower face comes first, and then the upper ones."""
        def faces_of(point: Array) -> Array:
            place = np.stack([point // count**axis % count for axis in range(dimension)], -1)
            return np.concatenate([place == 0, place == count - 1], -1)

        on_face = faces_of(self.start) & faces_of(self.end)
        if faces is not None:
            on_face &= faces[self.start // count**dimension]
        return np.asarray((on_face & np.roll(on_face, 1, 1)).any(-1))

    def segments(self, points: Array, sides: Array) -> Array:
        """Those sides, as segments x 2 ends x coordinates."""
        corners = self.at_corners(points)
        return np.stack([corners[sides], np.roll(corners, 1, 1)[sides]], 1)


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
