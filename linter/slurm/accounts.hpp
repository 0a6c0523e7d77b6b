// The account tree, QOS and limits of a cluster, and the grammar of a `sacctmgr dump` file.
#pragma once

#include <map>

#include "slurm/config.hpp"
#include "source/diagnostics.hpp"

namespace gpulint::slurm {

/// One resource of a limit, such as the `gres/gpu=2` in `GrpTRES=cpu=8,gres/gpu=2`.
struct Limit {
  std::string key;
  std::string resource;
  std::optional<int64_t> amount;
  Span span;

  /// Whether it caps what a tenant holds at once, and not one job or the minutes used.
  bool caps_total() const {
    return is_one_of(lower(key), {"grptres", "maxtresperuser", "maxtrespu", "maxtresperaccount", "maxtrespa"});
  }
};

/// An account, a user under an account, a QOS, or the cluster.
struct Record {
  std::string name;
  Span span{};
  std::string parent{};
  std::vector<Limit> limits{};
  /// As written: bare names replace the inherited list, and `+a` and `-a` edit it.
  Strings qos{};
  std::string default_qos{};
  Located<std::optional<int64_t>> priority{};
  Located<Strings> preempts{};
  Located<std::string> preempt_mode{};
};

struct Accounts {
  Record cluster{};
  std::map<std::string, Record> accounts{};
  /// In the order of the dump, and their numbers by account. `add_user` fills both.
  std::vector<Record> users{};
  std::multimap<std::string, size_t> user_numbers{};
  /// Empty in dumps from before 25.05, where QOS limits are unknown.
  std::map<std::string, Record> qos{};

  /// What came from `sacctmgr show assoc` and `show qos`. Both are nowhere for a dump.
  SnapshotPart shown_associations{};
  SnapshotPart shown_qos{};
  /// A table may lack rows and columns. What it lacks is unknown.
  bool lists_all_accounts = true;
  bool lists_all_caps = true;
  bool lists_granted_qos = true;

  void add_user(Record user);
  std::vector<const Record*> users_of(const std::string& account) const;
  /// The account and those above it, nearest first.
  Strings lineage(const std::string& account) const;
  /// The QOS that the account's jobs may take; nothing if the dump does not say.
  std::optional<Strings> qos_of(const std::string& account) const;
  /// The first limit on a GRES or, failing that, of any kind; null if there is none.
  const Limit* any_limit() const;
};

/// Takes one field of a dump, or one cell of a table. If `excerpt` holds the value, each limit gets a span of its own.
void set_record_field(std::string_view key, const Located<std::string_view>& value, const Excerpt* excerpt,
                      Record& record);

bool is_account_dump(std::string_view text);
Accounts read_accounts(const Excerpt& excerpt, Diagnostics& diagnostics);

}  // namespace gpulint::slurm
