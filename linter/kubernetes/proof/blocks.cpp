#include "kubernetes/proof/blocks.hpp"

#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/proof/values.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// `last()` would otherwise ask for ever more.
constexpr size_t most_fixed_places = 3;

/// In `object.spec.tolerations[i]`, the number of the step that names the item.
constexpr size_t item_step = 3;

class BlockMaker {
 public:
  BlockMaker(Setting& setting, const Node& attempt, const StageFacts& facts)
      : setting_(setting), attempt_(attempt), facts_(facts) {
    for (const Ruling& each : facts.mutations) waiting_.push_back(&each);
  }

  void add(const Ruling& ruling) {
    for (const cel::Read* read : ruling.trail.reads()) {
      add_read(*read);
      if (ruling.step != nullptr && sees_default_tolerations(*read, *ruling.step)) {
        block.rests_on.default_tolerations = true;
      }
    }
  }

  /// Adds what decided each change to a field that was read. That may read further fields, which others may write: a
  /// policy may set the runtime class that brings a selector.
  void add_changes() {
    for (size_t known = 0; known < fields_.size();) {
      known = fields_.size();
      add_mutations();
      add_plugins();
    }
  }

  Block block;

 private:
  void add_reads(const cel::Trail& trail) {
    for (const cel::Read* read : trail.reads()) add_read(*read);
  }

  /// Whether the read may come out otherwise for a pod that is not given the default tolerations. A mutation that
  /// only appends to the list reads its end, and is not taken to.
  bool sees_default_tolerations(const cel::Read& read, const dynamic::Step& step) const {
    const Path& path = read.path;
    if (path.size() < item_step || path[0] != "object" || path[2] != "tolerations") return false;
    if (path.size() == item_step) {
      return read.operation == "size" || (read.kind == cel::Read::Kind::end && !is_mutating(step));
    }
    if (path.size() == item_step + 1) return false;
    const size_t index = index_in(path[item_step]);
    if (facts_.stage == Stage::update && index >= facts_.stored_tolerations) return false;
    const size_t own = as_sent(attempt_.at("pod.spec.tolerations")).items().size();
    return index >= own && index < own + default_toleration_keys.size();
  }

  /// The server's own plugins write selectors, tolerations and the priority, by the pod's classes and its namespace.
  void add_plugins() {
    const bool reads_placement =
        fields_.contains("nodeSelector") || fields_.contains("tolerations") || fields_.contains("overhead");
    if (reads_placement) {
      const auto is_set = [&](const char* key) { return setting_.space.annotations.contains(key); };
      if (any_of(restricting_annotations, is_set)) add_reads(annotation_reads());
      add_class_reads("runtimeClassName");
    }
    if (fields_.contains("priority")) add_class_reads("priorityClassName");
    if (!fields_.contains("tolerations") || setting_.platform.plugins().extended_resource_toleration == false) return;
    const Node limits = as_sent(field_of(attempt_, in_pod(first_limits())));
    for (const Node& limit : limits.entries()) {
      if (contains(limit.key(), "/")) add_reads(cel::presence_of(cel::below(first_limits(), limit.key())));
    }
  }

  /// Whether the policy may write a field that was read: it names one, or works out a path under `spec`.
  bool may_write_what_was_read(const dynamic::Step& step) const {
    constexpr std::array open_paths{"/spec'", "/spec/'", "/spec\\\"", "/spec/\\\"", "/spec/{{"};
    const auto is_named = [&](std::string_view text) { return setting_.platform.policies().mentions(step, text); };
    return any_of(fields_, is_named) || any_of(open_paths, is_named);
  }

  void add_mutations() {
    std::erase_if(waiting_, [&](const Ruling* each) {
      if (!may_write_what_was_read(*each->step)) return false;
      add(*each);
      if (!block.cause) block.cause = each->cause;
      return true;
    });
  }

  void add_class_reads(const char* field) {
    const Strings names = existing_names(field, setting_.platform.inventory());
    if (names.empty() && !attempt_["pod"]["spec"][field]) return;
    add_reads(cel::presence_of(in_spec(field)));
    for (const std::string& name : names) add_reads(cel::equality_of(in_spec(field), text_node(name)));
  }

  /// Takes the read to be of this root of the attempt.
  void record_under(const char* root, const cel::Read& read) { add_literals(attempt_, {root}, read, block.literals); }

  void add_read(const cel::Read& read) {
    const std::string& root = read.path[0];
    if (read.kind == cel::Read::Kind::position) {
      add_position(read.path);
    } else if (root == "user") {
      add_user_read(read);
    } else if (root == "namespaceObject" || (root == "object" && facts_.stage == Stage::namespace_edit)) {
      add_namespace_read(read);
    } else if (root == "params" || (root == "object" && facts_.stage == Stage::params_edit)) {
      add_params_read(read);
    } else if (root == "quota") {
      if (setting_.space.rights.anyone_may(Right::edit_quotas)) record_under("quota", read);
    } else if (root == "object" && facts_.stage == Stage::binding) {
      add_binding_read(read);
    } else if (facts_.stage >= Stage::create && read.path.size() > 2) {
      add_pod_read(read);
    }
  }

  void add_position(const Path& path) {
    const auto item = std::find_if(path.rbegin(), path.rend() - 1, is_item);
    if (item == path.rend() - 1) return;
    const std::string& list = *(item + 1);
    size_t& places = setting_.fixed_places[list];
    places = std::max(places, std::min(index_in(*item) + 1, most_fixed_places));
  }

  void add_user_read(const cel::Read& read) {
    // Any other request is already sent as each actor that may send it.
    if (facts_.stage != Stage::create && facts_.stage != Stage::update) return;
    block.rests_on.user = true;
    const std::string own = format("\"system:serviceaccount:{}:", setting_.space.name);
    if (read.operand.starts_with(own)) setting_.accounts_named.emplace(before(after(read.operand, own), "\""));
  }

  /// Adding a restriction to its own namespace gets a tenant nowhere, and the server keeps the label that is its name.
  void add_namespace_read(const cel::Read& read) {
    const bool is_mark = read.path.size() > 2 && is_one_of(read.path[2], {"labels", "annotations"});
    if (!is_mark || !may_edit_namespace(setting_.space.rights)) return;
    const bool is_of_labels =
        read.path.size() == 3 && read.path[2] == "labels" && read.kind == cel::Read::Kind::presence;
    if (is_of_labels || read.path.back() == dynamic::namespace_name_label) return;
    const bool is_of_restriction = read.path.size() > 3 && has(restricting_annotations, read.path[3]);
    if (is_of_restriction && !setting_.space.annotations.contains(read.path[3])) return;
    record_under("namespace", read);
  }

  /// `edit` may write ConfigMaps. Params of another kind take a role of their own, which gpulint does not look for.
  void add_params_read(const cel::Read& read) {
    if (setting_.own_params.size() == 1 && setting_.own_params[0]->kind == "ConfigMap") {
      if (read.path.size() > 1 && read.path[1] == "data") record_under("params", read);
    } else if (any_of(setting_.own_params, [](const Object* each) { return each->kind == "ConfigMap"; }) ||
               setting_.space.rights.anyone_may(Right::edit_quotas)) {
      block.is_unknown = true;
    }
  }

  /// A name that no policy states can only have been compared with the request's other copy of it.
  void add_node_name_read(const cel::Read& read) {
    if (read.kind == cel::Read::Kind::presence) return;
    const Literal test = literal_of_test(read);
    if (test.kind == Literal::Kind::equality && !setting_.platform.policies().any_mentions(test.operand.text())) return;
    if (!any_of(setting_.node_name_tests, [&](const Literal& each) { return each.is_about(test); })) {
      setting_.node_name_tests.push_back(test);
    }
  }

  void add_binding_read(const cel::Read& read) {
    if (read.path.size() < 3) return;
    if (read.path[1] == "target" && read.path[2] == "name") add_node_name_read(read);
    record_under(read.path[2] == "name" ? "pod" : "binding", read);
  }

  void add_pod_read(const cel::Read& read) {
    const std::string& field = read.path[2];
    fields_.insert(field);
    if (field == "nodeName") {
      block.rests_on.scheduling = true;
      add_node_name_read(read);
    }
    if (facts_.stage == Stage::update && read.path[0] == "object") {
      if (is_one_of(field, {"labels", "annotations"})) return record_under("later", read);
      if (field == "tolerations") add_later_toleration_read(read);
    }
    record_under("pod", read);
    // A request that is not written is its limit.
    const auto side = std::find(read.path.begin(), read.path.end(), "requests");
    if (side == read.path.end()) return;
    cel::Read of_limit = read;
    of_limit.path[static_cast<size_t>(side - read.path.begin())] = "limits";
    record_under("pod", of_limit);
  }

  /// After an update, the tolerations are those that were stored, and then those that were added.
  void add_later_toleration_read(cel::Read read) {
    if (read.path.size() > item_step) {
      const size_t index = index_in(read.path[item_step]);
      if (index < facts_.stored_tolerations) return;
      read.path[item_step] = format("[{}]", index - facts_.stored_tolerations);
    } else if (read.kind == cel::Read::Kind::presence) {
      return;
    }
    record_under("later", read);
  }

  Setting& setting_;
  const Node& attempt_;
  const StageFacts& facts_;
  /// Those of the pod's spec and metadata that were read.
  std::set<std::string> fields_;
  /// The mutations that have not been taken in.
  std::vector<const Ruling*> waiting_;
};

/// Values that are named must be tried before "anything but this", whose few fresh words stand only for the unnamed.
/// A search starts from the last literal, so those that turn into "anything but this" go to the front.
void put_exclusions_first(Literals& literals) {
  std::set<Path> compared;
  for (const Literal& each : literals) {
    if (each.kind == Literal::Kind::equality && !each.truth) compared.insert(each.path);
  }
  std::stable_partition(literals.begin(), literals.end(), [&](const Literal& each) {
    return each.kind == Literal::Kind::equality && each.truth && compared.contains(each.path);
  });
}

}  // namespace

/// The literals of the ruling itself are put last, where a search tries them first.
Block block_of(Setting& setting, const Node& attempt, const StageFacts& facts, const Ruling& ruling) {
  BlockMaker maker(setting, attempt, facts);
  maker.block = {.cause = ruling.cause, .step = ruling.step};
  maker.add(ruling);
  const auto own = static_cast<ptrdiff_t>(maker.block.literals.size());
  maker.add_changes();
  Literals& literals = maker.block.literals;
  std::rotate(literals.begin(), literals.begin() + own, literals.end());
  put_exclusions_first(literals);
  return std::move(maker.block);
}

}  // namespace gpulint::kubernetes
