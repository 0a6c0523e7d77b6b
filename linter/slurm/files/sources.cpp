#include "slurm/files/sources.hpp"

#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

Role role_of_line(const Line& line) {
  const auto has_key = [&](std::initializer_list<std::string_view> keys) {
    return any_of(line.pairs, [&](const Pair& each) { return is_one_of(each.key, keys); });
  };
  const std::string& key = line.pairs[0].key;
  if (key == "autodetect" || (key == "name" && is_one_of(line.pairs[0].value, {"gpu", "shard", "mps"})) ||
      (key == "nodename" && has_key({"name", "autodetect", "file"})))
    return Role::gres;
  if (is_one_of(key, {"constraindevices", "constraincores", "constrainramspace", "cgroupplugin"})) return Role::cgroup;
  if (has_key({"basepath", "autobasepath"})) return Role::container;
  if (is_one_of(key, {"dbdhost", "storagetype", "switchname"})) return Role::other;
  const bool is_record = is_one_of(key, {"partitionname", "nodeset", "nodename"}) && line.pairs.size() > 1;
  return is_record || is_one_of(key, {"slurmctldhost", "controlmachine", "grestypes", "taskplugin", "selecttype",
                                      "proctracktype", "prologflags", "preempttype", "preemptmode",
                                      "accountingstoragetype", "accountingstorageenforce", "accountingstoragetres",
                                      "prioritytype", "mcsplugin", "privatedata"})
             ? Role::config
             : Role::none;
}

}  // namespace

Role role_by_name(std::string_view name) {
  if (is_one_of(after_last(name, '.'), {"yaml", "yml", "json", "md", "5", "html"})) return Role::none;
  const std::string_view stem = before(name, ".conf");
  if (stem.size() == name.size()) return Role::none;
  if (is_one_of(stem, {"slurmdbd", "plugstack", "topology", "acct_gather"})) return Role::other;
  if (stem == "job_container") return Role::container;
  return stem == "slurm" ? Role::config : stem == "gres" ? Role::gres : stem == "cgroup" ? Role::cgroup : Role::none;
}

Role role_by_content(const Text& text) {
  std::array<size_t, static_cast<size_t>(Role::other) + 1> votes{};
  size_t strange = 0;
  for (const Line& line : text.lines) {
    const bool is_sound = !line.pairs.empty() || !line.include.value.empty();
    if (!is_sound) ++strange;
    if (!line.pairs.empty()) ++votes[static_cast<size_t>(role_of_line(line))];
  }
  if (strange * (text.is_template ? 2 : 4) > text.lines.size()) return Role::none;
  const auto* const most = std::max_element(votes.begin() + 1, votes.end());
  return *most == 0 ? Role::none : static_cast<Role>(most - votes.begin());
}

bool has_slurm_word(std::string_view text) {
  return contains(text, "=") &&
         contains_any(lower(text),
                      {"partitionname", "nodename", "nodeset", "slurmctldhost", "controlmachine", "grestypes",
                       "taskplugin", "selecttype", "constrain", "autodetect", "name=gpu", "accountingstorage",
                       "prioritytype", "preempt", "proctracktype", "prologflags", "mcsplugin", "privatedata"});
}

std::optional<Source> read_source(std::string path, const Excerpt& excerpt) {
  const std::string_view name = file_name(path);
  Role role = role_by_name(name);
  if (role == Role::other ||
      (role == Role::none && (!has_slurm_word(excerpt.text()) || excerpt.text().starts_with("#!"))))
    return std::nullopt;
  Text text = read_text(excerpt);
  const auto has_pairs = [](const Line& line) { return line.pairs.size() == 1 || !line.include.value.empty(); };
  // Other programs have a cgroup.conf too, and web servers and loggers a slurm.conf.
  if (role != Role::none && role_by_content(text) == Role::none && !text.is_template && !text.lines.empty() &&
      !any_of(text.lines, has_pairs) && !has_slurm_word(excerpt.text()))
    return std::nullopt;
  if (role == Role::none) role = role_by_content(text);
  if (role == Role::none || role == Role::other) return std::nullopt;
  const Span span = text.lines.empty() ? excerpt.span(before(excerpt.text(), "\n")) : text.lines[0].span;
  return Source{std::move(path), role, span, std::move(text)};
}

}  // namespace gpulint::slurm
