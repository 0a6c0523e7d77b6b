#include "slurm/snapshot/shown.hpp"

#include <set>
#include <unordered_map>

#include "slurm/snapshot/scontrol.hpp"
#include "source/path.hpp"
#include "source/spelling.hpp"

namespace gpulint::slurm {
namespace {

/// Nowhere if it holds no output of scontrol.
Span start_of_shown(const Shown& shown) {
  return shown.settings.part.span.otherwise(shown.nodes.part.span)
      .otherwise(shown.partitions.part.span)
      .otherwise(shown.cgroup.part.span);
}

std::string shown_setting(const Shown& shown, std::string_view key) {
  const Line* line = first_where(shown.settings.lines, [&](const Line& each) { return each.key() == key; });
  return line != nullptr ? line->pairs[0].value : "";
}

/// Only on what bears on sharing, since two forms print other values differently.
bool shown_lines_differ(const Line& one, const Line& other) {
  for (const Pair& pair : one.pairs) {
    const bool matters = contains_any(pair.key, {"gres", "allowa", "allowq", "allowg", "deny", "exclusive",
                                                 "taskplugin", "storageenforce", "constraindevices"});
    if (!matters || pair.value.empty()) continue;
    const Pair* twin = find_pair(other.pairs, pair.key);
    if (twin != nullptr && !twin->value.empty() && !equal_ignoring_case(pair.value, twin->value)) return true;
  }
  return false;
}

/// The node, the partition or the setting that the line is about.
std::string subject_of_line(const Line& line) {
  return is_one_of(line.key(), {"nodename", "partitionname"}) ? line.pairs[0].value : line.pairs[0].key;
}

/// Adds what is not there yet. Of something that is shown twice the first counts, unless only the second is whole.
void merge_shown_lines(ShownLines more, ShownLines& all, Diagnostics& diagnostics) {
  if (!more.part.span) return;
  all.part = {all.part.span.otherwise(more.part.span), all.part.is_whole || more.part.is_whole};
  std::unordered_map<std::string, size_t> known;
  for (size_t index = 0; index < all.lines.size(); ++index) known.emplace(subject_of_line(all.lines[index]), index);
  bool is_listed = false;
  for (Line& line : more.lines) {
    const auto [entry, is_new] = known.emplace(subject_of_line(line), all.lines.size());
    if (is_new) {
      all.lines.push_back(std::move(line));
      continue;
    }
    Line& earlier = all.lines[entry->second];
    if (earlier.is_partial && !line.is_partial) std::swap(earlier, line);
    if (is_listed || !shown_lines_differ(earlier, line)) continue;
    is_listed = true;
    diagnostics.skip(Unread::unattached, line.span,
                     "this is shown twice with different values, and the other counts; give each snapshot a folder");
  }
}

void merge_shown(Shown more, Shown& all, Diagnostics& diagnostics) {
  // The settings name the controller's release, and JSON only the client's.
  if (all.version.empty()) all.version = std::move(more.version);
  for (ShownLines Shown::*part : {&Shown::settings, &Shown::cgroup, &Shown::nodes, &Shown::partitions}) {
    merge_shown_lines(std::move(more.*part), all.*part, diagnostics);
  }
}

/// The snapshot of its folder that a file adds to; null if it starts one. Settings go by their cluster's name, and a
/// file that shows everything stands alone. Nodes and partitions name no cluster, and go by the nearest file name.
Shown* snapshot_for(const Shown& file, std::vector<Shown>& snapshots) {
  if (file.settings.part.span && file.nodes.part.span && file.partitions.part.span) return nullptr;
  const std::string name = shown_setting(file, "clustername");
  Shown* best = nullptr;
  const auto distance = [&](const Shown& other) { return edit_distance(file_name(file.path), file_name(other.path)); };
  for (Shown& each : snapshots) {
    if (parent_path(each.path) != parent_path(file.path)) continue;
    if (!name.empty() && name != shown_setting(each, "clustername")) continue;
    if (best == nullptr || distance(each) < distance(*best)) best = &each;
  }
  return best;
}

/// Nodes that differ in nothing but their names and states become one line, as an administrator would write them.
std::vector<Line> lines_of_like_nodes(std::vector<Line> nodes) {
  std::vector<Line> lines;
  std::unordered_map<std::string, size_t> by_likeness;
  for (Line& node : nodes) {
    std::erase_if(node.pairs, [](const Pair& each) { return each.key == "state"; });
    std::string likeness;
    for (const Pair& pair : std::span(node.pairs).subspan(1)) likeness += pair.key + "=" + pair.value + " ";
    const auto [entry, is_new] = by_likeness.emplace(std::move(likeness), lines.size());
    if (is_new) {
      lines.push_back(std::move(node));
    } else {
      lines[entry->second].pairs[0].value += "," + node.pairs[0].value;
    }
  }
  return lines;
}

/// Output that is cut between two records looks whole, but each node names its partitions. So does a hidden one.
void check_shown_partitions(Shown& shown, Diagnostics& diagnostics) {
  if (!shown.partitions.part.span) return;
  const Line* terse = first_where(shown.partitions.lines, [](const Line& each) { return each.is_partial; });
  if (terse != nullptr && shown.partitions.part.is_whole) {
    shown.partitions.part.is_whole = false;
    diagnostics.skip(Unread::not_in_input, terse->span,
                     "before Slurm 26.05 the JSON of a partition lacks ExclusiveUser, RootOnly and PreemptMode; add "
                     "the output of `scontrol --all show partition`");
  }
  std::set<std::string> known;
  for (const Line& line : shown.partitions.lines) known.insert(line.pairs[0].value);
  for (const Line& node : shown.nodes.lines) {
    const Pair* partitions = find_pair(node.pairs, "partitions");
    if (partitions == nullptr) continue;
    for (const std::string& name : split(partitions->value, ",")) {
      if (!known.insert(name).second) continue;
      shown.partitions.part.is_whole = false;
      diagnostics.skip(Unread::not_in_input, partitions->span,
                       format("partition {} is not in the snapshot; `scontrol --all` shows hidden ones too", name));
    }
  }
}

void list_absent_parts(const Shown& shown, Span span, Diagnostics& diagnostics) {
  Strings absent;
  if (!shown.settings.part.span) absent.emplace_back("`scontrol show config`");
  if (!shown.nodes.part.span) absent.emplace_back("`scontrol show node`");
  if (!shown.partitions.part.span) absent.emplace_back("`scontrol show partition`");
  if (absent.empty()) return;
  diagnostics.skip(Unread::not_in_input, span,
                   format("this snapshot lacks {}, so only what it states is judged", prose_list(absent)));
}

/// The controller shows these even if slurm.conf has neither. MaxNodeCount is then the number of nodes.
void drop_unset_settings(Shown& shown) {
  const bool has_room_for_more =
      shown.nodes.part.is_whole && parse_integer(shown_setting(shown, "maxnodecount")) > std::ssize(shown.nodes.lines);
  std::erase_if(shown.settings.lines, [&](const Line& line) {
    if (line.key() == "maxnodecount") return !has_room_for_more;
    return line.key() == "jobsubmitplugins" && line.pairs[0].value.empty();
  });
}

Source source_of_snapshot(Shown shown, Diagnostics& diagnostics) {
  const Span span = start_of_shown(shown);
  drop_unset_settings(shown);
  shown.nodes.lines = lines_of_like_nodes(std::move(shown.nodes.lines));
  check_shown_partitions(shown, diagnostics);
  list_absent_parts(shown, span, diagnostics);

  Source source{.path = shown.path, .role = Role::config, .span = span, .text = {std::move(shown.settings.lines)}};
  append(source.text.lines, shown.nodes.lines);
  append(source.text.lines, shown.partitions.lines);
  source.snapshot = {shown.settings.part, shown.cgroup.part, shown.nodes.part, shown.partitions.part, shown.version};
  source.shown_cgroup = {std::move(shown.cgroup.lines)};
  return source;
}

}  // namespace

std::optional<Shown> read_shown(const SourceFile& file, Diagnostics& diagnostics) {
  const Excerpt excerpt(file);
  Shown shown{.path = file.path};
  if (is_shown_json(file.text)) {
    if (!read_shown_json(excerpt, shown, diagnostics)) return std::nullopt;
  } else {
    if (!is_shown_text(file.text)) return std::nullopt;
    read_shown_text(excerpt, shown, diagnostics);
  }
  return shown;
}

std::vector<Source> snapshot_sources(std::vector<Shown> files, Diagnostics& diagnostics) {
  std::erase_if(files, [](const Shown& each) { return !start_of_shown(each); });
  put_first(files, [](const Shown& each) { return !shown_setting(each, "clustername").empty(); });
  std::vector<Shown> snapshots;
  for (Shown& file : files) {
    Shown* snapshot = snapshot_for(file, snapshots);
    if (snapshot == nullptr) snapshot = &snapshots.emplace_back(Shown{.path = file.path});
    merge_shown(std::move(file), *snapshot, diagnostics);
  }
  std::vector<Source> sources;
  sources.reserve(snapshots.size());
  for (Shown& snapshot : snapshots) sources.push_back(source_of_snapshot(std::move(snapshot), diagnostics));
  return sources;
}

}  // namespace gpulint::slurm
