"""The pictures of a flow's means over time: maps, and profiles."""
from typing import Iterator, Optional

import numpy as np

from nekadj.arrays import Array

from . import maps, style
from .content import Item, Picture
from .field_file import POINTS, FieldFile
from .flow import scalars_of
from .framing import Scene
from .maps import Map
from .plane import Plane

VELOCITY, STRESSES = "/mean/velocity", "/mean/stresses"
FIRST, SECOND = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]  # the components of each stress
STATIONS = (0.2, 0.4, 0.6, 0.8)  # as shares of the view's width
PARALLEL = 0.9  # the share of the mean velocity's variance that a parallel flow's profile explains


class Layers:
    """Averages over the planes across an axis, on a mesh whose nodes lie on few of them."""

    def __init__(self, fields: FieldFile, axis: int) -> None:
        self.fields, self.axis = fields, axis
        self.unit = 1e-8 * np.pi * np.ptp(fields.box[:, axis])
        self.keys = np.unique(np.concatenate([np.unique(self.key_of(points))
                                              for points, in fields.blocks(POINTS)]))
        self.places = self.keys * self.unit

    def key_of(self, points: Array) -> Array:
        return np.asarray(np.round(points[:, self.axis] / self.unit))

    def average(self, name: str, products: bool = False) -> Array:
        """Planes x components; or with `products`, those of the pairs of components of a stress."""
        sums: Array = np.zeros(1)
        for points, mass, values in self.fields.blocks(POINTS, "/mesh/mass", name):
            plane = np.searchsorted(self.keys, self.key_of(points))
            columns = values[:, FIRST] * values[:, SECOND] if products else values
            sums = sums + np.transpose([np.bincount(plane, column, len(self.keys))
                                        for column in np.hstack([mass, mass * columns]).T])
        return np.asarray(sums[:, 1:] / sums[:, :1])

    def profiles(self) -> tuple[Array, Array, Array]:
        """The mean velocity, the stresses, and the part of those that is the mean's own variation
        over a plane, which a finite time leaves."""
        mean = self.average(VELOCITY)
        rest = self.average(VELOCITY, products=True) - mean[:, FIRST] * mean[:, SECOND]
        return mean, self.average(STRESSES) + rest, rest


def find_layers(fields: FieldFile) -> Optional[Layers]:
    """Those of a parallel flow, whose mean varies along one axis alone."""
    for axis in range(fields.dimension):
        layers = Layers(fields, axis)
        if len(layers.keys)**2 > 4 * len(fields.all) * fields.nodes:
            continue
        mean, _, rest = layers.profiles()
        across = mean.var(0).sum()
        if across > PARALLEL * (across + rest[:, :3].sum(1).mean()):
            return layers
    return None


def parallel_profiles(layers: Layers) -> Picture:
    fields, name = layers.fields, "xyz"[layers.axis]
    mean, stresses, _ = layers.profiles()
    scalars = scalars_of(fields, "mean")
    figure, (left, right, *others) = style.new_figure(2 + len(scalars), 2, 3.2)
    for index, letter in enumerate("uvw"[:fields.dimension]):
        left.plot(layers.places, mean[:, index], label=letter)
    for index, (first, second) in enumerate(zip(FIRST, SECOND)):
        if second < fields.dimension and (first == second or layers.axis in (first, second)):
            right.plot(layers.places, stresses[:, index], label=f"{'uvw'[first]}'{'uvw'[second]}'")
    for axes, label in ((left, "mean velocity"), (right, "Reynolds stresses")):
        axes.set(xlabel=name, ylabel=label)
        axes.legend()
    for axes, scalar in zip(others, scalars):
        axes.plot(layers.places, layers.average(f"/mean/{scalar}")[:, 0])
        axes.set(xlabel=name, ylabel=f"mean {scalar}")
    return Picture("profiles", figure, f"The means over time and over the planes of equal {name}.")


def energy_of(stresses: Array) -> Array:
    return np.asarray(stresses[..., :3].sum(-1) / 2)


def station_profiles(plane: Plane) -> Picture:
    along, across = ("xyz"[axis] for axis in plane.axes)
    velocity, energy = plane.image(VELOCITY), energy_of(plane.image(STRESSES))
    strongest = int(np.nanmax(np.abs(velocity), axis=(0, 1)).argmax())
    figure, panels = style.new_figure(2, 2, 3.4)
    for axes, image, label in zip(panels, (velocity[..., strongest], energy),
                                  (f"mean {'uvw'[strongest]}", "energy of the fluctuations")):
        for column in (int(share * len(plane.raster.x)) for share in STATIONS):
            axes.plot(image[:, column], plane.raster.y,
                      label=f"{along} = {plane.raster.x[column]:.3g}")
        axes.set(xlabel=label, ylabel=across)
    panels[0].legend()
    return Picture("profiles", figure, f"The means along four lines{plane.place}.")


def pictures(scene: Scene) -> Iterator[Item]:
    if VELOCITY not in scene.fields:
        return
    shot = scene.shoot_flow(VELOCITY)
    panels = [maps.magnitude("mean speed and streamlines", VELOCITY),
              Map("energy of the fluctuations", [STRESSES], energy_of, "size"),
              *(maps.component(f"mean {name}", f"/mean/{name}", kind="range")
                for name in scalars_of(scene.fields, "mean"))]
    yield Picture("means", maps.draw_shot(shot, panels), f"The means over time{shot.near.place}.")
    layers = find_layers(scene.fields)
    yield parallel_profiles(layers) if layers else station_profiles(shot.near)
