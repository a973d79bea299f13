"""Nek5000's file formats, written from their description and apart from the program's readers."""
import itertools
import os
import struct
from pathlib import Path

import numpy as np
import pytest

from harness import HERE

# Nek5000's corners and the middles of its edges and faces, on the reference element.
CORNERS = np.array([(x, y, z) for z in (-1, 1) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]])
EDGES = [(c, c // 4 * 4 + (c + 1) % 4) for c in range(8)] + [(c, c + 4) for c in range(4)]
FACES = np.array([(0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, 0, -1), (0, 0, 1)])

REFERENCE = Path(os.environ.get("NEKADJ_REFERENCE", HERE.parents[2] / "shared" / "reference"))
needs_reference = pytest.mark.skipif(
    not (REFERENCE / "meshes").is_dir(), reason="NEKADJ_REFERENCE names no folder of Nek5000 files")


def rotations(dimension):
    """Every way to turn an element's axes."""
    turns = [np.eye(dimension)[list(axes)] * signs
             for axes in itertools.permutations(range(dimension))
             for signs in itertools.product((1, -1), repeat=dimension)]
    return [turn for turn in turns if np.linalg.det(turn) > 0]


class Re2:
    """Records are (element, side, reals, code), and count from 1. `scalars` has a list of them for
    the temperature and for each scalar."""

    def __init__(self, elements, curves=(), boundaries=()):
        self.elements = [np.array(corners, float) for corners in elements]
        self.curves, self.boundaries = list(curves), list(boundaries)
        self.scalars = []

    def face_center(self, element, face):
        corners = self.elements[element - 1]
        return corners[CORNERS[:len(corners)] @ FACES[face - 1] > 0].mean(axis=0)

    def add_scalar(self, rule):
        """From the center of a face that is not periodic, the rule gives its code and reals."""
        self.scalars.append([])
        for element, face, reals, code in self.boundaries:
            if code != "P":
                code, *reals = rule(*self.face_center(element, face))
            self.scalars[-1].append((element, face, reals, code))
        return self

    def to_bytes(self, version=2, order="<", fluid=None):
        whole, real = ("i", "f") if version == 1 else ("d", "d")
        count, dimension = len(self.elements), self.elements[0].shape[1]
        header = (f"#v004 {count:15} {dimension:2} {fluid or count:15} {-1 - len(self.scalars)}"
                  if version == 4 else
                  f"#v00{version}{count:9}{dimension:3}{fluid or count:9} a mesh")
        parts = [header.ljust(80).encode(), struct.pack(order + "f", 6.54321)]
        for corners in self.elements:
            parts.append(struct.pack(f"{order}{whole}{corners.size}{real}", 0, *corners.T.flat))
        for records in self.curves, self.boundaries, *self.scalars:
            parts.append(struct.pack(order + whole, len(records)))
            for element, side, reals, code in records:
                parts += [struct.pack(f"{order}2{whole}5{real}", element, side,
                                      *[*reals, 0, 0, 0, 0, 0][:5]),
                          code.ljust(struct.calcsize(real)).encode()]
        return b"".join(parts)


def box(counts, codes, place=None, seed=None):
    """The unit box, with a code or an ID for each of xmin to zmax. `place` moves its corners and
    the middles of its edges, and a seed shuffles the elements and turns their axes."""
    dimension, counts = len(counts), np.array(counts)
    cells = [np.array(cell[::-1]) for cell in np.ndindex(*counts[::-1])]
    turns = [np.eye(dimension)] * len(cells)
    if seed is not None:
        random = np.random.default_rng(seed)
        cells = random.permutation(cells)
        turns = random.permutation(rotations(dimension) * len(cells))
    mesh, faces = Re2([]), {}
    for element, (cell, turn) in enumerate(zip(cells, turns), 1):
        corners = (cell + (1 + CORNERS[:2**dimension, :dimension] @ turn) / 2) / counts
        mesh.elements.append(np.array([place(*c) for c in corners]) if place else corners)
        for edge, (a, b) in enumerate(EDGES[:4 if dimension == 2 else 12] if place else [], 1):
            mesh.curves.append((element, edge, place(*(corners[a] + corners[b]) / 2), "m"))
        for face, normal in enumerate(FACES[:2 * dimension, :dimension] @ turn, 1):
            faces[tuple(cell), tuple(normal)] = element, face
    for (cell, normal), (element, face) in faces.items():
        axis, beyond = np.argmax(np.abs(normal)), np.add(cell, normal)
        if 0 <= beyond[axis] < counts[axis]:
            continue
        code = codes[2 * axis + int(normal[axis] > 0)]
        partner = faces[tuple(beyond % counts), tuple(-np.array(normal))]
        mesh.boundaries.append((element, face, (0, 0, 0, 0, code), "EXO") if isinstance(code, int)
                               else (element, face, partner if code == "P" else (), code))
    return mesh


def field_header(path):
    """The words that Nek5000 takes from a field file's header, by their meanings."""
    kinds = {"tag": str, "width": int, "nx": int, "ny": int, "nz": int, "held": int,
             "elements": int, "time": float, "step": int, "index": int, "files": int,
             "letters": str, "mean_pressure": float, "coarse_pressure": str, "refinement": str}
    words = path.read_bytes()[:132].decode("ascii").split()
    return {name: kind(word) for (name, kind), word in zip(kinds.items(), words)}


def field_bytes(points, velocity, time, width=8, order="<", numbers=None, positions=True,
                part=(0, 1)):
    """A field file. The arrays are [element][point][component], and `numbers` lists the elements
    that it holds. `part` is its index, and the count of files."""
    count, size, dimension = velocity.shape
    line = round(size ** (1 / dimension))
    numbers = np.arange(count) if numbers is None else np.array(numbers, int)
    header = (f"#std {width} {line:2} {line:2} {line if dimension == 3 else 1:2} {len(numbers):10} "
              f"{count:10} {time:20.13E} {7:9} {part[0]:6} {part[1]:6} "
              f"{'XU' if positions else 'U'}")
    return b"".join(
        [header.ljust(132).encode(), struct.pack(order + "f", 6.54321),
         (numbers + 1).astype(order + "i4").tobytes()] +
        [values[numbers].transpose(0, 2, 1).astype(f"{order}f{width}").tobytes()
         for values in ([points, velocity] if positions else [velocity])])
