// What the Slinky and Soperator operators make of their custom resources and Helm values.
#pragma once

#include "slurm/files/generated_files.hpp"

namespace gpulint::slurm {

bool belongs_to_operator(const Object& object);
bool is_slinky_controller(const Object& object);
/// Adds the lines that the operator would write for an object that belongs to it.
void add_operator_settings(const Object& object, GeneratedFiles& files);

}  // namespace gpulint::slurm
