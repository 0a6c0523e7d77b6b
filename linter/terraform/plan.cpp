#include "terraform/plan.hpp"

#include "hcl/documents.hpp"
#include "objects/signs.hpp"
#include "yaml/reader.hpp"

namespace gpulint::terraform {
namespace {

using hcl::Value;
using yaml::Node;

const Node& item_at(const Node& list, size_t i) {
  static const Node none;
  return i < list.items().size() ? list.items()[i] : none;
}

Value not_yet_planned(Span place) { return Value::unknown("the plan does not know it yet", place); }

/// A plan leaves out what is not yet known. `unknown` and `secret` are trees of the same shape, with `true` at such
/// places and at sensitive ones.
Value planned_value(const Node& node, const Node& unknown, const Node& secret, Span place) {
  if (unknown.boolean() == true) return not_yet_planned(place);
  if (secret.boolean() == true && node) return Value::unknown("the plan marks it as sensitive", place);
  if (node.is_list()) {
    hcl::Values items;
    for (const Node& item : node.items()) {
      items.push_back(planned_value(item, item_at(unknown, items.size()), item_at(secret, items.size()), place));
    }
    return Value::list(std::move(items), place);
  }
  if (node.is_map()) {
    std::vector<hcl::Entry> entries;
    for (const Node& each : unknown.entries()) {
      if (each.boolean() == true) entries.push_back({each.key(), not_yet_planned(place), place});
    }
    for (const Node& each : node.entries()) {
      const std::string& key = each.key();
      entries.push_back({key, planned_value(each, unknown[key], secret[key], place), place});
    }
    return Value::map(std::move(entries), place);
  }
  // A provider writes an empty string where nothing is set.
  const bool is_argument = !node.key().empty() && !contains(node.key(), "/");
  if (!node || (is_argument && node.text().empty())) return Value::null(place);
  return hcl::from_node(Node::scalar(node.text(), place, node.style()));
}

class PlanReader {
 public:
  PlanReader(const SourceFile& file, const Node& root, Workspace& workspace, Yield& yield)
      : file_(file), workspace_(workspace), yield_(yield) {
    for (const Node& each : root["resource_changes"].items()) {
      unknowns_[each["address"].text()] = each.at("change.after_unknown");
    }
  }

  void read_module(const Node& module) {
    for (const Node& each : module["resources"].items()) {
      if (each["mode"].text() == "managed") read_one(each, module["address"].text());
    }
    for (const Node& child : module["child_modules"].items()) read_module(child);
  }

 private:
  void read_one(const Node& planned, const std::string& module) {
    const std::string& address = planned["address"].text();
    const SourceFile& stand_in = workspace_.keep(std::make_unique<SourceFile>(file_.path, address));
    const Span place{&stand_in, 0, static_cast<uint32_t>(stand_in.text.size())};
    const std::string& key = planned["index"].text();
    const Resource resource{
        .type = planned["type"].text(),
        .name = key.empty() || planned["index"].number() ? planned["name"].text() : key,
        .address = address,
        .module = module,
        .span = place,
        .values = planned_value(planned["values"], unknowns_[address], planned["sensitive_values"], place)};
    read_resource(resource, yield_);
  }

  const SourceFile& file_;
  Workspace& workspace_;
  Yield& yield_;
  std::map<std::string, Node> unknowns_;
};

}  // namespace

void read_plan(const SourceFile& file, Workspace& workspace, Yield& yield) {
  try {
    const Node root = yaml::parse(Excerpt(file), {.text = file.text, .json = true, .is_only_json = true}).root;
    if (root["format_version"]) {
      PlanReader(file, root, workspace, yield)
          .read_module(root["planned_values"].otherwise(root["values"])["root_module"]);
    } else if (find_setting_sign(file.text)) {
      yield.diagnostics.skip_file(Unread::unsupported, {&file},
                                  "this is a raw state; check the output of `terraform show -json` instead");
    }
  } catch (const InputError& error) {
    // A parser's message may quote the text.
    const bool is_limit = error.code == Unread::limit;
    yield.diagnostics.problem(error.code, error.span.otherwise({&file}),
                              is_limit ? error.what() : "this plan or state is no valid JSON");
  }
}

}  // namespace gpulint::terraform
