#include "source/diagnostics.hpp"

#include <array>

namespace gpulint {
namespace {

Diagnostic diagnostic_at(Unread code, Span span, std::string message) {
  Location location = locate(span);
  return {std::move(location.path), std::max(1, location.line), std::move(message), code};
}

}  // namespace

const char* name_of(Unread code) {
  constexpr std::array names{"inaccessible", "syntax",       "invalid",     "limit",      "template",
                             "needs-render", "not-in-input", "unsupported", "unattached", "program-failed"};
  static_assert(names.size() == static_cast<size_t>(Unread::program_failed) + 1);
  return names[static_cast<size_t>(code)];
}

void Diagnostics::problem(Unread code, Span span, std::string message) {
  problems.push_back(diagnostic_at(code, span, std::move(message)));
}

void Diagnostics::problem(Unread code, std::string path, std::string message) {
  problems.push_back({std::move(path), 1, std::move(message), code});
}

void Diagnostics::skip(Unread code, Span span, std::string message) {
  skipped.push_back(diagnostic_at(code, span, std::move(message)));
}

void Diagnostics::skip(Unread code, std::string path, std::string message) {
  skipped.push_back({std::move(path), 1, std::move(message), code});
}

void Diagnostics::take(const Diagnostics& other) {
  append(problems, other.problems);
  append(skipped, other.skipped);
}

}  // namespace gpulint
