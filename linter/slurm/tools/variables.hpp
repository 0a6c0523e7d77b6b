// Ansible's variables, as far as files alone settle them.
#pragma once

#include <map>

#include "yaml/node.hpp"

namespace gpulint::slurm {

/// Ansible loads YAML from files that end in `.yml` or `.yaml`.
/// A variable's value, under the key of the string that names it. A scalar takes that string's place too.
yaml::Node substituted(const yaml::Node& value, const yaml::Node& written);

/// One place that gives a variable a value.
struct Definition {
  /// A role's defaults give way to `all`, and that to any other definition.
  enum class Rank : uint8_t { role_default, all, particular };

  yaml::Node value;
  /// The file or folder of its group or host, or else its file.
  std::string group;
  Rank rank;
};

class Variables {
 public:
  /// The entries of a map of variables in that file.
  void define(const yaml::Node& map, const std::string& path);
  /// Text that may set any variable that it names, in a way that is not read.
  void add_opaque(std::string_view text) { opaque_.push_back(text); }

  bool empty() const { return by_name_.empty(); }
  std::span<const Definition> definitions_of(std::string_view name) const;
  bool may_be_set_elsewhere(const std::string& name) const;

 private:
  std::map<std::string, std::vector<Definition>, std::less<>> by_name_;
  std::vector<std::string_view> opaque_;
};

/// The variables as the hosts of one cluster have them.
struct VariableScope {
  const Variables& variables;
  /// The group that defines the cluster, and the groups that define others. Both are empty for a template.
  std::string group{};
  Strings other_groups{};
  /// Names that a template sets itself.
  Strings locals{};

  /// As written. Missing if nothing defines it, and a placeholder unless it has one value.
  yaml::Node find(const std::string& name) const;
};

}  // namespace gpulint::slurm
