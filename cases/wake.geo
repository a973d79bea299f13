// The mesh of wake.par and mode-a.par. Make it with: gmsh -2 wake.geo
// Three rings of sixteen elements surround a cylinder of unit diameter, inside a grid that coarsens
// towards the far field. The domain is that of Barkley and Henderson.
radius = 0.5;
xs[] = {-16, -1.2, 1.2, 25};
ys[] = {-22, -1.2, 1.2, 22};
columns[] = {3, 4, 11}; // elements between those lines
rows[] = {4, 4, 4};
column_growth[] = {1/3, 1, 1.17};
row_growth[] = {1/2.4, 1, 2.4};

For i In {0:3}
  For j In {0:3}
    Point(100 + 10*i + j) = {xs[i], ys[j], 0};
  EndFor
EndFor
For i In {0:3}
  For j In {0:3}
    n = 10*i + j;
    If (i < 3)
      Line(100 + n) = {100 + n, 110 + n};
      Transfinite Curve{100 + n} = columns[i] + 1 Using Progression column_growth[i];
    EndIf
    If (j < 3)
      Line(200 + n) = {100 + n, 101 + n};
      Transfinite Curve{200 + n} = rows[j] + 1 Using Progression row_growth[j];
    EndIf
  EndFor
EndFor
For i In {0:2}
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
Point(5) = {0, 0, 0};
For k In {0:3}
  angle = (2*k - 3)*Pi/4;
  Point(1 + k) = {radius*Cos(angle), radius*Sin(angle), 0};
  Line(11 + k) = {1 + k, corners[k]};
EndFor
For k In {0:3}
  Circle(1 + k) = {1 + k, 5, 1 + (k + 1) % 4};
  Curve Loop(1 + k) = {11 + k, sides[k], -(11 + (k + 1) % 4), -(1 + k)};
  Plane Surface(1 + k) = {1 + k};
EndFor
Transfinite Curve{1:4} = 5;
Transfinite Curve{11:14} = 4 Using Progression 1.4;

Transfinite Surface{:};
Recombine Surface{:};

Physical Curve("inlet", 1) = {200:202};
Physical Curve("outlet", 2) = {230:232};
Physical Curve("sides", 3) = {100:120:10, 103:123:10};
Physical Curve("cylinder", 4) = {1:4};
Physical Surface("fluid", 5) = {Surface{:}};

Mesh.ElementOrder = 2;
Mesh.SecondOrderIncomplete = 1;
