"""Differentiates objectives that are written in Python, and checks them against differences.

It runs alone, or as `mpirun python3 own_objective.py`.
"""
from typing import Union

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import nekadj

Array = NDArray[np.float64]
SENSORS = np.array([[0.3, 0.8], [0.7, 0.8]])


def main() -> None:
    overrides = {"GENERAL.numSteps": 100, "ADJOINT.method": "discrete"}
    with nekadj.Case(nekadj.CASES / "cavity.par", overrides, comm=MPI.COMM_WORLD) as case:

        def fourth_moment(velocity: Array) -> tuple[float, Array]:
            """The integral of the speed's fourth power, at the last step."""
            squares = np.sum(velocity**2, axis=1)
            return case.integrate(squares**2), 4 * squares[:, None] * velocity

        def sensed(step: int, time: float, velocity: Array) -> tuple[float, Array]:
            """The squares of what two sensors read, at every tenth step."""
            readings = case.interpolate(velocity, SENSORS)
            return np.sum(readings**2), case.interpolate(2 * readings, SENSORS, adjoint=True)

        change = case.project(np.cos(3 * case.points[:, [1, 0, 2]]))
        objectives: list[Union[nekadj.AtEnd, nekadj.OverSteps]] = [
            nekadj.AtEnd(fourth_moment), nekadj.OverSteps(sensed, steps=range(10, 101, 10))]
        for objective in objectives:
            gradient = case.gradient(objective=objective).gradient["initial"]
            adjoint = case.integrate(gradient * change).sum()
            ahead, behind = (case.run(objective=objective, initial=case.initial + step * change)
                             for step in (1e-5, -1e-5))
            differences = (ahead.objective - behind.objective) / 2e-5
            if MPI.COMM_WORLD.rank == 0:
                print(f"{objective.function.__name__}: adjoint {adjoint:.10e}, "
                      f"differences {differences:.10e}")


if __name__ == "__main__":
    main()
