// What went wrong with the input itself, as opposed to findings about it.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "source/span.hpp"
#include "source/text.hpp"

namespace gpulint {

struct Diagnostic {
  std::string path;
  int line = 1;
  std::string message;

  auto operator<=>(const Diagnostic&) const = default;
};

inline Diagnostic diagnostic_at(Span span, std::string message) {
  Location location = locate(span);
  return {std::move(location.path), std::max(1, location.line), std::move(message)};
}

struct Diagnostics {
  /// Inputs of ours that cannot be read. Any makes the exit status 2.
  std::vector<Diagnostic> problems;
  /// Inputs that cannot be judged.
  std::vector<Diagnostic> skipped;

  void problem(Span span, std::string message) { problems.push_back(diagnostic_at(span, std::move(message))); }
  void skip(Span span, std::string message) { skipped.push_back(diagnostic_at(span, std::move(message))); }
  void take(const Diagnostics& other) {
    append(problems, other.problems);
    append(skipped, other.skipped);
  }
};

/// Thrown by a reader that cannot go on with one piece of input.
struct InputError : std::runtime_error {
  InputError(Span where, const std::string& message) : std::runtime_error(message), span(where) {}
  Span span;
};

}  // namespace gpulint
