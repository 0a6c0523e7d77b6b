#include "slurm/files/pairs.hpp"

namespace gpulint::slurm {
namespace {

/// The keys that decide who gets which GPU. Slips in others are none of gpulint's business.
const Strings& policy_keys() {
  static const Strings keys = split(
      "accountingstorageenforce accountingstoragetres accountingstoragetype allowaccounts allowgroups allowqos "
      "cgroupplugin constraindevices denyaccounts denyqos exclusive "
      "exclusiveuser gres grestypes jobcontainertype mcsparameters mcsplugin namespacetype nodes oversubscribe "
      "preemptmode preempttype prioritytier prioritytype "
      "priorityweightfairshare priorityweightqos privatedata proctracktype prologflags qos selecttype taskplugin "
      "tresbillingweights",
      " ");
  return keys;
}

}  // namespace

void PairReader::refuse(Span span, const std::string& cause) {
  diagnostics_.problem(span, "Slurm refuses this line: " + cause);
}

Fault& PairReader::misread(const Pair& pair, const std::string& object) {
  return config_.misreads.emplace_back(object, doubt_if(pair.conditional, Doubt::template_branch)).about(pair.key);
}

void PairReader::check_quotes(const Line& line, const std::string& object) {
  if (!line.cut_quote || line.pairs.empty()) return;
  misread(line.pairs.back(), object)
      .at(line.cut_quote, "this `#` starts a comment, although it is inside quotes")
      .harm("the rest of the line is lost without an error")
      .help("write `\\#`");
}

void PairReader::put(const Pair& pair, const std::string& object, Settings& settings) {
  const bool matters = has(policy_keys(), pair.key);
  const Pair* earlier = settings.find(pair.key);
  const bool differs = earlier != nullptr && !equal_ignoring_case(earlier->value, pair.value);
  const bool in_branches = differs && (pair.conditional || earlier->conditional || pair.unknown || earlier->unknown);
  if (pair.sign != 0 && (matters || earlier != nullptr)) {
    Fault& fault = misread(pair, object)
                       .at(pair.span, "Slurm reads `{}{}=` as a plain `=`", pair.written_key, pair.sign)
                       .harm("the setting becomes just `{}`", pair.value)
                       .help("write the whole list once, with `=`");
    if (earlier != nullptr) fault.see(earlier->span, "this value is lost");
  } else if (matters && differs && !in_branches) {
    misread(pair, object)
        .at(pair.span, "`{}` is set twice, and only this value counts", pair.written_key)
        .see(earlier->span, "this value is lost")
        .harm("Slurm does not merge the two")
        .help("keep one line, with every value that is meant");
  } else if (pair.spaced && !pair.unknown && glob_match("[A-Za-z]*=**", pair.value) &&
             all_of(before(pair.value, "="), is_word) &&
             !contains_any(pair.key, {"param", "weight", "tres", "default"})) {
    misread(pair, object)
        .at(pair.span, "`{}=` has no value, so it takes `{}` for one", pair.written_key, pair.value)
        .harm("`{}` is never set", before(pair.value, "="))
        .help("remove `{}=`, or give it a value", pair.written_key);
  } else if (is_one_of(pair.key, {"denygroups", "allowusers", "denyusers"}) ||
             (pair.key == "exclusive" && config_.is_at_least(26, 5) == false)) {
    misread(pair, object)
        .at(pair.span, "this Slurm has no key `{}`", pair.written_key)
        .harm("it keeps nobody out, and Slurm does not start with it")
        .help("{}", pair.key == "exclusive" ? "before 26.05, write ExclusiveUser=YES or OverSubscribe=EXCLUSIVE"
                                            : "use AllowGroups, AllowAccounts or DenyAccounts");
    return;
  } else if (const std::string meant = pair.key.size() > 8 && !matters ? nearest(pair.key, policy_keys()) : "";
             !meant.empty() && edit_distance(pair.key, meant) <= 2) {
    misread(pair, object)
        .at(pair.span, "`{}` looks like a misspelling of `{}`", pair.written_key, meant)
        .harm("Slurm does not start with a key that it does not know")
        .help("correct the key");
  } else if (
      pair.key == "privatedata" && any_of(split(lower(pair.value), ","), [](const std::string& each) {
        return each.starts_with("no") && contains_any(each.substr(2), {"job", "account", "usage", "user", "node"});
      })) {
    misread(pair, object)
        .at(pair.span, "Slurm only looks for words inside PrivateData, so a `no` in front switches the word on")
        .help("list only what is to be private");
  }
  Pair& stored = settings.pairs.insert_or_assign(pair.key, pair).first->second;
  if (in_branches) {
    stored.unknown = true;
    stored.value.clear();
  }
  if (is_one_of(pair.key, {"constraindevices", "exclusiveuser", "rootonly", "reqresv", "default", "hidden"}) &&
      !stored.unknown && !pair.conditional && !settings.boolean(pair.key)) {
    refuse(pair.span, format("`{}` must be YES or NO", pair.written_key));
  }
}

Settings PairReader::record(const Line& line, const std::string& object) {
  Settings settings;
  for (size_t i = 1; i < line.pairs.size(); ++i) put(line.pairs[i], object, settings);
  check_quotes(line, object);
  return settings;
}

void PairReader::global(const Line& line, Settings& settings, bool is_cgroup) {
  const Pair& pair = line.pairs[0];
  if (line.pairs.size() > 1 && !pair.conditional && !pair.unknown)
    refuse(line.pairs[1].span, format("only one setting fits on a line, and `{}` is a second; is a `\\` missing above?",
                                      line.pairs[1].written_key));
  if (!is_cgroup && pair.key.starts_with("constrain")) {
    misread(pair, config_.id())
        .at(pair.span, "`{}` belongs in cgroup.conf", pair.written_key)
        .harm("in slurm.conf it is an unknown key, and Slurm does not start")
        .help("move it to cgroup.conf");
  }
  put(pair, config_.id(), settings);
  check_quotes(line, config_.id());
  const Strings modes = pair.key == "preemptmode" && !pair.conditional ? settings.list(pair.key) : Strings();
  if (has(modes, "suspend") && !has(modes, "gang")) refuse(pair.span, "PreemptMode=SUSPEND needs GANG");
}

}  // namespace gpulint::slurm
