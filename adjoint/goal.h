// The plain description of what to differentiate, and how.
#ifndef NEKADJ_ADJOINT_GOAL_H
#define NEKADJ_ADJOINT_GOAL_H

typedef enum { OBJECTIVE_ENERGY, OBJECTIVE_ENERGY_RATIO } ObjectiveKind;

typedef enum { ADJOINT_DISCRETE, ADJOINT_CONTINUOUS } AdjointMethod;

typedef struct {
  ObjectiveKind objective;
  AdjointMethod method;
} Goal;

#endif
