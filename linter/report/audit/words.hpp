// How an audit says things to a reader who is no engineer.
#pragma once

#include "report/views.hpp"

namespace gpulint::report::pages {

using namespace audit;

struct Wording {
  /// Fits a cell of a picture.
  const char* brief;
  const char* meaning;
  /// A colour, as a class of audit.css.
  const char* tone;
  /// Stands for `brief` in a crowded picture.
  const char* letter = "";
};

constexpr Wording no_wording{"", "", "blank"};
/// Stands for the value of a setting that is left to its default.
constexpr const char* unset_value = "(not set)";

Wording wording(Conclusion conclusion);
Wording wording(Status status);
Wording wording(ExceptionState state);
Wording wording(RegisterEntry::Kind kind);
/// Of a promise.
Wording wording(Passage verdict);
Wording wording(Wall wall);
/// Within one trust domain any wall will do, so it is not coloured as a danger.
Wording wording(Standing standing);
Wording wording(PoolAccess access);
/// What follows a picture's cell that is not proven.
const char* doubt_mark(Confidence confidence);

/// A stand-in is named as one.
std::string tenant_title(const Tenant& tenant);
/// "acme +3".
std::string group_title(const TenantGroup& group);
/// "4 nodes, A100-80GB".
std::string pool_facts(const Pool& pool);
std::string capitalized(std::string text);
/// Messages mark code with backticks, for a terminal.
std::string without_backticks(std::string_view text);
/// "a; b; c; and 4 more".
std::string some_of(const Strings& clauses);
/// Whether a dump was compared with some cluster. `--live` alone does not say so: its dump may be of no use.
bool saw_live_cluster(const Audit& audit);
/// What the report covers in time.
std::string period_of(const Audit& audit);
/// What keeps a control open, what its pass leaves out and what to ask for, a sentence each.
Strings control_notes(const ControlResult& control);
/// The part of the line that holds the value.
std::string value_found(const Location& location);

/// What files cannot show: a topic and a sentence.
std::vector<std::pair<std::string, std::string>> limits_of_method(const Audit& audit);

}  // namespace gpulint::report::pages
