// The mesh of pipe.par. Make it with: gmsh -3 pipe.geo
// A pipe of unit diameter runs along x, bends through a right angle, and leaves along y. Its cross
// section is a square of 2 x 2 elements inside a ring of eight.
radius = 0.5;
bend = 2; // the radius of the center line
core = 0.3; // from the center to a corner of the square

Point(9) = {-1, 0, 0};
For k In {0:3}
  angle = (2*k + 1)*Pi/4;
  Point(1 + k) = {-1, core*Cos(angle), core*Sin(angle)};
  Point(5 + k) = {-1, radius*Cos(angle), radius*Sin(angle)};
  Line(9 + k) = {1 + k, 5 + k};
EndFor
For k In {0:3}
  next = (k + 1) % 4;
  Line(1 + k) = {1 + k, 1 + next};
  Circle(5 + k) = {5 + k, 9, 5 + next};
  Curve Loop(1 + k) = {9 + k, 5 + k, -(9 + next), -(1 + k)};
  Plane Surface(1 + k) = {1 + k};
EndFor
Curve Loop(5) = {1:4};
Plane Surface(5) = {5};
Transfinite Curve{1:8} = 3;
Transfinite Curve{9:12} = 2;
Transfinite Surface{:};
Recombine Surface{:};

// For each surface, an extrusion lists the far end, the volume and four sides.
entry[] = Extrude {1, 0, 0} { Surface{1:5}; Layers{1}; Recombine; };
turn[] = Extrude {{0, 0, 1}, {0, bend, 0}, Pi/2} { Surface{entry[{0:24:6}]}; Layers{4}; Recombine; };
leg[] = Extrude {0, 2, 0} { Surface{turn[{0:24:6}]}; Layers{2}; Recombine; };

Physical Surface("inlet", 1) = {1:5};
Physical Surface("outlet", 2) = {leg[{0:24:6}]};
Physical Surface("pipe", 3) = {entry[{3:21:6}], turn[{3:21:6}], leg[{3:21:6}]};
Physical Volume("fluid", 4) = {Volume{:}};

Mesh.ElementOrder = 2;
Mesh.SecondOrderIncomplete = 1;
