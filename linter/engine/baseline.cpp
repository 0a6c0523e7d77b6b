#include "engine/baseline.hpp"

#include "yaml/reader.hpp"

namespace gpulint {
namespace {

/// What stands before the first item, closed as if the list were empty.
yaml::Node parse_head(const SourceFile& file, const yaml::Piece& first_item) {
  const std::string head = file.text.substr(0, Excerpt(file).offset(first_item.text));
  return yaml::parse_embedded(yaml::Node::scalar(head + "]}", {}));
}

}  // namespace

Baseline baseline_of(const std::vector<Finding>& findings) {
  Baseline baseline;
  for (const Finding& finding : findings) baseline.emplace(finding.fingerprint, finding.severity);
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
  if (root["version"].text() != "1")
    throw refuse(root["version"].span(), format("this gpulint reads version 1, not {}", root["version"].text()));
  Baseline baseline;
  const auto add = [&](const yaml::Node& item) {
    const std::optional<Severity> severity = term_named<Severity>(item["severity"].text());
    if (item["fingerprint"].text().empty() || !severity)
      throw refuse(item.span(), "each item needs a `fingerprint` and a `severity`");
    baseline.emplace(item["fingerprint"].text(), *severity);
  };
  for (const yaml::Node& item : root["items"].items()) add(item);
  for (const yaml::Piece& item : items) add(yaml::parse(excerpt, item).root);
  return baseline;
}

void apply_baseline(const Baseline& baseline, const Suppression& suppression, Outcome& outcome) {
  for (Finding& finding : outcome.findings) {
    const Severity* accepted = lookup(baseline, finding.fingerprint);
    if (accepted == nullptr && finding.is_covered_by_object) accepted = lookup(baseline, finding.object_fingerprint);
    if (accepted != nullptr && finding.severity <= *accepted) finding.suppression = suppression;
  }
  set_aside_suppressed(outcome);
}

}  // namespace gpulint
