"""Samples functions that are linear on triangles at the centers of square pixels."""
from typing import Optional

import numpy as np

from nekadj.arrays import Array

PIXELS = 250_000
View = tuple[float, float, float, float]  # left, right, bottom, top


class Raster:
    def __init__(self, corners: Array, view: Optional[View] = None) -> None:
        """`corners` is triangles x 3 x 2."""
        seen = np.reshape(view, (2, 2)).T if view else corners.reshape(-1, 2)
        low, high = seen.min(0), seen.max(0)
        size = high - low
        counts = np.clip(size / np.sqrt(size.prod() / PIXELS), 50, 2000).astype(int)
        self.extent = (low[0], high[0], low[1], high[1])
        self.x, self.y = (low[axis] + (np.arange(counts[axis]) + 0.5) * size[axis] / counts[axis]
                          for axis in range(2))

        # In these coordinates the pixels' centers are the whole numbers.
        corners = (corners - low) / size * counts - 0.5
        slack = 1e-6
        first = np.clip(np.ceil(corners.min(1) - slack), 0, counts).astype(int)
        spans = np.clip(np.floor(corners.max(1) + slack) + 1, 0, counts).astype(int) - first
        boxes = spans.prod(1)
        triangle = np.repeat(np.arange(len(corners)), boxes)
        within = np.arange(boxes.sum()) - (np.cumsum(boxes) - boxes)[triangle]
        pixel = first[triangle] + np.stack(np.divmod(within, spans[triangle, 1]), 1)

        rays = corners[triangle] - pixel[:, None]
        left, right = np.roll(rays, 1, 1), np.roll(rays, 2, 1)
        areas = left[..., 0] * right[..., 1] - left[..., 1] * right[..., 0]
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = areas / areas.sum(1, keepdims=True)
        inside = ((weights > -slack) & (weights < 1 + slack)).all(1)
        self.triangle, self.pixel, self.weights = triangle[inside], pixel[inside], weights[inside]

    def sample(self, values: Array) -> Array:
        """From triangles x 3 x components to y x x x components, with NaN outside them all."""
        image = np.full((len(self.y), len(self.x), values.shape[-1]), np.nan)
        image[self.pixel[:, 1], self.pixel[:, 0]] = np.einsum(
            "pk,pkc->pc", self.weights, values[self.triangle])
        return image
