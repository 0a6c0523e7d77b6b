// What would mend a fault. It says what is to change, and leaves the text to the `edit` layer.
#pragma once

#include <memory>

#include "source/span.hpp"
#include "source/text.hpp"

namespace gpulint {

/// Where a value was written. It holds no span, so it outlives the file.
struct WrittenAt {
  enum class Origin : uint8_t {
    file,
    /// The span was in rendered text, and this is the line of Helm values that gave it.
    chart_value,
    /// The span was in rendered text, and this is its template.
    rendered,
  };

  WrittenAt() = default;
  WrittenAt(Span span);  // NOLINT(google-explicit-constructor): every edit starts from a span

  std::string path;
  uint32_t begin = 0;
  uint32_t end = 0;
  Origin origin = Origin::file;

  auto operator<=>(const WrittenAt&) const = default;
};

/// The step of a route that leads to the map or list above.
constexpr const char* step_up = "..";

struct Edit {
  enum class Action : uint8_t {
    /// `value` is YAML. Maps merge, lists gain the items that they lack, and a scalar replaces. The maps on the route
    /// are made where they are missing.
    merge,
    /// The key `old` becomes `value`.
    rename,
    remove,
    /// The entry at `start` goes into the map at the end of the route.
    move,
    /// `value` takes the place of the text `old` within `start`.
    replace,
    /// The comment that holds `start` goes.
    remove_comment,
    /// Slurm: the route's one key gets `value`. If the line at `start` lacks the key, it gets a line of its own.
    set_setting,
    /// The same, but the key joins the line at `start`.
    set_on_line,
  };

  Action action;
  /// An entry of a map, or a line of Slurm text.
  WrittenAt start;
  /// Keys, numbers of list items and `step_up`, from there.
  Strings route{};
  std::string value{};
  std::string old{};

  auto operator<=>(const Edit&) const = default;
};

/// Its edits are made together or not at all. Findings that one change mends share it.
struct Fix {
  /// An imperative: "write `requests.nvidia.com/gpu`".
  std::string title;
  std::vector<Edit> edits{};
  /// It changes how a workload or a node runs.
  bool is_unsafe = false;
  /// It rests on something being absent, which a run on part of the repository cannot show.
  bool needs_whole_input = false;
  /// Set if the rule can already tell that a person must do it: why.
  std::string obstacle{};
};

using SharedFix = std::shared_ptr<const Fix>;

}  // namespace gpulint
