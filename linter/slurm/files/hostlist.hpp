// Slurm's lists of names, such as `r[1-2]n[01-08],login`.
#pragma once

#include <functional>
#include <span>

#include "source/diagnostics.hpp"

namespace gpulint::slurm {

class Hostlist {
 public:
  /// Sizes are multiplied before anything is expanded. Throws InputError.
  explicit Hostlist(const Located<std::string>& text);

  size_t size() const { return size_; }
  /// Whether text follows the last bracket of a name, which Slurm takes from 23.11 on.
  bool has_suffix() const;
  /// The name passed to `visit` lasts only for that call.
  void each(const std::function<void(const std::string&)>& visit) const;
  Strings names() const;

 private:
  struct Range {
    uint64_t low;
    uint64_t high;
    /// The digits of `low` as written, to which every number is padded.
    size_t width;
  };
  /// Literal text, and the bracket that follows it, if any.
  struct Part {
    std::string text;
    std::vector<Range> ranges{};
  };

  static std::vector<Range> read_ranges(std::string_view inside, Span span);
  static std::vector<Part> take_item(std::string_view& rest, Span span);
  static size_t count_names(const std::vector<Part>& parts);
  static void expand(std::span<const Part> parts, std::string& name,
                     const std::function<void(const std::string&)>& visit);

  std::vector<std::vector<Part>> items_;
  size_t size_ = 0;
};

/// "gpu[01-04,07]" for a sentence; past a few ranges, the rest are counted.
std::string compact_hostlist(const Strings& names);

}  // namespace gpulint::slurm
