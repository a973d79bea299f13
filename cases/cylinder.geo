// The mesh of cylinder.par. Make it with: gmsh -2 cylinder.geo
// Two rings of twelve elements surround the cylinder, inside a grid that fills the channel. Twelve
// parabolas miss the circle's radius by 8e-5 of it on average, which the drag hardly feels.
radius = 0.05;
xs[] = {0, 0.1, 0.3, 0.7, 2.2};
ys[] = {0, 0.1, 0.3, 0.41};
columns[] = {1, 3, 4, 5}; // elements between those lines
rows[] = {1, 3, 1};
growth[] = {1, 1, 1.2, 1.3};

For i In {0:4}
  For j In {0:3}
    Point(100 + 10*i + j) = {xs[i], ys[j], 0};
  EndFor
EndFor
For i In {0:4}
  For j In {0:3}
    n = 10*i + j;
    If (i < 4)
      Line(100 + n) = {100 + n, 110 + n};
      Transfinite Curve{100 + n} = columns[i] + 1 Using Progression growth[i];
    EndIf
    If (j < 3)
      Line(200 + n) = {100 + n, 101 + n};
      Transfinite Curve{200 + n} = rows[j] + 1;
    EndIf
  EndFor
EndFor
For i In {0:3}
  For j In {0:2}
    n = 10*i + j;
    If (n != 11)
      Curve Loop(100 + n) = {100 + n, 210 + n, -(101 + n), -(200 + n)};
      Plane Surface(100 + n) = {100 + n};
    EndIf
  EndFor
EndFor

// The rings, between the circle and the square of the grid that was left out.
corners[] = {111, 121, 122, 112};
sides[] = {111, 221, -112, -211};
Point(5) = {0.2, 0.2, 0};
For k In {0:3}
  angle = (2*k - 3)*Pi/4;
  Point(1 + k) = {0.2 + radius*Cos(angle), 0.2 + radius*Sin(angle), 0};
  Line(11 + k) = {1 + k, corners[k]};
EndFor
For k In {0:3}
  Circle(1 + k) = {1 + k, 5, 1 + (k + 1) % 4};
  Curve Loop(1 + k) = {11 + k, sides[k], -(11 + (k + 1) % 4), -(1 + k)};
  Plane Surface(1 + k) = {1 + k};
EndFor
Transfinite Curve{1:4} = 4;
Transfinite Curve{11:14} = 3 Using Progression 1.4;

Transfinite Surface{:};
Recombine Surface{:};

Physical Curve("inlet", 1) = {200:202};
Physical Curve("outlet", 2) = {240:242};
Physical Curve("walls", 3) = {100:130:10, 103:133:10};
Physical Curve("cylinder", 4) = {1:4};
Physical Surface("fluid", 5) = {Surface{:}};

Mesh.ElementOrder = 2;
Mesh.SecondOrderIncomplete = 1;
