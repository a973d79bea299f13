#!/usr/bin/python3
"""Turns a run's probes into a table of measurements, with noise and with gaps."""
import argparse
import sys
from pathlib import Path

import numpy as np

from nekadj import Folder, InputError

NOISE = 0.1  # its RMS, over that of the readings
GAPS = 0.2  # the chance that a cell is blank


def write_table(folder: Folder, seed: int, path: Path) -> None:
    history = folder.table("history.csv")
    names = [name for name in history
             if name.startswith("probe") and name.endswith(("_u", "_v", "_w"))]
    if not names:
        raise InputError(f"{folder.path} holds no probes")
    exact = np.column_stack([history[name] for name in names])
    # Unlike that of default_rng, this stream is the same in every release of NumPy.
    random = np.random.RandomState(seed)
    noise, kept = random.standard_normal(exact.shape), random.random_sample(exact.shape) >= GAPS
    deviation = NOISE * np.sqrt(np.mean(exact[kept]**2))
    noise *= deviation / np.sqrt(np.mean(noise[kept]**2))
    cells = np.where(kept, np.char.mod("%.4f", exact + noise), "")
    rows = [["time", *names]]
    rows += [[f"{time:.10g}", *row] for time, row in zip(history["time"], cells)]
    path.write_text("".join(",".join(row) + "\n" for row in rows))
    rate = deviation**2 / 2 * kept.sum(1)
    # NumPy 1 and 2 have no name for the trapezoidal rule in common.
    misfit = np.diff(history["time"]) @ (rate[1:] + rate[:-1]) / 2
    print(f"readings         {kept.sum()}, and {(~kept).sum()} gaps\n"
          f"RMS of the noise {deviation:.4g}\n"
          f"expected misfit  {misfit:.4g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="an output folder")
    parser.add_argument("table", type=Path, help="the CSV file to write")
    parser.add_argument("--seed", type=int, default=1, help="of the noise and the gaps (1)")
    arguments = parser.parse_args()
    write_table(Folder(arguments.folder), arguments.seed, arguments.table)


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as failure:
        sys.exit(f"noisy_readings.py: {failure}")
