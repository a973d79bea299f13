#include "lib/output/datasets.h"

#include "adjoint/controls/walls.h"
#include "io/fields/field_name.h"

void datasets_add(Datasets *list, Dataset dataset) {
  if (list->count == list->capacity) {
    Dataset *items =
        pool_grow(list->pool, list->items, sizeof *items, &list->capacity, list->count);
    if (!items) return;
    list->items = items;
  }
  list->items[list->count++] = dataset;
}

void datasets_add_field(Datasets *list, const char *group, const char *name, const Field *field,
                        const double *values) {
  const DatasetKind kind = field->space.components > 1 ? DATASET_VELOCITY : DATASET_SCALAR;
  datasets_add(list,
               (Dataset){pool_format(list->pool, "%s/%s", group, name), kind, values, 1, NULL});
}

void datasets_add_fields(Datasets *list, const char *group, const Operators *operators,
                         const double *values) {
  for (int i = 0; i < operators->field_count; i++) {
    const Field *field = &operators->fields[i];
    datasets_add_field(list, group, field->given->name, field, values + field->start);
  }
}

// A step's pressure is kinematic, and users get it with the density.
static void add_parts(Datasets *list, const char *group, const Flow *flow,
                      const StateParts *parts) {
  for (const StatePart *part = parts->first; part; part = part->next) {
    if (!(part->type.roles & PART_SOLUTION)) continue;
    if (part->type.kind == PART_PRESSURE)
      datasets_add(list, (Dataset){pool_format(list->pool, "%s/%s", group, part->type.name),
                                   DATASET_PRESSURE, part->data, flow_density(flow), NULL});
    else
      datasets_add_field(list, group, part->type.name, &flow->operators->fields[part->field],
                         part->data);
  }
}

void datasets_add_solution(Datasets *list, const OutputRule *output, const Flow *flow,
                           const StateParts *parts) {
  const double *velocity = parts_velocity(parts);
  add_parts(list, FIELD_FINAL, flow, parts);
  if (output->vorticity)
    datasets_add(list, (Dataset){FIELD_FINAL_VORTICITY, DATASET_VORTICITY, velocity, 1, NULL});
  if (output->q) datasets_add(list, (Dataset){FIELD_FINAL_Q, DATASET_Q, velocity, 1, NULL});
}

void datasets_add_means(Datasets *list, const Sweep *sweep) {
  const Means *means = &sweep->means;
  if (means->duration == 0) return;
  add_parts(list, FIELD_MEAN, sweep->flow, &means->parts);
  datasets_add(list, (Dataset){FIELD_MEAN_STRESSES, DATASET_TENSOR, means->stresses, 1, NULL});
}

bool datasets_add_normal(Datasets *list, const Design *design, const double *gradient,
                         Error *error) {
  const Mesh *mesh = design->flow->space->mesh;
  const int shape = goal_find_control(&design->goal, &SHAPE_CONTROL);
  if (shape < 0) return true;
  double *values = pool_doubles(list->pool, mesh->node_count);
  datasets_add(list, (Dataset){FIELD_GRADIENT_NORMAL, DATASET_SCALAR, values, 1, NULL});
  return pool_agree(list->pool, mesh->comm, error) &&
         walls_normal_sensitivity(design_field(design, shape)->boundary,
                                  design_part(design, gradient, shape), values, error);
}
