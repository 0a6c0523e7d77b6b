// Slurm's three grammars.
#include "slurm/accounts.hpp"
#include "slurm/files/hostlist.hpp"
#include "slurm/files/syntax.hpp"
#include "source/limits.hpp"
#include "targets.hpp"

namespace gpulint::fuzz {

void slurm_text(const SourceFile& file) {
  require(slurm::mask_template(file.text).text.size() == file.text.size(), "masking keeps every offset");
  for (const slurm::Line& line : slurm::read_text(Excerpt(file)).lines) {
    for (const Span span : {line.span, line.error.span, line.include.span, line.cut_quote}) require_printable(span);
    for (const slurm::Pair& pair : line.pairs) {
      require(!pair.key.empty(), "a pair has a key");
      require(pair.span.begin < pair.value_span.begin && pair.value_span.end == pair.span.end, "a value ends its pair");
    }
  }
}

void hostlist(const SourceFile& file) {
  const slurm::Hostlist list({file.text, Excerpt(file).span(file.text)});
  require(list.size() <= limits::hosts, "the host limit holds");
  // Expanding the largest lists takes nearly all the time, and reaches no more code.
  if (list.size() > 2000) return;
  const Strings names = list.names();
  require(names.size() == list.size(), "the size is known before expanding");
  require(slurm::compact_hostlist(names).empty() == names.empty(), "names can be put into a sentence");
}

void account_dump(const SourceFile& file) {
  Diagnostics diagnostics;
  const slurm::Accounts dump = slurm::read_accounts(Excerpt(file), diagnostics);
  require(!slurm::is_account_dump(file.text) || !file.text.empty(), "an empty file is no dump");
  for (const auto& entry : dump.accounts) {
    require(dump.lineage(entry.first).size() <= dump.accounts.size() + 1, "a cycle of parents ends");
    require(dump.qos_of(entry.first).has_value(), "a dumped account has a list of QOS");
    require_printable(entry.second.span);
  }
  if (const slurm::Limit* limit = dump.any_limit()) require_printable(limit->span);
}

}  // namespace gpulint::fuzz
