// Files that no reader takes, and that can bear on the answer all the same. They are listed.
#pragma once

#include "source/diagnostics.hpp"

namespace gpulint {

constexpr const char* unread_slurm_form =
    "this sets up Slurm in a form that gpulint does not read; check the slurm.conf that comes of it";
constexpr const char* unread_gpu_form =
    "this names GPUs or the platform in a form that gpulint does not read; check what is made of it";

/// In lower case; empty if the name has no dot.
std::string extension_of(std::string_view path);

/// Prose and media, which quote configuration without being it.
bool is_never_input(std::string_view path);

/// The source of a compiled program or a web page. It is input only inside a project of Pulumi or a CDK.
bool is_program_source(std::string_view path);

/// Whether a file of this name makes its folder such a project.
bool marks_infrastructure_project(std::string_view name);

/// What in the text of a file that is not read can bear on the answer; nothing if none does.
std::optional<std::string_view> sign_in_file(std::string_view path, std::string_view text);

/// Lists the file if it has such a sign. A hidden one is listed for being hidden, and any other for its language.
void list_if_it_bears(const SourceFile& file, bool is_hidden, Diagnostics& diagnostics);

}  // namespace gpulint
