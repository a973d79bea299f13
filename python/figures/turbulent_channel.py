"""The mean profile and the stresses of cases/turbulent-channel.par, in wall units."""
import numpy as np

from nekadj import Folder, InputError
from nekadj.arrays import Array
from nekadj_report import style
from nekadj_report.field_file import FieldFile
from nekadj_report.means import Layers

KARMAN, INTERCEPT = 0.41, 5.2
REYNOLDS = 2800  # the reciprocal of the viscosity


def profiles(folder: Folder) -> tuple[Array, Array, Array]:
    """By the distance from the nearer wall, y = -1 or 1: the mean of u, and the six stresses."""
    with folder.open() as file:
        if "mean" not in file:
            raise InputError(f"{folder.path} holds no means")
        layers = Layers(FieldFile(file), 1)
        mean, stresses, _ = layers.profiles()
    half = (len(mean) + 1) // 2
    # In the upper half, away from the wall is down.
    return ((layers.places - layers.places[0])[:half], (mean + mean[::-1])[:half, 0] / 2,
            (stresses + stresses[::-1] * [1, 1, 1, -1, 1, -1])[:half] / 2)


def friction_velocity(folder: Folder) -> float:
    """The walls' stress balances the driving force over the half height, which is 1."""
    history = folder.table("history.csv")
    late = history["time"] > folder.summary["mean"]["from"]
    return float(np.average(history["driving_force"][late], weights=history["dt"][late]) ** 0.5)


def draw(folder: Folder) -> style.Figure:
    distance, mean, stresses = profiles(folder)
    friction = friction_velocity(folder)
    y, u, stresses = distance * friction * REYNOLDS, mean / friction, stresses / friction**2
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
