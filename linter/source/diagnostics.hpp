// What went wrong with the input itself, as opposed to findings about it.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "source/span.hpp"
#include "source/text.hpp"

namespace gpulint {

/// Why some input went unread. Decisions are taken on this, and never on a message's words.
enum class Unread : uint8_t {
  /// The file or folder cannot be opened, or is no text.
  inaccessible,
  /// It breaks the grammar of its language.
  syntax,
  /// It parses, but its own program, or the policy's schema, refuses it.
  invalid,
  /// It is past one of the limits in source/limits.hpp.
  limit,
  /// A template that gpulint cannot fill in.
  unfilled_template,
  /// Helm or Kustomize would fill it in under --render.
  needs_render,
  /// It names something that is not in the input, or lies outside the repository.
  not_in_input,
  /// A language or a feature that gpulint does not read.
  unsupported,
  /// Nothing in the input goes with it.
  unattached,
  /// git, helm or kustomize failed.
  program_failed,
};

/// The public name, such as `needs-render`.
const char* name_of(Unread code);

struct Diagnostic {
  std::string path;
  int line = 1;
  std::string message;
  Unread code;

  auto operator<=>(const Diagnostic&) const = default;
};

/// Thrown by a reader that cannot go on with one piece of input.
struct InputError : std::runtime_error {
  InputError(Unread why, Span where, const std::string& message)
      : std::runtime_error(message), code(why), span(where) {}

  Unread code;
  Span span;
};

struct Diagnostics {
  /// Inputs of ours that cannot be read. Any makes the exit status 2.
  std::vector<Diagnostic> problems;
  /// Inputs that cannot be judged.
  std::vector<Diagnostic> skipped;

  void problem(Unread code, Span span, std::string message);
  /// About a whole file or folder.
  void problem(Unread code, std::string path, std::string message);
  void problem(const InputError& error) { problem(error.code, error.span, error.what()); }
  void skip(Unread code, Span span, std::string message);
  void skip(Unread code, std::string path, std::string message);
  void take(const Diagnostics& other);
};

}  // namespace gpulint
