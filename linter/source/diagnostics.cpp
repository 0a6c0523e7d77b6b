#include "source/diagnostics.hpp"

#include <array>
#include <set>
#include <tuple>

#include "source/sha256.hpp"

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

UnreadPart unread_part(Span place, std::string_view text) {
  Location location = locate(place);
  return {std::move(location.path), std::max(1, location.line), sha256(text)};
}

void Diagnostics::problem(Unread code, Span span, std::string message) {
  problems.push_back(diagnostic_at(code, span, std::move(message)));
}

void Diagnostics::problem(Unread code, std::string path, std::string message) {
  problems.push_back({std::move(path), 1, std::move(message), code});
}

Diagnostic& Diagnostics::skip(Unread code, Span span, std::string message) {
  return skipped.emplace_back(diagnostic_at(code, span, std::move(message)));
}

Diagnostic& Diagnostics::skip(Unread code, std::string path, std::string message) {
  return skipped.emplace_back(Diagnostic{std::move(path), 1, std::move(message), code});
}

Diagnostic& Diagnostics::skip_file(Unread code, Span span, std::string message) {
  Diagnostic& entry = skip(code, span, std::move(message));
  entry.parts.push_back(unread_part(span, span.file->text));
  return entry;
}

void Diagnostics::skip_unseen(Unread code, Span span, std::string message) {
  skip(code, span, std::move(message)).bearing = Bearing::unseen;
}

void Diagnostics::settle() {
  const auto identity = [](const Diagnostic& each) { return std::tie(each.path, each.line, each.message); };
  sort_unique(problems);
  std::sort(skipped.rbegin(), skipped.rend());
  const auto are_one = [&](const Diagnostic& left, const Diagnostic& right) {
    return identity(left) == identity(right);
  };
  skipped.erase(std::unique(skipped.begin(), skipped.end(), are_one), skipped.end());
  std::reverse(skipped.begin(), skipped.end());
  // What one build can do without is still a problem if another cannot.
  std::erase_if(skipped, [&](const Diagnostic& skip) {
    return any_of(problems, [&](const Diagnostic& problem) { return are_one(skip, problem); });
  });
}

size_t Diagnostics::count_bearing_skips() const {
  return static_cast<size_t>(std::ranges::count_if(skipped, &Diagnostic::can_bear));
}

size_t Diagnostics::count_unread_files() const {
  std::set<std::string_view> paths;
  for (const Diagnostic& each : skipped) {
    if (!each.can_bear()) continue;
    if (each.parts.empty()) paths.insert(each.path);
    for (const UnreadPart& part : each.parts) paths.insert(part.path);
  }
  return paths.size();
}

size_t Diagnostics::count_blinding() const {
  const auto blinds = [](const Diagnostic& each) { return each.can_bear() && !each.is_in_model; };
  return problems.size() + static_cast<size_t>(std::ranges::count_if(skipped, blinds));
}

void Diagnostics::take(const Diagnostics& other) {
  append(problems, other.problems);
  append(skipped, other.skipped);
}

}  // namespace gpulint
