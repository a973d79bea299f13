// The Gmsh files in mesh/: a channel under a circular arch, drawn clockwise, and periodic in x.
// Each is named for its dimension, order, format and encoding. For example, by Gmsh 4.8:
//   gmsh -3 -setnumber depth 1 -order 2 -format msh41 -bin -o mesh/arch-3d-27-41-binary.msh arch.geo
DefineConstant[depth = 0];
Point(1) = {0, 0, 0};
Point(2) = {0, 1, 0};
Point(3) = {2, 1, 0};
Point(4) = {2, 0, 0};
Point(5) = {1, 0, 0};
Line(1) = {1, 2};
Circle(2) = {2, 5, 3};
Line(3) = {3, 4};
Line(4) = {4, 1};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Periodic Curve{3} = {-1} Translate{2, 0, 0};
Transfinite Curve{1:4} = 3;
Transfinite Surface{1};
Recombine Surface{1};

If (depth == 0)
  Physical Curve("floor", 1) = {4};
  Physical Curve("the arch", 2) = {2};
  Physical Curve("ends", 7) = {1, 3};
  Physical Surface("fluid", 9) = {1};
Else
  made[] = Extrude {0, 0, depth} { Surface{1}; Layers{1}; Recombine; };
  Physical Surface("floor", 1) = {made[5]};
  Physical Surface("the arch", 2) = {made[3]};
  Physical Surface("front", 3) = {1};
  Physical Surface("back", 4) = {made[0]};
  Physical Surface("ends", 7) = {made[2], made[4]};
  Physical Volume("fluid", 9) = {made[1]};
  Physical Curve("rims", 1) = {1, 3}; // so that their link is saved
EndIf
