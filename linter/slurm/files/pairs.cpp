#include "slurm/files/pairs.hpp"

#include "source/glob.hpp"
#include "source/spelling.hpp"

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

const Strings& enforcement_words() {
  static const Strings words = split("associations limits qos safe wckeys all nojobs nosteps 1 2", " ");
  return words;
}

/// The policy key that `key` is a slip for; empty if there is none.
std::string key_meant_by(const std::string& key) {
  // Many of Slurm's short keys are only an edit or two apart.
  constexpr size_t shortest_key = 9;
  constexpr size_t most_edits = 2;
  if (key.size() < shortest_key || has(policy_keys(), key)) return "";
  std::string meant = nearest(key, policy_keys());
  if (edit_distance(key, meant) > most_edits) return "";
  return meant;
}

/// As in `AllowAccounts= Nodes=n1`.
bool swallows_next_pair(const Pair& pair) {
  if (!pair.spaced || pair.unknown) return false;
  // The values of these keys hold a `=` of their own.
  if (contains_any(pair.key, {"param", "weight", "tres", "default"})) return false;
  return glob_match("[A-Za-z]*=**", pair.value) && all_of(before(pair.value, "="), is_word);
}

/// Keys that look as if they kept someone out, but that this Slurm does not have.
bool is_imagined_key(const std::string& key, const Config& config) {
  if (key == "exclusive") return !config.may_be_at_least(26, 5);
  return is_one_of(key, {"denygroups", "allowusers", "denyusers"});
}

bool negates_private_data(const Pair& pair) {
  if (pair.key != "privatedata") return false;
  return any_of(split(lower(pair.value), ","), [](const std::string& word) {
    return word.starts_with("no") && contains_any(after(word, "no"), {"job", "account", "usage", "user", "node"});
  });
}

/// The first word of AccountingStorageEnforce that Slurm does not know; empty if there is none.
std::string unknown_enforcement_word(const Pair& pair) {
  if (pair.key != "accountingstorageenforce" || pair.unknown) return "";
  for (const std::string& word : split(pair.value, ",")) {
    if (!has(enforcement_words(), lower(word))) return word;
  }
  return "";
}

}  // namespace

Doubts branch_doubt(const Line& line) { return doubt_if(line.pairs[0].conditional, Doubt::template_branch, line.span); }

bool is_default_line(const Line& line) { return equal_ignoring_case(line.pairs[0].value, "default"); }

void add_to_defaults(const Settings& settings, Settings& defaults) {
  for (const auto& [key, pair] : settings.pairs) {
    Pair& stored = defaults.pairs[key];
    stored = pair;
    stored.inherited = true;
  }
}

void inherit_defaults(const Settings& defaults, Settings& settings) {
  for (const auto& [key, pair] : defaults.pairs) settings.pairs.try_emplace(key, pair);
}

void PairReader::refuse(Span span, const std::string& cause) {
  report_refusal(Unread::invalid, span, cause, diagnostics_);
}

Fault& PairReader::misread(const Pair& pair, const std::string& object) {
  return config_.misreads.emplace_back(object, branch_doubt(pair)).about(pair.key);
}

void PairReader::check_quotes(const Line& line, const std::string& object) {
  if (!line.cut_quote || line.pairs.empty()) return;
  misread(line.pairs.back(), object)
      .at(line.cut_quote, "this `#` starts a comment, although it is inside quotes")
      .harm("the rest of the line is lost without an error")
      .help("write `\\#`");
}

void PairReader::note_sign(const Pair& pair, const Pair* earlier, const std::string& object) {
  Fault& fault = misread(pair, object)
                     .at(pair.span, "Slurm reads `{}{}=` as a plain `=`", pair.written_key, pair.sign)
                     .harm("the setting becomes just `{}`", pair.value)
                     .help("write the whole list once, with `=`");
  if (earlier != nullptr) fault.see(earlier->span, "this value is lost");
}

void PairReader::note_unknown_key(const Pair& pair, const std::string& object) {
  const char* remedy = pair.key == "exclusive" ? "before 26.05, write ExclusiveUser=YES or OverSubscribe=EXCLUSIVE"
                                               : "use AllowGroups, AllowAccounts or DenyAccounts";
  misread(pair, object)
      .at(pair.span, "this Slurm has no key `{}`", pair.written_key)
      .harm("it keeps nobody out, and Slurm does not start with it")
      .help("{}", remedy);
}

void PairReader::check_boolean(const Pair& pair, const Settings& settings) {
  if (!is_one_of(pair.key, {"constraindevices", "exclusiveuser", "rootonly", "reqresv", "default", "hidden"})) return;
  if (pair.is_templated() || settings.boolean(pair.key).has_value()) return;
  refuse(pair.span, format("`{}` must be YES or NO", pair.written_key));
}

void PairReader::check_exclusive(const Pair& pair) {
  if (pair.key != "exclusive" || pair.is_templated()) return;
  if (is_one_of(lower(pair.value), {"no", "none", "node", "user", "topo"})) return;
  refuse(pair.span, "`Exclusive` must be one of NO, NODE, USER and TOPO");
}

void PairReader::check_enforcement(const Pair& pair, const std::string& object) {
  const std::string word = unknown_enforcement_word(pair);
  if (word.empty()) return;
  Fault& fault = misread(pair, object)
                     .about(word)
                     .at(pair.span, "`{}` is no value of AccountingStorageEnforce", word)
                     .harm("slurmctld does not start");
  if (is_one_of(lower(word), {"none", "no", "0"})) {
    fault.help("to enforce nothing, remove the line");
  } else {
    fault.help("write `{}`, if that is meant", nearest(lower(word), enforcement_words()));
  }
}

/// Stores a pair as Slurm does, where the last value of a key wins, and notes at most one way in which it reads
/// differently from how it looks. If a template leaves open which of two values wins, the setting becomes unknown. A
/// key that keeps nobody out because Slurm lacks it is not stored.
void PairReader::put(const Pair& pair, const std::string& object, Settings& settings) {
  // The controller has read these already.
  if (config_.snapshot) {
    settings.pairs.insert_or_assign(pair.key, pair);
    return;
  }
  const bool matters = has(policy_keys(), pair.key);
  const Pair* earlier = settings.find(pair.key);
  const bool differs = earlier != nullptr && !equal_ignoring_case(earlier->value, pair.value);
  const bool in_branches = differs && (pair.is_templated() || earlier->is_templated());
  if (pair.sign != 0 && (matters || earlier != nullptr)) {
    note_sign(pair, earlier, object);
  } else if (matters && differs && !in_branches) {
    misread(pair, object)
        .at(pair.span, "`{}` is set twice, and only this value counts", pair.written_key)
        .see(earlier->span, "this value is lost")
        .harm("Slurm does not merge the two")
        .help("keep one line, with every value that is meant");
  } else if (swallows_next_pair(pair)) {
    misread(pair, object)
        .at(pair.span, "`{}=` has no value, so it takes `{}` for one", pair.written_key, pair.value)
        .harm("`{}` is never set", before(pair.value, "="))
        .help("remove `{}=`, or give it a value", pair.written_key);
  } else if (is_imagined_key(pair.key, config_)) {
    note_unknown_key(pair, object);
    return;
  } else if (const std::string meant = key_meant_by(pair.key); !meant.empty()) {
    misread(pair, object)
        .at(pair.span, "`{}` looks like a misspelling of `{}`", pair.written_key, meant)
        .harm("Slurm does not start with a key that it does not know")
        .help("correct the key");
  } else if (negates_private_data(pair)) {
    misread(pair, object)
        .at(pair.span, "Slurm only looks for words inside PrivateData, so a `no` in front switches the word on")
        .help("list only what is to be private");
  }

  Pair& stored = settings.pairs[pair.key];
  stored = pair;
  if (in_branches) {
    stored.unknown = true;
    stored.value.clear();
  }
  check_boolean(stored, settings);
  check_exclusive(pair);
  check_enforcement(pair, object);
}

Settings PairReader::record(const Line& line, const std::string& object) {
  Settings settings;
  for (size_t i = 1; i < line.pairs.size(); ++i) put(line.pairs[i], object, settings);
  check_quotes(line, object);
  return settings;
}

Settings PairReader::whole_line(const Line& line, const std::string& object) {
  Settings settings = record(line, object);
  settings.pairs.try_emplace(line.pairs[0].key, line.pairs[0]);
  return settings;
}

void PairReader::note_cgroup_key(const Pair& pair) {
  if (config_.snapshot || !pair.key.starts_with("constrain")) return;
  misread(pair, config_.id())
      .at(pair.span, "`{}` belongs in cgroup.conf", pair.written_key)
      .harm("in slurm.conf it is an unknown key, and Slurm does not start")
      .help("move it to cgroup.conf");
}

void PairReader::global(const Line& line, Settings& settings) {
  const Pair& pair = line.pairs[0];
  if (line.pairs.size() > 1 && !pair.is_templated()) {
    refuse(line.pairs[1].span, format("only one setting fits on a line, and `{}` is a second; is a `\\` missing above?",
                                      line.pairs[1].written_key));
  }
  put(pair, config_.id(), settings);
  // The branches of a template may stand on one line.
  for (const Pair& other : std::span(line.pairs).subspan(1)) {
    if (pair.conditional && other.conditional) put(other, config_.id(), settings);
  }
  check_quotes(line, config_.id());
  if (pair.key == "preemptmode" && !pair.conditional) {
    const Strings modes = settings.list(pair.key);
    if (has(modes, "suspend") && !has(modes, "gang")) refuse(pair.span, "PreemptMode=SUSPEND needs GANG");
  }
}

}  // namespace gpulint::slurm
