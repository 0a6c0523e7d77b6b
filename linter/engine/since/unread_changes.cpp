#include "engine/since/unread_changes.hpp"

#include <set>

#include "source/path.hpp"

namespace gpulint {
namespace {

constexpr const char* unread_rule = "unread-change";

struct UnreadText {
  UnreadPart part;
  const Diagnostic* entry;
};

/// An entry with no parts stands for a reference, which counts as changed only if its file has one more of its sort. So
/// a new remote base is a change, and a new version of one is not.
std::vector<UnreadText> unread_texts(const Model& model) {
  std::vector<UnreadText> texts;
  for (const Diagnostic& entry : model.diagnostics.skipped) {
    // A batch script with no cluster, or a component that nothing uses, was read, and only has nothing to act on.
    if (!entry.can_bear() || (entry.code == Unread::unattached && entry.parts.empty())) continue;
    if (entry.parts.empty()) texts.push_back({{entry.path, entry.line, name_of(entry.code)}, &entry});
    for (const UnreadPart& part : entry.parts) texts.push_back({part, &entry});
  }
  return texts;
}

using KeyOfText = std::string (*)(const UnreadText&);

/// Each of `others` takes out one text that has its key.
std::vector<UnreadText> without_matches(std::vector<UnreadText> texts, const std::vector<UnreadText>& others,
                                        KeyOfText key_of) {
  std::multiset<std::string> keys;
  for (const UnreadText& each : others) keys.insert(key_of(each));
  std::erase_if(texts, [&](const UnreadText& each) { return !keys.extract(key_of(each)).empty(); });
  return texts;
}

/// Takes out of both lists the pairs that have the same key.
void cancel_pairs(std::vector<UnreadText>& before, std::vector<UnreadText>& now, KeyOfText key_of) {
  std::vector<UnreadText> only_before = without_matches(before, now, key_of);
  now = without_matches(std::move(now), before, key_of);
  before = std::move(only_before);
}

/// The line itself is shown if the file has been kept.
Location location_of(const UnreadPart& part, const Model& model) {
  if (const SourceFile* const* file = lookup(model.files, part.path)) {
    const std::vector<std::string_view> lines = lines_of((*file)->text);
    const auto number = static_cast<size_t>(part.line);
    if (number <= lines.size()) return locate(Excerpt(**file).span(trim(lines[number - 1])));
  }
  return {.path = part.path, .line = part.line, .column = 1, .end_column = 1};
}

/// Whether a file that went unread now gives the model objects, or has an error of its own to stop the run.
bool is_now_read(const UnreadText& text, const Model& now, const FileSystem& files_now) {
  const std::string& path = text.part.path;
  if (files_now.type(path) == FileType::folder) return true;
  if (text.entry->code == Unread::unsupported) return false;
  const auto holds_object = [&](const Inventory& inventory) {
    return any_of(inventory.all(), [&](const Object& each) { return each.path() == path; });
  };
  return any_of(now.inventories, holds_object) ||
         any_of(now.diagnostics.problems, [&](const Diagnostic& each) { return each.path == path; });
}

Finding unread_change(Finding finding, const UnreadText& text, const char* what, const Policy& policy) {
  finding.object = "File/" + relative_path(text.part.path, policy.folder);
  finding.headline = format("this change {} that can bear on the answer, and that gpulint cannot read", what);
  finding.harm = text.entry->message;
  finding.help = "have it reviewed by hand, or check what is made of it; `exclude` in the policy leaves a file out";
  return finding;
}

Finding excluded_deployment(Finding finding, const std::string& target, const Location& reference,
                            const Policy& policy) {
  finding.object = "File/" + relative_path(reference.path, policy.folder);
  finding.headline =
      format("this change brings in {}, which the policy excludes", relative_path(target, policy.folder));
  finding.harm = "it is deployed, and is not read";
  finding.help = "move it out of what `exclude` covers, or have it reviewed by hand";
  finding.location = reference;
  finding.location.column = std::max(1, reference.column);
  finding.location.end_column = std::max(1, reference.end_column);
  return finding;
}

}  // namespace

/// Text that is the same in the same file has not changed, and nor has text that only moved. What is left is new or
/// edited, or has gone; but text that has gone from a file which can now be read is judged like any other.
std::vector<Finding> find_unread_changes(const Side& before, const Side& now, const Policy& policy) {
  const std::optional<Finding> blank = make_finding(Fault(""), unread_rule, Severity::warning, policy);
  if (!blank) return {};
  std::vector<UnreadText> gone = unread_texts(before.model);
  std::vector<UnreadText> come = unread_texts(now.model);
  cancel_pairs(gone, come, [](const UnreadText& each) { return each.part.path + each.part.digest; });
  cancel_pairs(gone, come, [](const UnreadText& each) {
    return each.entry->parts.empty() ? each.entry->message : each.part.digest;
  });

  std::vector<Finding> found;
  std::set<std::string> reported;
  for (const UnreadText& text : come) {
    if (!reported.insert(text.part.path).second) continue;
    found.push_back(unread_change(*blank, text, "adds or edits something", policy));
    found.back().location = location_of(text.part, now.model);
  }
  for (const UnreadText& text : gone) {
    if (text.entry->parts.empty() || is_now_read(text, now.model, now.workspace.files)) continue;
    if (!reported.insert(text.part.path).second) continue;
    found.push_back(unread_change(*blank, text, "removes something", policy));
    found.back().location = location_of({text.part.path}, now.model);
  }
  for (const auto& [target, reference] : now.workspace.excluded_targets) {
    const bool is_new = !before.workspace.excluded_targets.contains(target) && !policy.excludes(reference.path);
    if (!is_new || !reported.insert(reference.path).second) continue;
    found.push_back(excluded_deployment(*blank, target, reference, policy));
  }
  return found;
}

}  // namespace gpulint
