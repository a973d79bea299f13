"""The section that shows fields."""
from typing import Iterator

from nekadj import Folder

from . import animation, controls, flow, means, modes, shapes
from .content import Item
from .field_file import FieldFile
from .framing import Framing, Scene


def section(folder: Folder, framing: Framing = Framing()) -> Iterator[Item]:
    # A run that is under way has only its frames.
    names = ["fields.h5"] if (folder.path / "fields.h5").exists() else folder.frames[-1:]
    for name in names:
        with folder.open(name) as file:
            scene = Scene(FieldFile(file), framing)
            yield from shapes.pictures(scene)
            yield from flow.pictures(scene, folder)
            yield from animation.pictures(scene, folder)
            yield from means.pictures(scene)
            yield from controls.pictures(scene)
            yield from modes.pictures(scene, folder)
