"""The animation of the fields that a run has written along the way."""
from typing import Iterator

import numpy as np

from nekadj import Folder

from . import flow, maps, style
from .content import Animation, Item
from .field_file import FieldFile
from .framing import Scene

MOST_FRAMES = 40
VELOCITY = "/final/velocity"


def pictures(scene: Scene, folder: Folder) -> Iterator[Item]:
    names = folder.frames
    if len(names) < 2 or VELOCITY not in scene.fields:
        return
    chosen = names[::-1][::-(-len(names) // MOST_FRAMES)][::-1]
    plane = scene.shoot_flow(VELOCITY).near
    panels = [flow.vorticity(VELOCITY, plane),
              *(maps.component(name, f"/final/{name}", kind="range")
                for name in flow.scalars_of(scene.fields, "final")[:1])]
    times, images = [], []
    for name in chosen:
        with folder.open(name) as file:
            times.append(file.attrs["time"])
            images.append([panel.combine(plane.image(panel.quantities[0], FieldFile(file)))
                           .astype(np.float32) for panel in panels])

    # One scale serves all frames, so that what grows or fades is seen to.
    figure, all_axes = maps.new_maps(plane, len(panels))
    drawn = []
    for axes, panel, series in zip(all_axes, panels, np.swapaxes(images, 0, 1)):
        scale = maps.scale_of(series, panel.kind, maps.usual_limit(series[:, ::3, ::3]))
        drawn.append(maps.draw_image(axes, plane, series[-1], panel.title, panel.kind, scale))
        maps.add_color_bar(axes, drawn[-1])

    def show(index: int) -> None:
        for axes, panel, picture, image in zip(all_axes, panels, drawn, images[index]):
            picture.set_data(image)
            axes.set_title(f"{panel.title} at time {times[index]:.4g}")
    share = f"{len(chosen)} of the " * (len(chosen) < len(names))
    yield Animation("animation", style.animated_png(figure, show, len(chosen)),
                    f"From {share}{len(names)} files that were written along the way{plane.place}.")
