#include "slurm/files/nodes.hpp"

#include "source/limits.hpp"

namespace gpulint::slurm {
namespace {

/// Every name is visited once for each list that holds it.
constexpr size_t most_names_listed = 1024 * limits::hosts;
/// The branches of a template may define a node again, but only so many times.
constexpr size_t most_node_definitions = 8 * limits::hosts;

/// The line's own value comes before an inherited one, and `Feature` before `Features`.
const Pair* deciding_features(const Settings& settings) {
  const Pair* singular = settings.find("feature");
  const Pair* plural = settings.find("features");
  if (singular == nullptr) return plural;
  if (plural != nullptr && singular->inherited && !plural->inherited) return plural;
  return singular;
}

/// Without its sockets and their cores, a node has at most as many cores as CPUs.
std::optional<int64_t> most_cores(const Settings& settings) {
  constexpr int64_t most_of_each = UINT16_MAX;
  const auto number = [&](const char* key) { return std::min(settings.number(key).value_or(0), most_of_each); };
  int64_t sockets = number("sockets");
  if (number("socketsperboard") > 0) sockets = number("socketsperboard");
  if (settings.has("boards")) sockets *= number("boards");
  const int64_t cores = sockets * number("corespersocket");
  if (cores > 0) return cores;
  if (number("cpus") > 0) return number("cpus");
  return std::nullopt;
}

/// Another branch of a template defines the same nodes, which may so have the GRES of either.
void add_gres_of_branch(const std::vector<Gres>& other, NodeLine& line) {
  for (const Gres& gres : other) {
    Gres* twin = first_where(line.gres, [&](const Gres& each) { return each.resource() == gres.resource(); });
    if (twin == nullptr) {
      line.gres.push_back(gres);
    } else if (twin->count != gres.count) {
      twin->count.reset();
    }
  }
}

}  // namespace

std::optional<Hostlist> NodeReader::read_hostlist(const Pair& pair) {
  try {
    Hostlist list({pair.value, pair.span});
    if (list.has_suffix() && !config_.may_be_at_least(23, 11)) {
      throw InputError(Unread::invalid, pair.span, "text after the last bracket of a name needs Slurm 23.11");
    }
    names_listed_ += list.size();
    if (names_listed_ > most_names_listed) {
      throw InputError(Unread::limit, pair.span, "the lists of hosts exceed the limit of 67,108,864 names in all");
    }
    return list;
  } catch (const InputError& error) {
    report_refusal(error.code, error.span, error.what(), diagnostics_);
    if (pair.key == "nodename") config_.is_complete = false;
    return std::nullopt;
  }
}

void NodeReader::read_node_line(const Line& line) {
  const Pair& names = line.pairs[0];
  // A snapshot lists each node by itself.
  const std::string title = config_.snapshot ? compact_hostlist(split(names.value, ",")) : names.value;
  const std::string object = "Node/" + title;
  Settings settings = pairs_.record(line, object);
  if (is_default_line(line)) {
    add_to_defaults(settings, defaults_);
    return;
  }
  inherit_defaults(defaults_, settings);

  NodeLine nodes{.names = {title, names.span}, .first = config_.nodes.size(), .doubts = branch_doubt(line)};
  if (const Pair* gres = settings.find("gres")) {
    nodes.gres = read_gres(*gres, object, config_.misreads);
    nodes.doubts |= branch_doubt(*gres);
  }
  if (const Pair* features = deciding_features(settings)) nodes.features = split(features->value, ",");
  nodes.cores = most_cores(settings);
  if (names.conditional) {
    const auto is_same = [&](const NodeLine& each) { return each.names.value == title; };
    if (NodeLine* first = first_where(config_.node_lines, is_same)) {
      add_gres_of_branch(nodes.gres, *first);
      if (first->cores != nodes.cores) first->cores.reset();
      return;
    }
  }

  std::optional<Hostlist> list;
  if (!names.unknown) list = read_hostlist(names);
  if (list && exceeds_host_limit(*list)) {
    config_.is_complete = false;
    diagnostics_.problem(Unread::limit, names.span, limits::too_many_hosts);
    return;
  }
  define_nodes(names, list);
  nodes.count = config_.nodes.size() - nodes.first;
  config_.node_lines.push_back(std::move(nodes));
}

/// Counts the list's names towards the limit, too.
bool NodeReader::exceeds_host_limit(const Hostlist& list) {
  if (config_.nodes.size() + list.size() > limits::hosts) return true;
  definitions_ += list.size();
  return definitions_ > most_node_definitions;
}

/// A placeholder counts as one node, named as it is written. A name that is known already stays with its first line.
void NodeReader::define_nodes(const Pair& names, const std::optional<Hostlist>& list) {
  std::string repeated;
  const auto define = [&](const std::string& name) {
    const bool is_new = index_by_name_.emplace(name, config_.nodes.size()).second;
    if (is_new) {
      config_.nodes.push_back(name);
    } else {
      repeated = name;
    }
  };
  if (names.unknown) define(names.value);
  if (list) list->each(define);
  if (repeated.empty() || names.is_templated() || !config_.is_complete) return;
  pairs_.refuse(names.span, format("node {} is defined twice", repeated));
}

void NodeReader::read_node_set(const Line& line) {
  const std::string& name = line.pairs[0].value;
  node_sets_.emplace(name, pairs_.record(line, "NodeSet/" + name));
}

void NodeReader::add_dynamic_nodes() {
  const Span max_node_count = config_.settings.span("maxnodecount");
  if (!max_node_count || !config_.lists("grestypes", {"gpu"}).is_on()) return;
  if (any_of(config_.node_lines, [](const NodeLine& line) { return line.has_gpus(); })) return;

  NodeLine nodes{.names = {"dynamic", max_node_count},
                 .gres = {Gres{.name = "gpu", .span = config_.settings.span("grestypes")}},
                 .first = config_.nodes.size(),
                 .count = 1,
                 .doubts = Doubts(Doubt::unseen_nodes, max_node_count)};
  // The node joins every set that selects by feature, unless the set's words say that it is for CPU nodes.
  for (const auto& [name, set] : node_sets_) {
    const Pair* feature = set.find("feature");
    if (feature != nullptr && !contains(lower(name) + set.value("feature"), "cpu")) {
      nodes.features.push_back(feature->value);
    }
  }
  config_.nodes.emplace_back("the dynamic GPU nodes");
  config_.node_lines.push_back(std::move(nodes));
}

void NodeReader::mark_partition_nodes(const Pair& list, std::vector<bool>& marks) {
  mark_list(list, {.takes_sets = true, .must_exist = config_.is_complete}, marks);
}

void NodeReader::mark_named_nodes(const Pair& list, std::vector<bool>& marks) { mark_list(list, {}, marks); }

/// Each name in the list is a node set, a node, or a function such as `feature{a100}`. Marks are only ever added.
/// A set's own list takes no sets, so the recursion is one level deep. Of the names that mean nothing, the first is
/// reported, unless nodes can still register under it.
void NodeReader::mark_list(const Pair& list, ListRules rules, std::vector<bool>& marks) {
  if (equal_ignoring_case(list.value, "all")) {
    std::fill(marks.begin(), marks.end(), true);
    return;
  }
  size_t next = 0;
  std::string missing;
  const auto mark = [&](const std::string& name) {
    // Lists mostly run in the order in which their nodes were defined, which saves the look-up.
    if (next < config_.nodes.size() && config_.nodes[next] == name) {
      marks[next] = true;
      ++next;
    } else if (rules.takes_sets && node_sets_.contains(name)) {
      mark_set(node_sets_.at(name), rules.must_exist, marks);
    } else if (const size_t* index = lookup(index_by_name_, name)) {
      marks[*index] = true;
      next = *index + 1;
    } else if (name.ends_with('}')) {
      if (name.starts_with("feature{")) mark_feature(before(after(name, "{"), "}"), marks);
    } else if (missing.empty()) {
      missing = name;
    }
  };
  if (list.unknown) {
    mark(list.value);
    return;
  }
  if (const std::optional<Hostlist> hosts = read_hostlist(list)) hosts->each(mark);
  if (missing.empty()) return;
  if (config_.snapshot) {
    if (rules.takes_sets) list_unshown_node(missing, list.span);
  } else if (rules.must_exist && !config_.has_dynamic_nodes()) {
    pairs_.refuse(list.span, format("node {} is not defined", missing));
  }
}

void NodeReader::list_unshown_node(const std::string& name, Span span) {
  config_.is_complete = false;
  if (!config_.snapshot || !config_.snapshot->nodes.is_whole) return;
  config_.snapshot->nodes.is_whole = false;
  diagnostics_.skip(Unread::not_in_input, span,
                    format("node {} is not in the snapshot, which is cut short or hides future and cloud nodes", name));
}

/// Tries each name on the path, and each run of its words, so that `gres-gpu-01.conf` can name `gpu-01`.
std::optional<size_t> NodeReader::node_named_in(std::string_view path) const {
  std::optional<size_t> found;
  size_t longest = 0;
  constexpr std::string_view breaks = "/._-";
  for (size_t start = 0; start < path.size(); ++start) {
    const bool starts_word = start == 0 || has(breaks, path[start - 1]);
    if (!starts_word) continue;
    for (size_t end = start + 1; end <= path.size() && path[end - 1] != '/'; ++end) {
      const bool ends_word = end == path.size() || has(breaks, path[end]);
      if (!ends_word || end - start <= longest) continue;
      const size_t* index = lookup(index_by_name_, std::string(path.substr(start, end - start)));
      if (index == nullptr) continue;
      found = *index;
      longest = end - start;
    }
  }
  return found;
}

void NodeReader::mark_set(const Settings& set, bool must_exist, std::vector<bool>& marks) {
  if (const Pair* nodes = set.find("nodes")) mark_list(*nodes, {.must_exist = must_exist}, marks);
  if (const Pair* feature = set.find("feature")) mark_feature(feature->value, marks);
}

void NodeReader::mark_feature(std::string_view feature, std::vector<bool>& marks) const {
  for (const NodeLine& line : config_.node_lines) {
    if (!has(line.features, feature)) continue;
    std::fill_n(marks.begin() + static_cast<ptrdiff_t>(line.first), line.count, true);
  }
}

}  // namespace gpulint::slurm
