#include "slurm/snapshot/sacctmgr.hpp"
#include "slurm/snapshot/scontrol.hpp"

namespace gpulint::slurm {
namespace {

constexpr std::string_view config_heading = "Configuration data as of";

/// Takes the next line from the front of `rest`, without its line end.
std::string_view take_shown_line(std::string_view& rest) {
  std::string_view line = before(rest, "\n");
  rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// `Key   = value`, as `show config` prints it.
bool is_shown_setting(std::string_view line) {
  const std::string_view key = before(line, " =");
  if (key.size() == line.size() || key.empty() || !is_letter(key[0])) return false;
  return all_of(trim(key), [](char c) { return is_word(c) || c == '[' || c == ']' || c == '.'; });
}

/// Whether the line holds a key that slurm.conf cannot. An indented line counts only where no `\` leads to it.
bool is_only_ever_shown(std::string_view line, std::string_view previous) {
  if (line.starts_with(config_heading) || line.starts_with("Cgroup Support Configuration:")) return true;
  if (is_shown_setting(line)) {
    // Makefiles set SLURM_VERSION too, but scontrol pads every key to one width.
    constexpr size_t column = 24;
    const bool is_padded = line.find('=') == column && previous.find('=') == column;
    return is_padded && contains_any(line, {"SLURM_VERSION", "(null)", "= task/", "= select/", "= proctrack/"});
  }
  if (line.starts_with("   AllowGroups=")) return previous.starts_with("PartitionName=") && !contains(previous, "\\");
  if (!line.starts_with("NodeName=") && !line.starts_with("PartitionName=") && !line.starts_with("   ")) return false;
  return contains_any(
      before(line, "#"),
      {" CPUAlloc=", " CPUTot=", " CfgTRES=", " AvailableFeatures=", " TotalCPUs=", " TotalNodes=", " QoS=N/A"});
}

/// The key under which slurm.conf has what a node's record shows; empty if gpulint has no use for it.
std::string_view node_key_in_config(std::string_view key) {
  if (key == "AvailableFeatures") return "Features";
  if (is_one_of(key, {"NodeName", "Gres", "Features", "Sockets", "CoresPerSocket", "State", "Partitions"})) return key;
  return "";
}

/// Goes through the text once. A heading opens a list of settings, which the next empty line closes. `NodeName=` and
/// `PartitionName=` open a record, which takes the indented lines below it. Any other line is listed, and the part
/// that it interrupts is no longer whole. Neither is a part that the end of the text interrupts.
class ShownTextReader {
 public:
  ShownTextReader(const Excerpt& excerpt, Shown& shown, Diagnostics& diagnostics)
      : excerpt_(excerpt), shown_(shown), diagnostics_(diagnostics), rest_(excerpt.text()) {}

  void read() {
    while (!rest_.empty()) {
      if (is_table_heading(rest_)) {
        close();
        read_table(excerpt_, rest_, shown_.accounts, diagnostics_);
        continue;
      }
      const std::string_view line = take_shown_line(rest_);
      is_unfinished_ = rest_.empty() && !excerpt_.text().ends_with('\n');
      if (!trim(line).empty()) last_line_ = line;
      read_line(line);
    }
    if (section_ == &shown_.settings) cut(shown_.settings, "the settings");
    if (section_ == &shown_.cgroup) shown_.cgroup.part.is_whole = false;
    // A partition's billing weights come last.
    if (records_ == &shown_.partitions && is_blank(last_line_[0])) is_unfinished_ = true;
    close();
  }

 private:
  void read_line(std::string_view line) {
    if (trim(line).empty()) {
      close();
    } else if (line.starts_with("NodeName=")) {
      open_record(shown_.nodes, line);
    } else if (line.starts_with("PartitionName=")) {
      open_record(shown_.partitions, line);
    } else if (line.starts_with(config_heading)) {
      open_section(shown_.settings, line);
    } else if (line.starts_with("Cgroup Support Configuration")) {
      open_section(shown_.cgroup, line);
    } else if (trim(line).ends_with(" Configuration:") || trim(line).ends_with(" Configuration")) {
      open_section(other_settings_, line);
    } else if (records_ != nullptr && is_blank(line[0])) {
      read_record_line(line);
    } else if (is_shown_setting(line)) {
      read_setting(line);
    } else if (section_ != &other_settings_ && !line.starts_with("Slurmctld(") && !line.starts_with('#')) {
      list_unknown(line);
    }
  }

  void open_section(ShownLines& section, std::string_view heading) {
    close();
    section.begin(excerpt_.span(heading));
    section_ = &section;
  }

  /// What `grep` or `tail` leaves has no heading. Its key tells where it belongs, and that part is not whole.
  ShownLines& section_without_heading(std::string_view key, Span span) {
    const bool is_cgroup = key.starts_with("Constrain") || key.starts_with("Cgroup");
    ShownLines& section = is_cgroup ? shown_.cgroup : shown_.settings;
    if (!is_cgroup && !section.part.span) {
      skip(span, "these settings lack the heading of `scontrol show config`, so those not shown are unknown");
    }
    section.part = {section.part.span.otherwise(span), false};
    return section;
  }

  void read_setting(std::string_view line) {
    const std::string_view key = trim(before(line, "="));
    const Span span = excerpt_.span(trim(line));
    ShownLines& section = section_ != nullptr ? *section_ : section_without_heading(key, span);
    const std::string_view value = trim(after(line, "="));
    // Half a list would pass for a shorter one.
    if (is_unfinished_ && section_ != nullptr && !is_one_of(value, {"yes", "no"})) return;
    if (key == "SLURM_VERSION") shown_.version = catalog::parse_version(value);
    section.lines.push_back({span, {shown_pair(before(key, "["), value, span)}});
  }

  void open_record(ShownLines& records, std::string_view line) {
    close();
    const Span span = excerpt_.span(before(line, " "));
    records.begin(span);
    records.lines.push_back({span});
    records_ = &records;
    read_record_line(line);
  }

  /// The last fields of a node are free text, which may run over several lines and look like pairs.
  void read_record_line(std::string_view line) {
    std::string_view rest = trim(line);
    if (!is_in_free_text_ && !contains(before(rest, " "), "=") && !is_unfinished_) {
      list_unknown(line);
      return;
    }
    while (!rest.empty() && !is_in_free_text_) {
      const std::string_view word = before(rest, " ");
      rest = trim(rest.substr(word.size()));
      const std::string_view key = before(word, "=");
      is_in_free_text_ = is_one_of(key, {"Reason", "Comment", "Extra"});
      if (is_in_free_text_ || is_one_of(key, {"TRES", "CfgTRES"})) has_closing_key_ = true;
      if (key.size() == word.size()) continue;
      const bool may_be_cut = is_unfinished_ && rest.empty() && !has_closing_key_;
      if (!may_be_cut) add_to_record(key, word);
    }
  }

  void add_to_record(std::string_view key, std::string_view word) {
    if (records_ == &shown_.nodes) key = node_key_in_config(key);
    if (key.empty()) return;
    records_->lines.back().pairs.push_back(shown_pair(key, after(word, "="), excerpt_.span(word)));
  }

  /// `State` comes after all that decides who shares a node or a partition.
  void close() {
    if (records_ != nullptr) {
      Line& record = records_->lines.back();
      const bool has_state = find_pair(record.pairs, "state") != nullptr;
      if (!has_state) record.is_partial = true;
      if (!has_state || (is_unfinished_ && !has_closing_key_)) {
        cut(*records_, records_ == &shown_.nodes ? "the nodes" : "the partitions", record.span);
      }
      if (record.pairs.empty()) records_->lines.pop_back();
    }
    records_ = nullptr;
    section_ = nullptr;
    is_in_free_text_ = false;
    has_closing_key_ = false;
  }

  void cut(ShownLines& lines, const char* what, Span span = {}) {
    if (!lines.part.is_whole) return;
    lines.part.is_whole = false;
    skip(span.otherwise(excerpt_.span(last_line_)),
         format("{} are cut short here, so what is not shown is unknown", what));
  }

  /// A run of such lines, as another command prints, is one entry.
  void list_unknown(std::string_view line) {
    if (section_ != nullptr) section_->part.is_whole = false;
    if (records_ != nullptr) {
      records_->part.is_whole = false;
      if (!is_blank(line[0])) close();
    }
    const Span span = excerpt_.span(trim(line));
    const size_t start = excerpt_.offset(line);
    const bool continues = unknown_end_ > 0 && trim(excerpt_.text().substr(unknown_end_, start - unknown_end_)).empty();
    unknown_end_ = start + line.size();
    if (!continues) skip(span, "gpulint does not know this line of Slurm's output; the rest is judged");
  }

  void skip(Span span, std::string message) {
    Diagnostic& entry = diagnostics_.skip(Unread::unsupported, span, std::move(message));
    // One digest of the file serves all its entries.
    if (!has_digest_) entry.parts = {unread_part(span, excerpt_.text())};
    has_digest_ = true;
  }

  const Excerpt& excerpt_;
  Shown& shown_;
  Diagnostics& diagnostics_;
  std::string_view rest_;
  std::string_view last_line_;
  /// The line in hand is the last, and has no line end.
  bool is_unfinished_ = false;
  /// At most one of the two is open.
  ShownLines* section_ = nullptr;
  ShownLines* records_ = nullptr;
  /// Those of MPI and other plugins.
  ShownLines other_settings_;
  bool is_in_free_text_ = false;
  /// The open record has reached a key after which a cut loses nothing that decides who shares it.
  bool has_closing_key_ = false;
  /// The offset after the last line that was not understood.
  size_t unknown_end_ = 0;
  bool has_digest_ = false;
};

}  // namespace

Pair shown_pair(std::string_view key, std::string_view value, Span span) {
  Pair pair{.key = lower(key), .written_key = std::string(key), .value = "", .span = span, .value_span = {}};
  if (is_one_of(value, {"(null)", "N/A", "(null type)"})) return pair;
  while (pair.key == "gres" && contains(value, "(")) {
    pair.value += before(value, "(");
    value = after(after(value, "("), ")");
  }
  pair.value += value;
  return pair;
}

/// Notes and programs quote such output too, so at most a few lines of other text may come first.
bool is_shown_text(std::string_view text) {
  constexpr int lines_searched = 250;
  constexpr int most_other_lines = 5;
  if (text.starts_with("#!")) return false;
  std::string_view previous;
  int other_lines = 0;
  for (int number = 0; number < lines_searched && !text.empty() && other_lines <= most_other_lines; ++number) {
    if (is_table_heading(text)) return true;
    const std::string_view line = take_shown_line(text);
    if (is_only_ever_shown(line, previous)) return true;
    if (!trim(line).empty() && !contains(line, "=")) ++other_lines;
    previous = line;
  }
  return false;
}

void read_shown_text(const Excerpt& excerpt, Shown& shown, Diagnostics& diagnostics) {
  ShownTextReader(excerpt, shown, diagnostics).read();
}

}  // namespace gpulint::slurm
