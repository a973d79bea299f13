#include "app/commands/search_formulation.h"

#include "adjoint/controls/walls.h"
#include "lib/case/settings_readers.h"

static const Choice GOALS[] = {{"minimize", false}, {"maximize", true}, {NULL, 0}};

// Whether a key that is given has the control that it serves.
static bool has_control(const Settings *settings, CaseValue value, const ControlType *type,
                        Error *error) {
  return goal_find_control(&settings->goal, type) >= 0 ||
         case_value_refuse(value, error, "it needs '%s' among the [ADJOINT] controls", type->name);
}

static bool read_listed(const Settings *settings, CaseValue value, bool *movable, Error *error) {
  const CaseValue *names = NULL;
  int count = 0, boundary = 0;
  if (!has_control(settings, value, &SHAPE_CONTROL, error) ||
      !case_value_list(value, &count, &names, error))
    return false;
  for (int i = 0; i < count; i++) {
    if (!settings_read_boundary_name(settings, names[i], &boundary, error)) return false;
    if (settings->problem.velocity.boundaries[boundary].kind == BOUNDARY_SYMMETRY)
      return case_value_refuse(value, error, "'%s' is a symmetry plane, which must stay flat",
                               names[i].text);
    movable[boundary] = true;
  }
  return true;
}

static bool read_movable(const Settings *settings, Pool *pool, Formulation *formulation,
                         Error *error) {
  const CaseValue value = case_value(settings->file, "OPTIMIZE", "movable");
  const Problem *problem = &settings->problem;
  bool *movable = pool_take(pool, problem->boundary_count, sizeof *movable), any = false;
  if (!movable) return pool_check(pool, error);
  formulation->movable = movable;
  if (value.text) return read_listed(settings, value, movable, error);
  for (int b = 0; b < problem->boundary_count; b++)
    any |= movable[b] = condition_is_wall(&problem->velocity.boundaries[b]);
  return any || goal_find_control(&settings->goal, &SHAPE_CONTROL) < 0 ||
         case_file_refuse(settings->file, "ADJOINT", "controls", error,
                          "'shape' moves the walls, and the case has none; name the boundaries to "
                          "move in [OPTIMIZE] movable");
}

// The mesh decides which changes are divergence-free, and the gradient leaves that out.
static bool check_company(const Settings *settings, Error *error) {
  const Goal *goal = &settings->goal;
  for (int i = 0; goal_reaches(goal) & REACHES_MESH && i < goal->control_count; i++)
    if (goal->controls[i].type->projected_in_search)
      return case_file_refuse(
          settings->file, "ADJOINT", "controls", error,
          "a search cannot keep a change to '%s' divergence-free while a control moves the mesh; "
          "optimize them in turn, or control parameters in it",
          goal->controls[i].name);
  return true;
}

bool search_formulation_read(const Settings *settings, Pool *pool, Formulation *formulation,
                             VectorFunction *guess, Error *error) {
  const CaseValue energy = case_value(settings->file, "OPTIMIZE", "initialEnergy");
  const CaseValue first = case_value(settings->file, "OPTIMIZE", "initialGuess");
  int maximize = 0;
  *formulation = settings->formulation;
  *guess = (VectorFunction){0};
  if (!case_value_choice(case_value(settings->file, "OPTIMIZE", "goal"), GOALS, &maximize, error))
    return false;
  formulation->maximize = maximize;
  return (!energy.text || (has_control(settings, energy, &INITIAL_CONTROL, error) &&
                           case_value_positive(energy, &formulation->initial_energy, error))) &&
         (!first.text || (has_control(settings, first, &INITIAL_CONTROL, error) &&
                          case_value_vector(first, settings->dimension, guess, error))) &&
         read_movable(settings, pool, formulation, error) && check_company(settings, error);
}
