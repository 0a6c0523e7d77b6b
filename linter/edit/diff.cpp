#include "edit/diff.hpp"

#include "source/format.hpp"
#include "source/text.hpp"

namespace gpulint::edit {
namespace {

constexpr size_t context_lines = 3;
/// How many lines one search may add or drop.
constexpr size_t longest_search = 300;

using DiffLines = std::span<const std::string_view>;

struct DiffLine {
  /// ` `, `-` or `+`.
  char sign;
  std::string_view text;
};

/// Each keeps its `\n`, and all else that was saved.
std::vector<std::string_view> saved_lines(std::string_view bytes) {
  std::vector<std::string_view> lines;
  while (!bytes.empty()) {
    lines.push_back(bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1));
    bytes.remove_prefix(lines.back().size());
  }
  return lines;
}

/// How far a way through both texts has come. Its last step dropped or added a line, and then passed equal ones.
struct DiffWay {
  size_t old_lines = 0;
  size_t new_lines = 0;
  char sign = ' ';
  bool exists = false;

  size_t length() const { return exists ? old_lines + new_lines + 1 : 0; }
};

DiffWay extended(DiffWay way, char sign, DiffLines before, DiffLines after) {
  way.sign = sign;
  if (sign == '-') ++way.old_lines;
  if (sign == '+') ++way.new_lines;
  if (!way.exists || way.old_lines > before.size() || way.new_lines > after.size()) return {};
  while (way.old_lines < before.size() && way.new_lines < after.size() &&
         before[way.old_lines] == after[way.new_lines]) {
    ++way.old_lines;
    ++way.new_lines;
  }
  return way;
}

/// Myers' search: row `n` holds the furthest way with `n` steps for each number of dropped lines. To keep the work in
/// proportion to the text, it stops at `longest_search` and gives the signs of the furthest way so far.
std::string leading_signs(DiffLines before, DiffLines after) {
  std::vector<std::vector<DiffWay>> rows{{extended({.exists = true}, ' ', before, after)}};
  const auto furthest = [&] { return std::ranges::max_element(rows.back(), {}, &DiffWay::length); };
  while (furthest()->length() <= before.size() + after.size() && rows.size() <= longest_search) {
    std::vector<DiffWay> row(rows.size() + 1);
    for (size_t dropped = 0; dropped < rows.size(); ++dropped) {
      const DiffWay adding = extended(rows.back()[dropped], '+', before, after);
      if (adding.length() >= row[dropped].length()) row[dropped] = adding;
      row[dropped + 1] = extended(rows.back()[dropped], '-', before, after);
    }
    rows.push_back(std::move(row));
  }
  std::string signs;
  auto dropped = static_cast<size_t>(furthest() - rows.back().begin());
  for (size_t steps = rows.size() - 1; steps > 0; --steps) {
    const DiffWay& way = rows[steps][dropped];
    const size_t own = way.sign == '-' ? 1 : 0;
    dropped -= own;
    signs.append(way.old_lines - own - rows[steps - 1][dropped].old_lines, ' ');
    signs += way.sign;
  }
  signs.append(rows[0][0].old_lines, ' ');
  return {signs.rbegin(), signs.rend()};
}

std::vector<DiffLine> compared(DiffLines before, DiffLines after) {
  std::vector<DiffLine> lines;
  while (!before.empty() || !after.empty()) {
    for (const char sign : leading_signs(before, after)) {
      lines.push_back({sign, sign == '+' ? after[0] : before[0]});
      if (sign != '+') before = before.subspan(1);
      if (sign != '-') after = after.subspan(1);
    }
  }
  return lines;
}

/// As git writes a name: in the quotes of C, if it needs them.
std::string patch_name(const std::string& name) {
  std::string escaped;
  for (const char c : name) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    escaped += is_plain ? std::string(1, c) : format("\\{:03o}", static_cast<uint8_t>(c));
  }
  return escaped == name ? name : "\"" + escaped + "\"";
}

/// How many lines a stretch of the comparison has in each text.
struct LineCounts {
  size_t before = 0;
  size_t after = 0;

  void add(std::span<const DiffLine> lines) {
    for (const DiffLine& line : lines) {
      if (line.sign != '+') ++before;
      if (line.sign != '-') ++after;
    }
  }
};

/// An empty range is named by the line above it.
std::string hunk_range(size_t above, size_t count) { return format("{},{}", count == 0 ? above : above + 1, count); }

std::string hunk_text(std::span<const DiffLine> lines, LineCounts above) {
  LineCounts own;
  own.add(lines);
  std::string hunk =
      format("@@ -{} +{} @@\n", hunk_range(above.before, own.before), hunk_range(above.after, own.after));
  for (const DiffLine& line : lines) {
    hunk.append(1, line.sign).append(line.text);
    if (!line.text.ends_with('\n')) hunk += "\n\\ No newline at end of file\n";
  }
  return hunk;
}

/// For each line, whether it is a change or near one.
std::vector<bool> lines_to_show(const std::vector<DiffLine>& lines) {
  std::vector<bool> is_shown(lines.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].sign == ' ') continue;
    const size_t end = std::min(i + context_lines + 1, lines.size());
    for (size_t near = i - std::min(i, context_lines); near < end; ++near) is_shown[near] = true;
  }
  return is_shown;
}

}  // namespace

std::string unified_diff(std::string_view path, std::string_view before, std::string_view after) {
  if (before == after) return "";
  const std::vector<DiffLine> lines = compared(saved_lines(before), saved_lines(after));
  const std::vector<bool> is_shown = lines_to_show(lines);
  std::string patch = format("diff --git {0} {1}\n--- {0}{2}\n+++ {1}{2}\n", patch_name(format("a/{}", path)),
                             patch_name(format("b/{}", path)), contains(path, " ") ? "\t" : "");
  LineCounts above;
  for (size_t begin = 0, end = 0; begin < lines.size(); begin = end) {
    while (end < lines.size() && is_shown[end] == is_shown[begin]) ++end;
    const std::span<const DiffLine> stretch = std::span(lines).subspan(begin, end - begin);
    if (is_shown[begin]) patch += hunk_text(stretch, above);
    above.add(stretch);
  }
  return patch;
}

}  // namespace gpulint::edit
