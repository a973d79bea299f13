// A control: something that a gradient is taken by. Each type is a table of methods in a file of
// its own, which a design calls. So the optimizer, the check and the program know no type by name.
//
// To add a type, write its ControlType in one file, and list it in control.c.
#ifndef NEKADJ_ADJOINT_CONTROLS_CONTROL_H
#define NEKADJ_ADJOINT_CONTROLS_CONTROL_H

#include "sem/stepping/flow.h"

typedef struct Control Control;
typedef struct Design Design;
typedef struct Sensitivity Sensitivity;

enum { MAX_TERMS = 64 };

typedef struct {
  double window[2];    // infinite where it is open
  double direction[3]; // of unit length
  double smoothness;
} TermNumbers;

// The numbers of a problem and of its objective's terms that controls may change.
typedef struct {
  Material materials[MAX_FIELDS];
  double flow_rate;
  TermNumbers terms[MAX_TERMS];
} Coefficients;

// The data through which a control acts.
enum {
  REACHES_INITIAL = 1,
  REACHES_SOURCE = 2,
  REACHES_BOUNDARY = 4,
  REACHES_DIFFUSIVITY = 8,
  REACHES_OBJECTIVE = 16, // its own settings, or the density
  REACHES_FLUX = 32,      // through a scalar's boundaries
  REACHES_DENSITY = 64, // of a scalar, which also reaches its diffusivity, its source and its flux
  REACHES_FLOW_RATE = 128,
  REACHES_MESH = 256,
  // What moves the mesh also moves the points at which all data are sampled.
  MOVES_MESH = REACHES_MESH | REACHES_INITIAL | REACHES_SOURCE | REACHES_BOUNDARY | REACHES_FLUX |
               REACHES_FLOW_RATE,
};

// Of a control that is a field. Its *part* is its share of a change or of a gradient. All but
// `apply`, `weights` and `mask` are collective.
typedef struct {
  // Optional. Sets up what the other methods need, in design->own[control].
  bool (*prepare)(Design *design, int control, Error *error);
  // Optional. Points a change of the field's data at the part.
  void (*apply)(const double *part, FieldChange *change);
  // The transpose of that: the gradient, from the derivatives by the data.
  void (*transpose)(const Sensitivity *sensitivity, int control, double *part);
  // Turns the derivative by the part's own values, a load, into a gradient, in place.
  void (*from_load)(const Design *design, int control, double *part);
  // This rank's part of the weights of the inner product in which those are gradients: [node].
  const double *(*weights)(const Design *design, int control);
  // Zeroes a part where it has no effect.
  void (*mask)(const Design *design, int control, double *part);
  // Optional. Takes out of a masked part, orthogonally, what an incompressible flow cannot follow.
  bool (*project)(const Design *design, int control, double *part, Error *error);
} FieldControlMethods;

typedef struct {
  const char *name;  // as a case lists it
  const char *field; // whose data it changes
  unsigned reaches;

  const FieldControlMethods *methods; // NULL for a number or a signal
  bool rate;                          // it changes its field in proportion to the time
  bool projected_in_search;

  // Of a number: the coefficient that it is added to. NULL for a parameter.
  double *(*coefficient)(const Control *control, Coefficients *coefficients);
  bool positive; // a search changes its logarithm
} ControlType;

// The types that a case may list by name. Ends with NULL.
extern const ControlType *const CONTROL_TYPES[];

extern const ControlType INITIAL_CONTROL, BOUNDARY_CONTROL, SHAPE_CONTROL, PARAMETER_CONTROL,
    SIGNAL_CONTROL;

struct Control {
  const ControlType *type;
  const char *name;
  int field;
  unsigned reaches;
  double value;         // of a number, in the case
  const Signal *signal; // whose knots' values it changes; or NULL
};

// Not collective. Makes a control of a listed type. False if the problem lacks its field.
bool control_init(Control *control, const ControlType *type, const Problem *problem);

static inline bool control_is_field(const Control *control) {
  return control->type->methods != NULL;
}

static inline bool control_is_number(const Control *control) {
  return !control_is_field(control) && !control->signal;
}

// Not collective. The size of a number, or the norm of a signal's values.
double control_given_norm(const Control *control);

#endif
