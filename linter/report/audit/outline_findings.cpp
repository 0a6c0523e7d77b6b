// The register of findings, the promises with their proofs, what was taken on trust, and the exceptions.
#include "report/audit/outline.hpp"
#include "report/proof.hpp"
#include "report/prose.hpp"

namespace gpulint::report::pages {
namespace {

/// A longer register gives only the first few entries of each rule.
constexpr size_t most_in_whole_register = 60;
constexpr size_t most_of_one_source = 5;
constexpr size_t most_promises = 20;
constexpr size_t most_assertions = 40;

/// "soc2 CC6.1, CC6.3; iso-27001 A.8.2", since a number alone does not say whose control it is.
std::string controls_in_brief(const RegisterEntry& entry) {
  std::string text;
  const catalog::Control* last = nullptr;
  for (const catalog::Control* control : entry.controls) {
    const bool is_same_framework = last != nullptr && last->framework == control->framework;
    if (last != nullptr) text += is_same_framework ? ", " : "; ";
    if (!is_same_framework) text += control->framework + " ";
    text += control->id;
    last = control;
  }
  return text;
}

std::vector<Cell> register_row(const Audit& audit, const RegisterEntry& entry) {
  Cell what{{strong(entry.object)}, plain(entry.text)};
  if (audit.clusters.size() > 1 && !entry.clusters.empty()) {
    what[0].push_back(aside(" in " + prose_list(entry.clusters)));
  }
  if (const Finding* finding = entry.finding) {
    for (const std::string& assumption : finding->assumptions()) {
      what.push_back({aside(format("{}: {}", capitalized(name_of(finding->confidence)), assumption))});
    }
    if (finding->suppression) {
      what.push_back({aside("Accepted: " + finding->suppression->reason)});
    } else if (!finding->help.empty()) {
      what.push_back({aside("Fix: " + finding->help)});
    }
  }
  if (!entry.controls.empty()) what.push_back({aside("Controls: " + controls_in_brief(entry))});
  Cell found = found_at(audit, entry.location);
  if (entry.finding != nullptr) found.push_back({aside("rule " + entry.source)});
  return {{{strong(entry.id)}, {badge(wording(entry.kind))}}, what, found};
}

Cell proof_of(const Audit& audit, const PromiseResult& result) {
  Cell proof;
  if (const std::optional<ProvenPair>& pair = result.failure) {
    proof.push_back(plain(format("{} {} get onto pool {}.", pair->tenant->name,
                                 pair->verdict == Passage::open ? "can" : "may", pair->pool->name)));
    for (const OpenDoubt& doubt : open_doubts(pair->doubts)) proof.push_back({aside(doubt.text)});
  } else if (result.pairs == 0) {
    proof.push_back(plain("The files show no tenant of another trust domain that could be on one machine with it."));
  } else {
    proof.push_back(plain(format("No way in was found for {} of tenant and pool, whatever is submitted.",
                                 counted(result.pairs, "pair"))));
  }
  if (result.promise.gap != ProofGap::none) proof.push_back(plain(capitalized(gap_in_words(result.promise.gap)) + "."));
  add_proof_lines(proof, audit, result.evidence);
  return proof;
}

Cell text_or_aside(const std::string& text, const char* otherwise) {
  if (text.empty()) return {TextLine{aside(otherwise)}};
  return {plain(text)};
}

std::vector<Cell> exception_row(const ExceptionResult& exception, const Audit& audit) {
  Cell state{TextLine{badge(wording(exception.state))}, TextLine{aside(counted(exception.findings, "finding"))}};
  for (const std::string& flag : exception.flags) state.push_back({{capitalized(flag), TextRun::Style::badge, "bad"}});
  std::vector<Cell> row{state};
  append(row, terms_cells(audit, exception.terms));
  return row;
}

}  // namespace

std::vector<Cell> terms_cells(const Audit& audit, const ExceptionTerms& terms) {
  TextLine source{place(audit, terms.location)};
  if (terms.is_inline) source.push_back(aside(" (inline comment)"));
  const Cell what{TextLine{code(terms.rule)}, plain(terms.target), source};
  return {what, text_or_aside(terms.reason, "none given"), text_or_aside(terms.approver, "none named"),
          text_or_aside(terms.expires, "never")};
}

void write_register(Page& page, const Audit& audit) {
  page.heading(2, plain("Findings"), "findings");
  if (audit.findings.empty()) return page.paragraph(plain("There is none."));
  std::map<RegisterEntry::Kind, size_t> kinds;
  std::map<std::pair<RegisterEntry::Kind, std::string_view>, size_t> met;
  TextTable table{"register", {"Id", "Finding", "Found"}};
  for (const RegisterEntry& entry : audit.findings) {
    ++kinds[entry.kind];
    const bool has_room = ++met[{entry.kind, entry.source}] <= most_of_one_source;
    if (has_room || audit.findings.size() <= most_in_whole_register) table.rows.push_back(register_row(audit, entry));
  }
  std::string legend;
  for (const auto& [kind, count] : kinds) {
    legend += format("{} ({}): {}. ", wording(kind).brief, count, wording(kind).meaning);
  }
  page.paragraph({aside(legend + "An id stays the same from one report to the next.")});
  page.table(table);
  if (table.rows.size() == audit.findings.size()) return;
  page.paragraph({aside(format("These are the first {} of each kind. The JSON report lists all {}.", most_of_one_source,
                               audit.findings.size()))});
}

void write_promises(Page& page, const Audit& audit) {
  page.heading(2, plain("Promises"), "promises");
  if (audit.promises.empty() && audit.unplaced_promises.empty()) {
    return page.paragraph(
        plain("The policy reserves no machines for a tenant, and asks no stronger isolation for any."));
  }
  page.paragraph(
      plain("What the policy promises about who is alone where, judged against all that tenants could submit."));
  TextTable table{"walls", {"Promise", "Result", "Proof"}};
  for (const PromiseResult& each : at_most(most_promises, audit.promises)) {
    const Cell promise{plain(promise_in_words(each.promise)),
                       {aside(cluster_title(*each.cluster))},
                       {place(audit, locate(each.promise.span()))}};
    table.rows.push_back({promise, Cell{TextLine{badge(wording(each.promise.verdict))}}, proof_of(audit, each)});
  }
  for (const Evidence& each : at_most(most_promises, audit.unplaced_promises)) {
    const Cell promise{plain(each.text), {place(audit, locate(each.span))}};
    table.rows.push_back(
        {promise, Cell{TextLine{badge(wording(Passage::unknown))}}, Cell{plain("There is nothing to judge.")}});
  }
  page.table(table);
  write_remainder(page, audit.promises.size() + audit.unplaced_promises.size(), table.rows.size(), "promise");
}

void write_assertions(Page& page, const Audit& audit) {
  page.heading(2, plain("Assertions"), "assertions");
  if (audit.assertions.empty()) {
    page.paragraph(plain("Nothing was taken on trust from a policy."));
  } else {
    page.paragraph(
        plain("The audited party states these, and they were taken on trust. If one is wrong, so may be any wall or "
              "pass here."));
    TextTable table{"assertions", {"Taken on trust", "Stated at", "To verify it, ask for"}};
    for (const Assertion& each : at_most(most_assertions, audit.assertions)) {
      const Cell stated{TextLine{code(each.key)}, TextLine{place(audit, locate(each.claim.span))}};
      table.rows.push_back({Cell{plain(each.claim.text)}, stated, Cell{plain(each.verify)}});
    }
    page.table(table);
    write_remainder(page, audit.assertions.size(), most_assertions, "assertion");
  }
  if (audit.assumptions.empty()) return;
  TextTable assumed{"assumed", {"Assumed by the proofs, since no file can show it"}};
  for (const std::string& each : at_most(most_assertions, audit.assumptions)) {
    assumed.rows.push_back({Cell{plain(each)}});
  }
  page.table(assumed);
  write_remainder(page, audit.assumptions.size(), most_assertions, "assumption");
}

void write_exceptions(Page& page, const Audit& audit) {
  page.heading(2, plain("Exceptions"), "exceptions");
  if (audit.exceptions.empty()) {
    const bool were_read = audit.options.honours_exceptions;
    page.paragraph(plain(were_read ? "None is recorded." : "Exceptions were ignored for this report."));
    return;
  }
  TextTable table{"exceptions", {"State", "Rule and object", "Reason", "Approver", "Expires"}};
  for (const ExceptionResult& each : audit.exceptions) table.rows.push_back(exception_row(each, audit));
  page.table(table);
}

}  // namespace gpulint::report::pages
