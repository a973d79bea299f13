"""The picture of a shape before and after a search."""
from typing import Iterator

import numpy as np

from . import maps, style
from .content import Item, Notice, Picture
from .field_file import POINTS
from .framing import Scene
from .plane import Cut

BEFORE = "/initial/points"
NOTABLE_SHARE = 0.1  # of the largest move


def cut_through_largest_move(scene: Scene) -> Cut:
    """In 3D: along the move, so across the axis in which it has the least part."""
    if scene.fields.dimension == 2 or scene.framing.cut:
        return scene.framing.cut or Cut()
    moves = [np.r_[after[best], after[best] - before[best]]
             for after, before in scene.fields.blocks(POINTS, BEFORE)
             for best in [np.linalg.norm(after - before, axis=1).argmax()]]
    largest = max(moves, key=lambda row: float(np.linalg.norm(row[3:])))
    normal = 2 - int(np.abs(largest[:2:-1]).argmin())
    return Cut(normal, float(largest[normal]))


def pictures(scene: Scene) -> Iterator[Item]:
    if BEFORE not in scene.fields:
        return
    cut = cut_through_largest_move(scene)
    whole = scene.plane(cut, None)
    before, after = whole.boundary(BEFORE), whole.boundary()
    # Sliding along a boundary changes no shape.
    along, moved = np.diff(before, axis=1), after - before
    moves = (np.abs(along[..., 0] * moved[..., 1] - along[..., 1] * moved[..., 0])
             / np.maximum(np.linalg.norm(along, axis=-1), np.finfo(float).tiny))
    if moves.max() <= 1e-12 * np.ptp(after):
        yield Notice(f"The search has not moved the boundaries{whole.place}.")
        return
    notable = moves >= NOTABLE_SHARE * moves.max()
    shot = scene.around(cut, np.concatenate([before[notable], after[notable]]))
    figure, (axes,), overview = maps.new_shot(shot, 1)
    style.draw_segments(axes, before, color=style.ORANGE, linewidth=2, label="before")
    style.draw_segments(axes, after, color=style.BLUE, linewidth=2, label="after")
    maps.draw_mesh(axes, shot.near)
    maps.frame(axes, "the boundaries", whole.axes)
    axes.legend(loc="upper right")
    maps.draw_locator(overview, shot)
    yield Picture("shape", figure, f"The shape before and after the search{whole.place}, with the "
                  f"elements as they end. The boundary has moved along its normal by up to "
                  f"{moves.max():.3g}.")
