"""The pictures of a stability analysis: modes, the wavemaker, and where a control would act."""
from typing import Iterator

import numpy as np

from nekadj import Folder

from . import maps
from .content import Item, Notice, Picture
from .controls import words_of_peak
from .framing import Scene
from .maps import Map

# By the family of a field's name, in the order of the pictures.
SUBJECTS = {"direct": "Eigenmode {}", "adjoint": "The adjoint of eigenmode {}",
            "wavemaker": "", "by_force": "The gradient of eigenvalue {} by a steady force",
            "by_base": "The gradient of eigenvalue {} by the base flow",
            "growth": "Growing disturbance {}", "forcing": "The optimal force at frequency {}",
            "response": "The response to the optimal force at frequency {}"}
OF_EIGENVALUE = {"real": "growth rate", "imaginary": "frequency"}
MODES_SHOWN = 8  # fields of eigenmodes
OTHERS_SHOWN = 2  # growing disturbances; or a force and its response
BASE = "/initial/velocity"


def split(name: str) -> tuple[str, int]:
    family = name.rstrip("0123456789")
    return family, int("0" + name[len(family):])


def field(scene: Scene, name: str, subject: str, parts: list[str]) -> Item:
    family, _ = split(name)
    datasets = {part: f"/modes/{name}/{part}" for part in parts}
    shot = scene.shoot(*datasets.values())
    words = OF_EIGENVALUE if family.startswith("by_") else {}
    panels = [panel for part, dataset in datasets.items() if shot.near.on_lattice(dataset).any()
              for title in [", ".join(words.get(word, word) for word in part.split("_"))]
              for panel in maps.components(title, dataset, shot.near)]
    if family == "growth":
        subject += f", {'at its start' if parts[0].startswith('initial') else 'at the end'}"
    if not panels:
        return Notice(f"{subject} is zero{shot.near.place}.")
    return Picture("mode", maps.draw_shot(shot, panels),
                   f"{subject} ({name}){shot.near.place}."
                   + words_of_peak(scene.fields, *datasets.values()))


def mode(scene: Scene, name: str, folder: Folder) -> Iterator[Item]:
    """A disturbance's start and end each get their own cut, as they may lie far apart."""
    parts = scene.fields.names(f"/modes/{name}")
    family, number = split(name)
    frequencies = folder.summary.get("frequencies")
    subject = SUBJECTS.get(family, family + " {}").format(
        f"{frequencies[number - 1]:g}" if frequencies else number)
    for starts in (["initial"], ["final"], ["real", "imaginary"]):
        if chosen := [part for start in starts for part in parts if part.startswith(start)]:
            yield field(scene, name, subject, chosen)


def control_map(title: str, gradient: str) -> Map:
    """A small body exerts a drag against the local velocity."""
    return Map(title, [gradient, BASE],
               lambda by_force, base: np.asarray(-np.sum(by_force * base, axis=-1)))


def wavemaker(scene: Scene, number: int) -> Picture:
    dataset, by_force = f"/modes/wavemaker{number}", f"/modes/by_force{number}"
    shot = scene.shoot(dataset)
    panels = [maps.component("wavemaker", dataset, kind="size")]
    caption = (f"The wavemaker of eigenmode {number}{shot.near.place} is where a local feedback "
               f"moves its eigenvalue most.{words_of_peak(scene.fields, dataset)}")
    if by_force in scene.fields:
        panels += [control_map(f"control map of the {words}", f"{by_force}/{part}")
                   for part, words in OF_EIGENVALUE.items()
                   if shot.near.on_lattice(f"{by_force}/{part}").any()]
        caption += (" A control map is the change for a unit drag against the local velocity, as "
                    "of a small body: where that of the growth rate is blue, the body damps the "
                    "mode.")
    return Picture("wavemaker", maps.draw_shot(shot, panels), caption)


def in_order(folder: Folder, names: list[str]) -> list[str]:
    """All of the first mode, or of the largest gain, and then the next."""
    gains = folder.summary.get("gains", [])

    def place(name: str) -> tuple[float, int]:
        family, number = split(name)
        return (-gains[number - 1] if 0 < number <= len(gains) else number,
                [*SUBJECTS, family].index(family))
    return sorted(names, key=place)


def pictures(scene: Scene, folder: Folder) -> Iterator[Item]:
    names = in_order(folder, scene.fields.names("modes"))
    count = MODES_SHOWN if "eigenvalues" in folder.summary else OTHERS_SHOWN
    for name in names[:count]:
        family, number = split(name)
        if family == "wavemaker":
            yield wavemaker(scene, number)
        else:
            yield from mode(scene, name, folder)
    if names[count:]:
        yield Notice(f"fields.h5 also holds the modes {', '.join(names[count:])}.")
