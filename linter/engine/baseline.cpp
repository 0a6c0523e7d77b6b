#include "engine/baseline.hpp"

#include "source/path.hpp"
#include "yaml/reader.hpp"

namespace gpulint {
namespace {

/// What stands before the first item, closed as if the list were empty.
yaml::Node parse_head(const SourceFile& file, const yaml::Piece& first_item) {
  const std::string head = file.text.substr(0, Excerpt(file).offset(first_item.text));
  return yaml::parse_embedded(yaml::Node::scalar(head + "]}", {}));
}

/// The entries with this identity. Their numbers may have gaps, where an exception covered a copy.
std::vector<const Accepted*> entries_for(const Baseline& baseline, const std::string& identity, size_t findings) {
  constexpr size_t longest_gap = 8;
  std::vector<const Accepted*> entries;
  for (size_t number = 1, last = findings + longest_gap; number <= last; ++number) {
    const Accepted* entry = lookup(baseline, fingerprint_of(identity, number));
    if (entry == nullptr) continue;
    entries.push_back(entry);
    last = std::max(last, number + longest_gap);
  }
  return entries;
}

/// Each finding's entry; null if it has none. Findings with one identity take the entries of their own files first, so
/// that of an original and its copy, the copy is left without one. The rest go in order, as files that have moved.
std::vector<const Accepted*> match_entries(const Baseline& baseline, std::span<const Finding> findings) {
  std::map<std::string, std::vector<size_t>> by_identity;
  for (size_t i = 0; i < findings.size(); ++i) by_identity[identity_of(findings[i])].push_back(i);
  std::vector<const Accepted*> matched(findings.size());
  for (const auto& [identity, numbers] : by_identity) {
    std::vector<const Accepted*> entries = entries_for(baseline, identity, numbers.size());
    for (const bool needs_own_file : {true, false}) {
      for (const size_t i : numbers) {
        if (matched[i] != nullptr) continue;
        const auto entry = std::ranges::find_if(
            entries, [&](const Accepted* each) { return !needs_own_file || each->path == findings[i].location.path; });
        if (entry == entries.end()) continue;
        matched[i] = *entry;
        entries.erase(entry);
      }
    }
  }
  return matched;
}

/// One more tenant in a finding makes it worse, unless that tenant is among `newcomers`, who have a new finding of
/// their own to say so.
bool has_got_worse(const Finding& finding, const Accepted& was, const std::set<std::string>& newcomers) {
  const Extent& now = finding.extent;
  const auto is_new_facet = [&](const std::string& each) { return !has(was.extent.facets, each); };
  const auto is_newly_exposed = [&](const std::string& each) {
    return !has(was.tenants, each) && !newcomers.contains(each);
  };
  if (finding.severity > was.severity || (was.extent.amount && now.amount > was.extent.amount)) return true;
  if (!was.extent.facets.empty() && any_of(now.facets, is_new_facet)) return true;
  return !was.tenants.empty() && finding.tenants.size() > was.tenants.size() &&
         any_of(finding.tenants, is_newly_exposed);
}

}  // namespace

Baseline baseline_of(const std::vector<Finding>& findings) {
  Baseline baseline;
  for (const Finding& each : findings) {
    baseline.emplace(each.fingerprint, Accepted{each.severity, each.extent, each.tenants, each.location.path});
  }
  return baseline;
}

Baseline read_baseline(const SourceFile& file) {
  const Excerpt excerpt(file);
  const std::vector<yaml::Piece> pieces = yaml::split_documents(file.text);
  const auto refuse = [&](Span span, const std::string& why) {
    return InputError(Unread::invalid, span.otherwise(excerpt.span(0, 0)), "this is no gpulint baseline: " + why);
  };
  if (pieces.size() != 1 || !pieces[0].json) throw refuse({}, "it must be one JSON object, as --write-baseline writes");
  // A large baseline is read an item at a time, like a large List.
  const std::vector<yaml::Piece> items = yaml::split_items(pieces[0]);
  const yaml::Node root = items.empty() ? yaml::parse(excerpt, pieces[0]).root : parse_head(file, items[0]);
  if (!root["version"] || !root["items"].is_list()) throw refuse(root.span(), "it needs `version` and `items`");
  if (root["version"].text() != "1") {
    throw refuse(root["version"].span(), format("this gpulint reads version 1, not {}", root["version"].text()));
  }
  Baseline baseline;
  const auto add = [&](const yaml::Node& item) {
    const std::optional<Severity> severity = term_named<Severity>(item["severity"].text());
    if (item["fingerprint"].text().empty() || !severity) {
      throw refuse(item.span(), "each item needs a `fingerprint` and a `severity`");
    }
    const Extent extent{item["facets"].texts(), item["amount"].number()};
    const std::string path = item["file"] ? resolve_path(parent_path(file.path), item["file"].text()) : "";
    baseline.emplace(item["fingerprint"].text(), Accepted{*severity, extent, item["tenants"].texts(), path});
  };
  for (const yaml::Node& item : root["items"].items()) add(item);
  for (const yaml::Piece& item : items) add(yaml::parse(excerpt, item).root);
  return baseline;
}

std::vector<bool> find_accepted(const Baseline& baseline, std::span<const Finding> findings) {
  std::vector<const Accepted*> matched = match_entries(baseline, findings);
  std::set<std::string> newcomers;
  for (size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    if (matched[i] == nullptr && finding.is_covered_by_object) {
      matched[i] = lookup(baseline, finding.object_fingerprint);
    }
    if (matched[i] == nullptr && finding.tenants.size() > 1) newcomers.insert(finding.owner);
  }
  std::vector<bool> accepted(findings.size());
  for (size_t i = 0; i < findings.size(); ++i) {
    accepted[i] = matched[i] != nullptr && !has_got_worse(findings[i], *matched[i], newcomers);
  }
  return accepted;
}

void apply_baseline(const Baseline& baseline, const Suppression& suppression, Outcome& outcome) {
  const std::vector<bool> accepted = find_accepted(baseline, outcome.findings);
  for (size_t i = 0; i < accepted.size(); ++i) {
    Finding& finding = outcome.findings[i];
    if (accepted[i] && !finding.fail_on) finding.suppression = suppression;
  }
  set_aside_suppressed(outcome);
}

}  // namespace gpulint
