#include "slurm/files/sources.hpp"

#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

bool has_any_key(const Line& line, std::initializer_list<std::string_view> keys) {
  return any_of(line.pairs, [&](const Pair& pair) { return is_one_of(pair.key, keys); });
}

bool is_gres_conf_line(const Line& line) {
  if (line.key() == "name") return is_gpu_or_share(line.pairs[0].value);
  if (line.key() == "nodename") return has_any_key(line, {"name", "autodetect", "file"});
  return line.key() == "autodetect";
}

bool is_slurm_conf_line(const Line& line) {
  if (is_one_of(line.key(), {"partitionname", "nodeset", "nodename"})) return line.pairs.size() > 1;
  return is_one_of(line.key(),
                   {"slurmctldhost", "controlmachine", "grestypes", "taskplugin", "selecttype", "proctracktype",
                    "prologflags", "preempttype", "preemptmode", "accountingstoragetype", "accountingstorageenforce",
                    "accountingstoragetres", "prioritytype", "mcsplugin", "privatedata"});
}

/// The file in which a line belongs; `none` if it could be any program's.
Role role_of_line(const Line& line) {
  if (is_gres_conf_line(line)) return Role::gres;
  if (is_one_of(line.key(), {"constraindevices", "constraincores", "constrainramspace", "cgroupplugin"})) {
    return Role::cgroup;
  }
  if (has_any_key(line, {"basepath", "autobasepath"})) return Role::container;
  if (is_one_of(line.key(), {"dbdhost", "storagetype", "switchname"})) return Role::other;
  if (is_slurm_conf_line(line)) return Role::config;
  return Role::none;
}

/// A wider test than `is_slurm_conf_line`, for a file whose name already says slurm.conf.
bool has_slurm_conf_key(const Line& line) {
  if (is_slurm_conf_line(line)) return true;
  for (const std::string_view start : {"slurmctld", "slurmd", "accountingstorage", "priorityweight"}) {
    if (line.key().starts_with(start)) return true;
  }
  return is_one_of(line.key(),
                   {"clustername", "slurmuser", "statesavelocation", "schedulertype", "nodename", "partitionname",
                    "mpidefault", "returntoservice", "maxjobcount", "maxnodecount", "jobcontainertype"});
}

/// Slurm's keys may be in an included file, or past a limit. A web server's `include` ends in a semicolon.
bool may_hide_slurm_keys(const Line& line) {
  return line.error_code == Unread::limit || (line.is_include() && !line.include.value.ends_with(';'));
}

/// Loggers, web servers, systemd, the dynamic linker and workflow managers all have files called slurm.conf.
bool is_namesake_of_slurm_conf(const Text& text) {
  if (any_of(text.lines, has_slurm_conf_key)) return false;
  return text.lines.empty() || !all_of(text.lines, may_hide_slurm_keys);
}

/// Other programs have a cgroup.conf too.
bool is_namesake_of_slurm_file(Role role, const Text& text, std::string_view raw) {
  if (role_by_content(text) != Role::none) return false;
  if (role == Role::config) return is_namesake_of_slurm_conf(text);
  if (text.is_template || text.lines.empty()) return false;
  const auto could_be_slurms = [](const Line& line) { return line.pairs.size() == 1 || line.is_include(); };
  return !any_of(text.lines, could_be_slurms) && !has_slurm_word(raw);
}

}  // namespace

Role role_by_name(std::string_view name) {
  // `.5` is a manual page.
  if (is_one_of(after_last(name, '.'), {"yaml", "yml", "json", "md", "5", "html"})) return Role::none;
  if (!contains(name, ".conf")) return Role::none;
  const std::string_view stem = before(name, ".conf");
  if (stem == "slurm") return Role::config;
  if (stem == "gres") return Role::gres;
  if (stem == "cgroup") return Role::cgroup;
  if (stem == "job_container") return Role::container;
  if (is_one_of(stem, {"slurmdbd", "plugstack", "topology", "acct_gather"})) return Role::other;
  return Role::none;
}

/// Each line votes for the file in which it belongs, and a tie goes to the role that is declared first. The text is
/// not Slurm's if over a quarter of its lines are neither pairs nor includes or, in a template, over half.
Role role_by_content(const Text& text) {
  std::map<Role, size_t> votes;
  size_t strange_lines = 0;
  for (const Line& line : text.lines) {
    if (!line.pairs.empty()) {
      ++votes[role_of_line(line)];
    } else if (!line.is_include()) {
      ++strange_lines;
    }
  }
  const size_t half = text.lines.size() / 2;
  const size_t quarter = half / 2;
  if (strange_lines > (text.is_template ? half : quarter)) return Role::none;

  Role winner = Role::none;
  size_t most_votes = 0;
  for (const auto& [role, count] : votes) {
    if (role == Role::none || count <= most_votes) continue;
    winner = role;
    most_votes = count;
  }
  return winner;
}

bool has_slurm_word(std::string_view text) {
  return contains(text, "=") &&
         contains_any(lower(text),
                      {"partitionname", "nodename", "nodeset", "slurmctldhost", "controlmachine", "grestypes",
                       "taskplugin", "selecttype", "constrain", "autodetect", "name=gpu", "accountingstorage",
                       "prioritytype", "preempt", "proctracktype", "prologflags", "mcsplugin", "privatedata"});
}

std::optional<Source> read_source(std::string path, const Excerpt& excerpt) {
  const std::string_view raw = excerpt.text();
  Role role = role_by_name(file_name(path));
  if (role == Role::other) return std::nullopt;
  if (role == Role::none && (!has_slurm_word(raw) || raw.starts_with("#!"))) return std::nullopt;

  Text text = read_text(excerpt);
  if (role == Role::none) {
    role = role_by_content(text);
    if (role == Role::none || role == Role::other) return std::nullopt;
  } else if (is_namesake_of_slurm_file(role, text, raw)) {
    return std::nullopt;
  }
  const Span span = text.lines.empty() ? excerpt.span(before(raw, "\n")) : text.lines[0].span;
  return Source{std::move(path), role, span, std::move(text)};
}

}  // namespace gpulint::slurm
