// One cluster's slurm.conf, with its includes, gres.conf and cgroup.conf, as Slurm would hold it.
#pragma once

#include "catalog/advisories.hpp"
#include "model/pool.hpp"
#include "slurm/files/syntax.hpp"
#include "source/diagnostics.hpp"

namespace gpulint::slurm {

class Settings {
 public:
  /// Keys are in lower case. Null if it is not set.
  const Pair* find(std::string_view key) const { return lookup(pairs, key); }
  bool has(std::string_view key) const { return pairs.contains(key); }
  /// In lower case; empty if it is not set, or unknown.
  std::string value(std::string_view key) const;
  /// The items of a comma list, in lower case.
  Strings list(std::string_view key) const { return split(value(key), ","); }
  std::optional<bool> boolean(std::string_view key) const;
  /// With C's prefixes, as Slurm reads numbers.
  std::optional<int64_t> number(std::string_view key) const;
  Span span(std::string_view key) const { return has(key) ? find(key)->span : Span(); }

  std::map<std::string, Pair, std::less<>> pairs;
};

/// Whether something is switched on, where the input may not say.
struct Switch {
  std::optional<bool> on{};
  /// The line that says so or, if none does, the start of the file.
  Span span{};
  Doubts doubts{};

  bool is_on() const { return on == true; }
  bool is_off() const { return on == false; }
};

/// Raised if it stands in a branch or a loop of a template.
Doubts branch_doubt(const Pair& pair);

/// Whether a GRES of this name is a GPU, or a share of one.
inline bool is_gpu_or_share(std::string_view name) { return is_one_of(name, {"gpu", "shard", "mps"}); }

struct Gres {
  std::string name;
  std::string type{};
  std::optional<int64_t> count{};
  bool no_consume = false;
  Span span{};

  std::string resource() const { return "gres/" + name + (type.empty() ? "" : ":" + type); }
};

/// A `NodeName=` line.
struct NodeLine {
  Located<std::string> names;
  std::vector<Gres> gres{};
  Strings features{};
  /// Its nodes, as indices into `Config::nodes`.
  size_t first = 0;
  size_t count = 0;
  Doubts doubts{};
  /// The most cores that one of its nodes can have; nothing if the line does not say.
  std::optional<int64_t> cores{};

  std::string id() const { return "Node/" + names.value; }
  bool has_gpus() const;
};

/// A line of gres.conf.
struct DeviceLine {
  Span span;
  Settings settings{};
  /// By node index; empty if the line is for every node.
  std::vector<bool> nodes{};
  Strings files{};

  bool is_gpu() const { return settings.value("name") == "gpu"; }
  bool is_for_all_nodes() const { return nodes.empty(); }
  bool applies_to(size_t node) const { return is_for_all_nodes() || nodes[node]; }
};

/// An Allow or Deny list. `ALL` leaves it empty.
using AccessList = Located<Strings>;

struct Partition {
  enum class Exclusivity : uint8_t { none, user, node };

  std::string name;
  Span span;
  /// With what it inherits from DEFAULT lines.
  Settings settings{};
  /// By node index.
  std::vector<bool> nodes{};
  Doubts doubts{};

  AccessList allow_accounts{};
  AccessList deny_accounts{};
  AccessList allow_groups{};
  AccessList allow_qos{};
  AccessList deny_qos{};
  /// False if it is down, drained, inactive, for root only, or for reservations only.
  bool usable = true;
  Located<Exclusivity> exclusivity{};
  /// If any, the exclusivity may not hold.
  Doubts exclusivity_doubts{};
  /// An `ExclusiveUser=YES` on a DEFAULT line above, which Slurm does not pass on.
  Span lost_exclusive_user{};
  Located<int64_t> tier{1};
  /// What happens to its jobs when they are preempted: `off`, `cancel`, `requeue` or `suspend`.
  Located<std::string> preempt_mode{};
  /// Its GPU nodes, in order.
  std::vector<PoolId> pools{};

  std::string id() const { return "Partition/" + name; }
  /// The list that narrows who may enter; null if it is open to all.
  const AccessList* gate() const;
  bool holds(PoolId pool) const { return std::binary_search(pools.begin(), pools.end(), pool); }
  bool serves_gpus() const { return usable && !pools.empty(); }
};

/// What one command printed.
struct SnapshotPart {
  /// Its first line; nowhere if the snapshot does not hold this part, which is then unknown.
  Span span{};
  /// False if it is cut short, holds a line that is not understood, or lacks something that another part names.
  bool is_whole = false;
};

/// The parts of a configuration that came from `scontrol show`. They state every value, defaults included.
struct Snapshot {
  SnapshotPart settings{};
  SnapshotPart cgroup{};
  SnapshotPart nodes{};
  SnapshotPart partitions{};
  /// Empty if no part names the release.
  catalog::Version version{};

  bool is_whole() const { return settings.is_whole && nodes.is_whole && partitions.is_whole; }
};

struct Config {
  /// The `ClusterName`; empty if unknown.
  std::string name{};
  Span span{};
  /// False for a fragment, a template, a snippet, or a file with an include that is not there.
  bool is_complete = false;
  /// Set if it was read from a running controller, and not from files.
  std::optional<Snapshot> snapshot{};
  catalog::Version version{};
  Settings settings{};
  Strings nodes{};
  std::vector<NodeLine> node_lines{};
  std::vector<Partition> partitions{};

  /// Nowhere if there is no such file in the input.
  Span gres_file{};
  bool is_gres_complete = false;
  std::vector<DeviceLine> devices{};
  /// The files that stand in for gres.conf on some nodes. Their lines are among `devices`.
  std::vector<Span> node_gres_files{};
  /// Another gres.conf lies near, and nothing says for which nodes it is.
  bool has_gres_variants = false;
  Span cgroup_file{};
  bool is_cgroup_complete = false;
  Settings cgroup{};
  /// A line of job_container.conf or namespace.yaml that leaves GPU nodes without a private /tmp; nowhere if none does.
  Span shared_tmp{};

  /// Lines that Slurm reads differently from how they look.
  std::vector<Fault> misreads{};

  std::string id() const { return "Slurm/" + (name.empty() ? "-" : name); }
  /// Whether GresTypes lets a node keep this GRES.
  bool keeps(const Gres& gres) const;
  /// Unknown without `slurm-version`.
  std::optional<bool> is_at_least(int64_t year, int64_t month) const {
    return version.empty() ? std::nullopt : std::optional(version >= catalog::Version{year, month});
  }
  /// An unknown release counts as a recent one.
  bool may_be_at_least(int64_t year, int64_t month) const { return is_at_least(year, month).value_or(true); }
  /// With MaxNodeCount, nodes that no line defines can register.
  bool has_dynamic_nodes() const { return settings.has("maxnodecount"); }
  /// Whether a global list holds one of the words, a plugin's prefix aside. If the key is absent, `by_default` counts.
  Switch lists(std::string_view key, std::initializer_list<std::string_view> words,
               std::optional<bool> by_default = false) const;
};

/// `Gres=` as a list. What Slurm would read as something else goes to `misreads`.
std::vector<Gres> read_gres(const Pair& pair, const std::string& object, std::vector<Fault>& misreads);

}  // namespace gpulint::slurm
