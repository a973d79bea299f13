"""The pictures of fields that belong to a control: gradients by it, and a search's change to it."""
from typing import Iterator

import numpy as np

from . import maps, style
from .content import Item, Notice, Picture
from .field_file import POINTS, FieldFile
from .framing import Scene
from .plane import Cut, Plane

GRADIENTS = {"initial": "the initial field", "force": "a steady force",
             "initialTemperature": "the initial temperature", "source": "a steady heat source"}
# /gradient/shape is a load on the nodes, which says little as a picture; its normal part does.
ON_BOUNDARIES = {
    "/gradient/boundary": "The objective's gradient by the values on the velocity boundaries",
    "/gradient/normal": "The objective's sensitivity to moving the walls out of the fluid",
    "/change/boundary": "The search's change to the values on the velocity boundaries"}
NOTABLE_SHARE = 0.05  # of the largest value on a boundary


def words_of_peak(fields: FieldFile, *datasets: str) -> str:
    size, place = fields.peak(*datasets)
    place = np.where(np.abs(place) < 1e-9 * np.abs(fields.box).max(), 0, place)
    where = ", ".join(f"{each:.3g}" for each in place[:fields.dimension])
    return f" Its largest size is {size:.3g}, at ({where})."


def whole_field(scene: Scene, dataset: str, subject: str, remark: str = "") -> Item:
    _, group, name = dataset.split("/")
    shot = scene.shoot(dataset)
    panels = maps.components(group, dataset, shot.near)
    if not panels:
        return Notice(f"{subject} is zero{shot.near.place}.")
    if scene.fields.file[dataset].ndim > 1:
        panels.insert(0, maps.magnitude("size and direction", dataset))
    return Picture(f"{group}-{name}", maps.draw_shot(shot, panels),
                   f"{subject}{shot.near.place}.{words_of_peak(scene.fields, dataset)}{remark}")


def on_boundaries(scene: Scene, dataset: str, subject: str) -> Item:
    """Node by node, since it has no values between the boundaries."""
    fields = scene.fields
    nodes = np.concatenate([np.hstack(pair)[pair[1].any(1)]
                            for pair in fields.blocks(POINTS, dataset)])
    if not len(nodes):
        return Notice(f"{subject} is zero.")
    points, values = nodes[:, :3], nodes[:, 3:]
    _, group, name = dataset.split("/")
    count = min(values.shape[1], fields.dimension)
    if fields.dimension == 2:
        sizes = np.linalg.norm(values, axis=1)
        shot = scene.around(Cut(), points[sizes >= NOTABLE_SHARE * sizes.max(), :2])
        directions, (figure, panels, overview) = shot.near.axes, maps.new_shot(shot, count)
        for axes in panels:
            maps.draw_mesh(axes, shot.near)
        maps.draw_locator(overview, shot)
    else:
        directions = sorted(np.argsort(np.ptp(points, axis=0))[1:])
        figure, panels = style.new_figure(count, 3, 2.9)
    for index, axes in enumerate(panels):
        drawn = axes.scatter(*points[:, directions].T, c=values[:, index], s=22, linewidths=0.2,
                             edgecolors=style.GRAY, zorder=3, cmap=maps.COLOR_MAPS["signed"],
                             norm=maps.scale_of(values[:, index], "signed"))
        maps.frame(axes, f"{group}, {'xyz'[index] if count > 1 else name} component", directions)
        maps.add_color_bar(axes, drawn)
    return Picture(f"{group}-{name}", figure, f"{subject}, at their nodes.")


def pointwise_check(plane: Plane) -> Picture:
    adjoint, differences = plane.image("/gradient/initial"), plane.image("/gradient/differences")
    figure, panels = maps.new_maps(plane, 3 * plane.dimension)
    for index in range(plane.dimension):
        ours, theirs, name = adjoint[..., index], differences[..., index], "xyz"[index]
        left, middle, right = panels[3 * index:3 * index + 3]
        limit = float(np.nanmax(np.abs([ours, theirs])))
        maps.draw_scalar(left, plane, ours, f"adjoint, {name}", limit=limit)
        maps.draw_scalar(middle, plane, theirs, f"differences, {name}", limit=limit)
        maps.draw_scalar(right, plane, ours - theirs, f"error, {name}")
    return Picture("pointwise", figure,
                   f"Each component of the gradient{plane.place}: from the adjoint, from a finite "
                   "difference of every nodal value, and the first less the second.")


def pictures(scene: Scene) -> Iterator[Item]:
    fields = scene.fields
    for control, words in GRADIENTS.items():
        if f"/change/{control}" in fields:
            yield whole_field(scene, f"/change/{control}", f"The search's change to {words}")
    for control, words in GRADIENTS.items():
        if f"/gradient/{control}" in fields:
            remark = (" A search that has converged leaves only the part that it may not follow."
                      if f"/change/{control}" in fields
                      else " A small change along it raises the objective fastest.")
            yield whole_field(scene, f"/gradient/{control}",
                              f"The objective's L2 gradient by {words}", remark)
    for dataset, subject in ON_BOUNDARIES.items():
        if dataset in fields:
            yield on_boundaries(scene, dataset, subject)
    if "/gradient/differences" in fields:
        yield pointwise_check(scene.plane(scene.cut_for("/gradient/initial"), scene.framing.view))
