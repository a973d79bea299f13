#!/usr/bin/python3
"""Draws the mean profile and the stresses of cases/turbulent-channel.par in wall units."""
import argparse
import sys
from pathlib import Path

import numpy as np

from nekadj import Folder, InputError
from nekadj.arrays import Array
from nekadj_report import style

KARMAN, INTERCEPT = 0.41, 5.2


def profiles(folder: Folder) -> tuple[Array, Array, Array]:
    """By the distance from the nearer wall, y = -1 or 1: the mean of u, and the six stresses."""
    with folder.open() as fields:
        if "mean" not in fields:
            raise InputError(f"{folder.path} holds no means")
        y, mass = fields["/mesh/points"][:, 1], fields["/mesh/mass"][:]
        velocity, stresses = fields["/mean/velocity"][:], fields["/mean/stresses"][:]
    distance, plane = np.unique((1 - abs(y)).round(10), return_inverse=True)

    def average(values: Array) -> Array:
        sums = [np.bincount(plane, mass * column) for column in values.T]
        return np.asarray(np.transpose(sums) / np.bincount(plane, mass)[:, None])

    # In the upper half, away from the wall is down.
    velocity[y > 0, 1] *= -1
    stresses[y > 0] *= [1, 1, 1, -1, 1, -1]
    mean = average(velocity)
    # What a finite time leaves of the mean's variation over a plane is fluctuation too.
    rest = velocity - mean[plane]
    stresses += rest[:, [0, 1, 2, 0, 0, 1]] * rest[:, [0, 1, 2, 1, 2, 2]]
    return distance, mean[:, 0], average(stresses)


def friction_velocity(folder: Folder) -> float:
    """The walls' stress balances the driving force over the half height, which is 1."""
    history = folder.table("history.csv")
    late = history["time"] > folder.summary["mean"]["from"]
    return float(np.average(history["driving_force"][late], weights=history["dt"][late]) ** 0.5)


def draw(folder: Folder, reynolds: float) -> style.Figure:
    distance, mean, stresses = profiles(folder)
    friction = friction_velocity(folder)
    y, u, stresses = distance * friction * reynolds, mean / friction, stresses / friction**2
    peak = stresses[:, 0].argmax()
    print(f"friction Reynolds number  {y[-1]:.1f}\n"
          f"u+ on the center line     {u[-1]:.2f}\n"
          f"largest RMS of u+         {stresses[peak, 0] ** 0.5:.2f}, at y+ = {y[peak]:.1f}\n"
          f"largest -u'v'+            {-stresses[:, 3].min():.2f}")

    figure, (left, right) = style.new_figure(2)
    viscous, logarithmic = np.geomspace(y[1], 12), np.geomspace(9, y[-1])
    left.semilogx(y[1:], u[1:], "o-", label="mean")
    left.plot(viscous, viscous, ":", color=style.GRAY, label="$y^+$")
    left.plot(logarithmic, np.log(logarithmic) / KARMAN + INTERCEPT, "--", color=style.GRAY,
              label=rf"$\ln(y^+) / {KARMAN} + {INTERCEPT}$")
    left.set(xlabel="$y^+$", ylabel="$u^+$", title="The mean velocity and the law of the wall")
    for column, name in enumerate("uvw"):
        right.plot(y, np.sqrt(stresses[:, column]), label=f"RMS of ${name}'$")
    right.plot(y, -stresses[:, 3], label=r"$-\overline{u'v'}$")
    right.set(xlabel="$y^+$", title="The fluctuations, in wall units")
    left.legend()
    right.legend()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="an output folder")
    parser.add_argument("picture", type=Path, help="the PNG file to write")
    parser.add_argument("--reynolds", type=float, default=2800,
                        help="the reciprocal of the run's viscosity (%(default)s)")
    arguments = parser.parse_args()
    arguments.picture.write_bytes(style.png(draw(Folder(arguments.folder), arguments.reynolds)))


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as failure:
        sys.exit(f"channel_profile.py: {failure}")
