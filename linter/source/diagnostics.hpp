// What went wrong with the input itself, as opposed to findings about it.
#pragma once

#include <stdexcept>
#include <string>
#include <tuple>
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

/// Whether unread input can bear on the answer.
enum class Bearing : uint8_t {
  /// Its text was seen, and says nothing of GPUs, Slurm or the platform.
  none,
  /// Its text is not at hand.
  unseen,
  shown,
};

/// Text that went unread, so that `--since` can tell whether it has changed.
struct UnreadPart {
  std::string path;
  int line = 1;
  std::string digest;

  auto operator<=>(const UnreadPart&) const = default;
};

UnreadPart unread_part(Span place, std::string_view text);

struct Diagnostic {
  std::string path;
  int line = 1;
  std::string message;
  Unread code;
  Bearing bearing = Bearing::shown;
  /// Empty if the message says it all, as of a reference that is not followed.
  std::vector<UnreadPart> parts{};
  /// The model knows where it applies, and doubts just the answers that depend on it.
  bool is_in_model = false;

  bool can_bear() const { return bearing != Bearing::none; }
  // Written out, since libc++ 16 has no `<=>` for a vector.
  auto fields() const { return std::tie(path, line, message, code, bearing, parts, is_in_model); }
  bool operator<(const Diagnostic& other) const { return fields() < other.fields(); }
  bool operator==(const Diagnostic&) const = default;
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
  Diagnostic& skip(Unread code, Span span, std::string message);
  Diagnostic& skip(Unread code, std::string path, std::string message);
  /// The whole of the span's file went unread.
  Diagnostic& skip_file(Unread code, Span span, std::string message);
  /// It names something whose text is not at hand.
  void skip_unseen(Unread code, Span span, std::string message);
  void take(const Diagnostics& other);
  /// Puts both lists in order, and keeps one entry of those that differ only in their bearing: the one that bears most.
  void settle();

  /// How many of the skipped inputs can bear on the answer.
  size_t count_bearing_skips() const;
  /// How many files those stand for.
  size_t count_unread_files() const;
  /// How many problems and skipped inputs could change any answer, since the model does not know where they apply.
  size_t count_blinding() const;
};

}  // namespace gpulint
