"""The pictures of a flow at an instant: its velocity, vorticity and pressure, and its scalars."""
from typing import Iterator

from nekadj import Folder

from . import maps
from .content import Item, Picture
from .field_file import Curl, FieldFile
from .framing import Scene
from .maps import Map
from .plane import Plane

SCALARS_SHOWN = 6


def scalars_of(fields: FieldFile, state: str) -> list[str]:
    names = [name for name in fields.names(state) if name.startswith(("temperature", "scalar"))]
    return sorted(names, key=lambda name: (name != "temperature", name))[:SCALARS_SHOWN]


def vorticity(velocity: str, plane: Plane) -> Map:
    title = "vorticity" + (plane.dimension == 3) * f", {'xyz'[plane.normal]} component"
    return maps.component(title, Curl(velocity), plane.normal, clips=True)


def flow(scene: Scene, state: str, caption: str) -> Picture:
    velocity, pressure = f"/{state}/velocity", f"/{state}/pressure"
    shot = scene.shoot_flow(velocity)
    panels = [maps.magnitude("speed and streamlines", velocity), vorticity(velocity, shot.near)]
    if pressure in scene.fields:
        panels.append(maps.component("pressure", pressure, clips=True))
    panels += maps.components("velocity", velocity, shot.near)
    return Picture("flow", maps.draw_shot(shot, panels), f"{caption}{shot.near.place}.")


def pictures(scene: Scene, folder: Folder) -> Iterator[Item]:
    fields = scene.fields
    state = "final" if "/final/velocity" in fields else "initial"
    if f"/{state}/velocity" not in fields:
        return
    steady = "residual" in folder.summary.get("steady", {}) and "period" not in folder.summary
    subject = ("base flow" if state == "initial" else "steady flow" if steady
               else f"flow at time {fields.file.attrs['time']:g}")
    yield flow(scene, state, f"The {subject}")
    if names := scalars_of(fields, state):
        shot = scene.shoot_flow(f"/{state}/velocity")
        panels = [maps.component(name, f"/{state}/{name}", kind="range") for name in names]
        yield Picture("scalars", maps.draw_shot(shot, panels),
                      f"The {' and '.join(names)} of the {subject}{shot.near.place}.")
