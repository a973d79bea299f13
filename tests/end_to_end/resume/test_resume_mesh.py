"""A resume notices all that a mesh file says, and not how it numbers things."""
import pytest

from harness import at_step

QUICK = True
CASE = """
[GENERAL]
polynomialOrder = 3
dt = 0.01
numSteps = 6
[MESH]
file = square.msh
[VELOCITY]
viscosity = 0.1
[BOUNDARY]
lid = velocity(t > 0.02, 0)
belt = velocity(0, t > 0.02)
body = wall
walls = wall
[OBJECTIVE]
type = force
boundary = body
"""
# Of two by two elements, whose nodes are numbered row by row from 1.
EDGES = {"body": [(1, 2)], "lid": [(7, 8), (8, 9)], "belt": [(4, 7)],
         "walls": [(2, 3), (1, 4), (3, 6), (6, 9)]}
QUADS = [(1, 2, 5, 4), (2, 3, 6, 5), (4, 5, 8, 7), (5, 6, 9, 8)]
FACES, CONNECTIVITY = "faces to boundaries has changed", "connectivity of the mesh has changed"


def write_case(folder, edges, number=lambda node: node):
    names = [f'1 {tag} "{name}"' for tag, name in enumerate(edges, 1)]
    nodes = [f"{number(i + 1)} {i % 3 / 2} {i // 3 / 2} 0" for i in range(9)]
    cells = [(1, tag, edge) for tag, name in enumerate(edges, 1) for edge in edges[name]]
    elements = [f"{i} {kind} 2 {tag} {tag} {' '.join(str(number(node)) for node in cell)}"
                for i, (kind, tag, cell) in enumerate(cells + [(3, 9, quad) for quad in QUADS], 1)]
    (folder / "square.msh").write_text("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + "".join(
        "\n".join([f"${name}", str(len(lines)), *lines, f"$End{name}\n"])
        for name, lines in (("PhysicalNames", names), ("Nodes", nodes), ("Elements", elements))))
    (folder / "square.par").write_text(CASE)
    return folder / "square.par"


def reordered(*names):
    return {name: EDGES[name] for name in names}


@pytest.mark.parametrize("edges,ranks,difference", [
    ({**EDGES, "body": EDGES["walls"], "walls": EDGES["body"]}, 1, FACES),
    ({**EDGES, "body": [(2, 3)], "walls": [(1, 2), *EDGES["walls"][1:]]}, 3, FACES),
    (reordered("body", "belt", "lid", "walls"), 1, FACES),
    ({**EDGES, "body": [(1, 2), (5, 6)]}, 1, CONNECTIVITY)],
    ids=["names swapped", "one face moved", "another velocity wins a corner", "a plate"])
def test_other_boundaries_are_refused(run, tmp_path, edges, ranks, difference):
    suspended = run(write_case(tmp_path, EDGES), ranks=ranks, expect=75, **at_step(3))
    refused = run.resume(suspended, write_case(tmp_path, edges), ranks=ranks, expect=2)
    assert refused.stderr.count(difference) == 1


def test_numbers_and_ranks_do_not_count(run, tmp_path):
    finished = run(write_case(tmp_path, EDGES))
    case = write_case(tmp_path, reordered("walls", "lid", "body", "belt"), lambda node: 50 - node)
    assert "finished already" in run.resume(finished, case, ranks=3).stdout
