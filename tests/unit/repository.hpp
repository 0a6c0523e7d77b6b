// A repository in memory, read as the commands read one, and the manifests that several tests put in it.
#pragma once

#include <doctest/doctest.h>

#include "engine/session.hpp"
#include "rules/rules.hpp"
#include "source/memory_files.hpp"
#include "texts.hpp"

namespace gpulint::test {

class Repository {
 public:
  explicit Repository(const Texts& texts)
      : files(in_memory(texts)),
        session(files, all_rules(),
                {.folder = "/repo", .model = {.paths = {"/repo"}, .threads = 1}, .records_digests = true}) {}

  /// A slip in a test's input must not pass for an answer.
  void require_all_read() const {
    Strings messages;
    for (const Diagnostic& each : session.model.diagnostics.problems) messages.push_back(each.message);
    for (const Diagnostic& each : session.model.diagnostics.skipped) messages.push_back(each.message);
    REQUIRE(join(messages, "\n") == "");
  }

  /// `skipped:CODE` or `problem:CODE` for each thing that went unread.
  Strings unread() const {
    const Diagnostics& diagnostics = session.model.diagnostics;
    Strings codes;
    for (const Diagnostic& each : diagnostics.skipped) codes.push_back(format("skipped:{}", name_of(each.code)));
    for (const Diagnostic& each : diagnostics.problems) codes.push_back(format("problem:{}", name_of(each.code)));
    return codes;
  }

  const Analysis& analysis() const {
    REQUIRE(session.model.clusters.size() == 1);
    return session.model.clusters[0].analysis;
  }
  const Cluster& cluster() const { return analysis().cluster; }

  const Tenant& tenant(const std::string& name) const { return named(cluster().tenants, &Tenant::name, name); }
  const Pool& pool(const std::string& name) const { return named(cluster().pools, &Pool::name, name); }
  const Workload& workload(const std::string& id) const { return named(cluster().workloads, &Workload::id, id); }

  Relation relation(const std::string& one, const std::string& other) const {
    return analysis().relation(analysis().party(tenant(one)), analysis().party(tenant(other)));
  }
  std::string wall(const std::string& one, const std::string& other) const {
    return name_of(relation(one, other).standing.wall);
  }

  MemoryFiles files;
  Session session;

 private:
  template <typename Item>
  static const Item& named(const Table<Item>& table, std::string Item::*field, const std::string& name) {
    const Item* found = first_where(table, [&](const Item& each) { return each.*field == name; });
    REQUIRE_MESSAGE(found != nullptr, name);
    return *found;
  }
};

/// The public names of the doubts.
inline std::string codes_of(const Doubts& doubts) {
  Strings codes;
  for (const Assumption& each : doubts.assumptions()) codes.push_back(each.code);
  return join(codes, " ");
}

/// A Namespace. `annotations` are the entries of a flow map.
inline std::string name_space(const std::string& name, const std::string& annotations = "") {
  return "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: " + name + ", annotations: {" + annotations + "}}\n";
}

/// The annotation by which PodNodeSelector keeps a namespace on the nodes with this `pool` label.
inline std::string pin_to(const std::string& pool) {
  return "scheduler.alpha.kubernetes.io/node-selector: pool=" + pool;
}

/// A Pod that asks for one GPU, on its last line. `setting` is one more line of its spec.
inline std::string gpu_pod(const std::string& space, const std::string& name, const std::string& setting = "") {
  return "---\napiVersion: v1\nkind: Pod\nmetadata: {namespace: " + space + ", name: " + name + "}\nspec:\n  " +
         setting + "\n  containers:\n  - name: main\n    image: app:1\n    resources: {limits: {nvidia.com/gpu: 1}}\n";
}

}  // namespace gpulint::test
