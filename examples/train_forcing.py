"""Trains a small neural network for a body force through the solver, with PyTorch.

A cavity is driven by its lid and by a force that we pretend not to know. The network learns a force
that gives the same final flow. `Flow` makes the solver a differentiable function for any loss.
"""
from typing import Any

import torch

import nekadj

CASE = """
[GENERAL]
polynomialOrder = 5
dt = 0.02
numSteps = 20
[MESH]
elements = 2, 2
[VELOCITY]
viscosity = 0.05
[BOUNDARY]
ymax = velocity(4*x*(1 - x), 0)
[ADJOINT]
controls = force
[CHECKPOINT]
strategy = all
"""


class Flow(torch.autograd.Function):  # type: ignore[misc]
    """The final velocity, as a function of the force.

    PyTorch's derivatives are by the values at the points, and nekadj's are L2 gradients. They
    differ by the mass.
    """

    @staticmethod
    def forward(context: Any, case: nekadj.Case, force: torch.Tensor) -> torch.Tensor:
        context.case, context.force = case, force.detach().numpy().copy()
        return torch.from_numpy(case.run(force=context.force).final["velocity"])

    @staticmethod
    def backward(context: Any, by_velocity: torch.Tensor) -> tuple[None, torch.Tensor]:
        mass = context.case.mass[:, None]
        result = context.case.gradient(
            force=context.force, objective=lambda velocity: (0, by_velocity.numpy() / mass))
        return None, torch.from_numpy(mass * result.gradient["force"])


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.Tanh(),
                                  torch.nn.Linear(16, 2)).double()
    with nekadj.Case.from_text(CASE) as case:
        points, mass = torch.tensor(case.points[:, :2]) - 0.5, torch.tensor(case.mass)
        hidden = torch.stack([-torch.sin(3 * points[:, 1]), points[:, 0]], dim=1)
        wanted = torch.from_numpy(case.run(force=hidden.numpy()).final["velocity"])
        optimizer = torch.optim.Adam(network.parameters(), lr=0.02)
        for epoch in range(101):
            optimizer.zero_grad()
            force = torch.nn.functional.pad(network(points), (0, 1))
            loss = torch.sum(mass[:, None] * (Flow.apply(case, force) - wanted)**2)
            loss.backward()
            optimizer.step()
            if epoch % 20 == 0:
                print(f"epoch {epoch:3}: loss {loss.item():.3e}")


if __name__ == "__main__":
    main()
