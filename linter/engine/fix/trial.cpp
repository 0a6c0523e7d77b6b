#include "engine/fix/trial.hpp"

#include "edit/bytes.hpp"

namespace gpulint {
namespace {

using Mends = std::vector<Mend*>;

/// The text that some mends change. Two may make the very same change, but no others that touch.
class ClaimedText {
 public:
  bool admits(const Mend& mend) const {
    return all_of(mend.changes, [&](const FileChange& each) {
      const Claims* claims = lookup(files_, each.path);
      return claims == nullptr || claims->admits(each.change);
    });
  }

  void add(const Mend& mend) {
    for (const FileChange& each : mend.changes) {
      Claims& claims = files_[each.path];
      claims.splices.insert(each.change.splices.begin(), each.change.splices.end());
      claims.new_keys.insert(each.change.new_keys.begin(), each.change.new_keys.end());
    }
  }

 private:
  struct Claims {
    std::set<edit::Splice> splices;
    std::set<std::pair<size_t, std::string>> new_keys;

    bool admits(const edit::Change& change) const {
      if (all_of(change.splices, [&](const edit::Splice& each) { return splices.contains(each); })) return true;
      const auto touches = [&](const edit::Splice& each) {
        const auto past = splices.lower_bound({each.end + 1});
        return past != splices.begin() && std::prev(past)->end >= each.begin;
      };
      return !any_of(change.splices, touches) &&
             !any_of(change.new_keys, [&](const auto& each) { return new_keys.contains(each); });
    }
  };

  std::map<std::string, Claims> files_;
};

/// Edits move lines, but not files.
std::string standing_key(const Finding& finding) { return identity_of(finding) + "\n" + finding.location.path; }

/// The skips that can bear on the answer, but for those about files that Slurm's fence needs and the input lacks.
/// Putting up the fence brings such a skip, and yet no less is read than before.
std::vector<const Diagnostic*> losses_of_input(const Model& model) {
  std::set<std::string> fence_files;
  for (const ClusterModel& each : model.clusters) {
    if (const Span fence = each.slurm.controls.cgroup_tasks.span) fence_files.insert(locate(fence).path);
  }
  std::vector<const Diagnostic*> losses;
  for (const Diagnostic& each : model.diagnostics.skipped) {
    const bool is_about_fence = each.code == Unread::not_in_input && fence_files.contains(each.path);
    if (each.can_bear() && !is_about_fence) losses.push_back(&each);
  }
  return losses;
}

/// How many findings, problems and skips of each sort a run has.
struct RunTally {
  RunTally(const Model& model, const Outcome& outcome) {
    for (const Finding& each : outcome.suppressed) ++standing[standing_key(each)];
    for (const Finding& each : outcome.findings) {
      ++standing[standing_key(each)];
      if (each.severity >= Severity::warning) ++grave[{identity_of(each), Severity::warning}];
      if (each.severity == Severity::error) ++grave[{identity_of(each), Severity::error}];
    }
    for (const Diagnostic& each : outcome.diagnostics.problems) ++problems[each.path];
    for (const Diagnostic* each : losses_of_input(model)) ++skips[each->path];
  }

  std::map<std::string, size_t> standing;
  /// Of at least that severity.
  std::map<std::pair<std::string, Severity>, size_t> grave;
  std::map<std::string, size_t> problems;
  std::map<std::string, size_t> skips;
};

/// What went wrong in a trial. Each is a clause.
struct TrialFailure {
  std::string first{};
  /// The harm to each object.
  std::map<std::string, std::string> harms{};
  /// The mends whose own finding stays, or whose own object is harmed.
  std::map<const Mend*, std::string> suspects{};

  void note(const std::string& why) {
    if (first.empty()) first = why;
  }
};

/// Splits a group that has failed: the mends to which nothing points go first. If that tells none apart, then one mend
/// for each object does; and failing that, either half.
std::pair<Mends, Mends> split_failed(const Mends& group, const TrialFailure& failure) {
  std::pair<Mends, Mends> parts;
  std::set<std::string_view> objects;
  for (size_t i = 0; i < group.size(); ++i) {
    bool goes_first = !failure.suspects.contains(group[i]);
    if (failure.suspects.empty()) goes_first = i < group.size() / 2;
    if (failure.suspects.size() == group.size()) goes_first = objects.insert(group[i]->findings[0]->object).second;
    if (goes_first) {
      parts.first.push_back(group[i]);
    } else {
      parts.second.push_back(group[i]);
    }
  }
  return parts;
}

class MendSieve {
 public:
  MendSieve(const FixBase& base, const FixRequest& request)
      : base_(base), request_(request), before_(base.session.model, base.outcome) {}

  /// A trial costs a whole check. So all are tried at once, and a group is split only if it fails.
  void sift(const Mends& group) {
    if (group.empty()) return;
    std::vector<const Mend*> all = trial.kept;
    all.insert(all.end(), group.begin(), group.end());
    auto run = std::make_unique<const EditedRun>(base_.files, rewrites_with(base_.rewrites, all), request_);
    std::vector<Finding> followers = follow_up(run);
    const TrialFailure failure = judge(*run, all, group);
    if (failure.first.empty()) {
      trial = {std::move(all), std::move(followers), std::move(run)};
      return;
    }
    run.reset();
    const auto [first, second] = split_failed(group, failure);
    if (!first.empty() && !second.empty()) {
      sift(first);
      sift(second);
      return;
    }
    for (Mend* mend : group) {
      const std::string* own = lookup(failure.suspects, mend);
      mend->obstacle = own != nullptr ? *own : failure.first;
    }
  }

  MendTrial trial;

 private:
  /// The bytes on the disk, which must still be those of the text that the mends were planned on.
  edit::Rewrite unedited(const std::string& path, const SourceFile& file) {
    if (const edit::Rewrite* known = lookup(read_, path)) return *known;
    std::string bytes;
    try {
      bytes = base_.files.read(path, whole_file);
    } catch (const FileError&) {
      throw FileChanged(path);
    }
    if (SourceFile(path, bytes).text != file.text) throw FileChanged(path);
    return read_[path] = {bytes, bytes};
  }

  edit::Rewrites rewrites_with(edit::Rewrites rewrites, const std::vector<const Mend*>& mends) {
    std::map<std::string, edit::Splices> by_path;
    for (const Mend* mend : mends) {
      for (const FileChange& each : mend->changes) {
        if (!rewrites.contains(each.path)) rewrites[each.path] = unedited(each.path, *each.file);
        append(by_path[each.path], each.change.splices);
      }
    }
    for (auto& [path, splices] : by_path) {
      edit::put_in_order(splices);
      rewrites[path].after = edit::spliced_bytes(rewrites[path].after, splices);
    }
    return rewrites;
  }

  /// One fix can show up another fault, as when a pod whose request is put right must be hardened like any GPU pod.
  /// Under `--unsafe`, the run gives way to one in which those are mended too. Gives their findings.
  std::vector<Finding> follow_up(std::unique_ptr<const EditedRun>& run) {
    if (!request_.allows_unsafe) return {};
    std::vector<Finding> newcomers;
    for (const Finding& each : run->outcome.findings) {
      if (!each.fix || each.severity == Severity::note) continue;
      if (before_.standing[standing_key(each)] == 0) newcomers.push_back(each);
    }
    const std::vector<Mend> mends = plan_mends(run->session, newcomers, request_);
    std::vector<const Mend*> made;
    std::vector<Finding> followers;
    ClaimedText claimed;
    for (const Mend& mend : mends) {
      if (!mend.obstacle.empty() || !claimed.admits(mend)) continue;
      claimed.add(mend);
      made.push_back(&mend);
      for (const Finding* finding : mend.findings) followers.push_back(*finding);
    }
    if (made.empty()) return {};
    run = std::make_unique<const EditedRun>(base_.files, rewrites_with(run->files.rewrites, made), request_);
    return followers;
  }

  /// Notes each problem, unread input, error and warning that the run has gained.
  void note_harms(const EditedRun& run, RunTally& after, TrialFailure& failure) {
    const Outcome& outcome = run.outcome;
    for (const Diagnostic& each : outcome.diagnostics.problems) {
      if (after.problems[each.path] <= before_.problems[each.path]) continue;
      failure.note("it would bring a problem: " + each.message);
    }
    for (const Diagnostic* each : losses_of_input(run.session.model)) {
      if (after.skips[each->path] <= before_.skips[each->path]) continue;
      failure.note("it would leave input unread: " + each->message);
    }
    for (const Finding& each : outcome.findings) {
      const std::pair key(identity_of(each), each.severity);
      if (after.grave[key] <= before_.grave[key]) continue;
      const bool has_remedy = each.fix && each.fix->obstacle.empty() && !request_.allows_unsafe;
      const std::string why = format("{}it would bring {}[{}]: {}", has_remedy ? "without --unsafe " : "",
                                     name_of(each.severity), each.rule, each.headline);
      failure.note(why);
      failure.harms.emplace(each.object, why);
    }
  }

  /// `all` are the mends that the run has in it, and `group` those of them that are on trial.
  TrialFailure judge(const EditedRun& run, const std::vector<const Mend*>& all, const Mends& group) {
    constexpr const char* stays = "the edit would not make the finding go";
    RunTally after(run.session.model, run.outcome);
    TrialFailure failure;
    note_harms(run, after, failure);
    // With the mended findings counted back in, one that is still there makes its count higher than before.
    for (const Mend* mend : all) {
      for (const Finding* finding : mend->findings) ++after.standing[standing_key(*finding)];
    }
    const auto remains = [&](const Finding* each) {
      return after.standing[standing_key(*each)] > before_.standing[standing_key(*each)];
    };
    for (const Mend* mend : all) {
      if (any_of(mend->findings, remains)) failure.note(stays);
    }
    for (const Mend* mend : group) {
      for (const Finding* finding : mend->findings) {
        if (const std::string* harm = lookup(failure.harms, finding->object)) failure.suspects.emplace(mend, *harm);
        if (remains(finding)) failure.suspects.emplace(mend, stays);
      }
    }
    return failure;
  }

  const FixBase& base_;
  const FixRequest& request_;
  RunTally before_;
  edit::Rewrites read_;
};

}  // namespace

std::string OverlayFiles::read(const std::string& path, size_t most) const {
  const edit::Rewrite* rewrite = lookup(rewrites, under_.real_path(path));
  return rewrite != nullptr ? rewrite->after.substr(0, most) : under_.read(path, most);
}

EditedRun::EditedRun(const FileSystem& under, edit::Rewrites rewrites, const FixRequest& request)
    : files(under, std::move(rewrites)),
      session(files, request.rules, request.session),
      outcome(check(session.model, session.policy, request.rules, request.check)) {}

MendTrial try_mends(const FixBase& base, const std::vector<Mend*>& mends, const FixRequest& request) {
  if (mends.empty()) return {};
  MendSieve sieve(base, request);
  // A mend that waits for another still gets its turn, if that one fails.
  for (Mends waiting = mends; !waiting.empty();) {
    ClaimedText claimed;
    for (const Mend* mend : sieve.trial.kept) claimed.add(*mend);
    std::erase_if(waiting, [&](const Mend* each) { return !claimed.admits(*each); });
    Mends group;
    for (Mend* mend : std::exchange(waiting, {})) {
      if (claimed.admits(*mend)) {
        claimed.add(*mend);
        group.push_back(mend);
      } else {
        waiting.push_back(mend);
      }
    }
    sieve.sift(group);
  }
  return std::move(sieve.trial);
}

}  // namespace gpulint
