"""read_with_vtk.py FILE...: saves what VTK finds in the last frame of each, as FILE.npz.

It runs in a Python of its own, which has VTK. Nek5000's files need version 9.3 or later.
"""
import sys

import numpy as np
from vtkmodules import vtkIOParallel
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

for path in sys.argv[1:]:
    reader = vtkXdmfReader() if path.endswith(".xdmf") else vtkIOParallel.vtkNek5000Reader()
    reader.SetFileName(path)
    reader.UpdateInformation()
    if not path.endswith(".xdmf"):
        reader.EnableAllPointArrays()
    times = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS()) or [0]
    reader.UpdateTimeStep(times[-1])
    sizes = vtkCellSizeFilter()
    sizes.SetInputData(reader.GetOutputDataObject(0))
    sizes.Update()
    grid = sizes.GetOutput()
    arrays = grid.GetPointData()
    np.savez(path + ".npz", times=times, points=vtk_to_numpy(grid.GetPoints().GetData()),
             size=sum(vtk_to_numpy(grid.GetCellData().GetArray(name)).sum()
                      for name in ("Area", "Volume")),
             **{arrays.GetArrayName(i): vtk_to_numpy(arrays.GetArray(i))
                for i in range(arrays.GetNumberOfArrays())})
