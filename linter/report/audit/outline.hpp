// The order and words of the report for people, which HTML and Markdown each set in their own way.
#pragma once

#include "report/audit/pictures.hpp"

namespace gpulint::report::pages {

/// A run of plain text. Only a `Page` escapes it.
struct TextRun {
  enum class Style : uint8_t { plain, strong, code, aside, badge, link };
  std::string text{};
  Style style = Style::plain;
  /// A badge's tone, or the name of an anchor.
  std::string target{};
};

using TextLine = std::vector<TextRun>;
using Cell = std::vector<TextLine>;

struct TextTable {
  /// Its class in audit.css.
  const char* kind;
  /// Empty ones make no head row, where the format allows.
  Strings heads;
  /// A row of one cell, where there are more heads, is a footnote to the row above.
  std::vector<std::vector<Cell>> rows{};
};

class Page {
 public:
  virtual ~Page() = default;
  virtual void heading(int level, const TextLine& title, std::string_view anchor) = 0;
  virtual void paragraph(const TextLine& line) = 0;
  virtual void table(const TextTable& table) = 0;
  virtual void verdict(const Verdict& verdict) = 0;
  virtual void picture(const Grid& grid) = 0;
};

constexpr const char* report_title = "GPU tenancy audit";
constexpr const char* open_questions_title = "Left open:";
constexpr size_t most_change_rows = 40;
constexpr size_t short_commit_length = 12;

inline TextRun strong(std::string text) { return {std::move(text), TextRun::Style::strong}; }
inline TextRun code(std::string text) { return {std::move(text), TextRun::Style::code}; }
inline TextRun aside(std::string text) { return {std::move(text), TextRun::Style::aside}; }
inline TextRun badge(Wording words) { return {words.brief, TextRun::Style::badge, words.tone}; }
inline TextLine plain(std::string text) { return {TextRun{std::move(text)}}; }
inline TextRun place(const Audit& audit, const Location& location) {
  if (location.path.empty()) return aside("");
  return aside(format("{}:{}", audit.path(location.path), location.line));
}

inline Cell found_at(const Audit& audit, const Location& location) {
  return {{code(value_found(location))}, {place(audit, location)}};
}

/// A wall as one side of a comparison has it. That side may lack a tenant, or have both in one domain.
inline Cell wall_or_none(std::optional<Wall> wall) {
  return {TextLine{wall ? badge(wording(*wall)) : aside("no such pair")}};
}
/// Rule and object, reason, approver and expiry.
std::vector<Cell> terms_cells(const Audit& audit, const ExceptionTerms& terms);
/// The first few lines of a proof, each once.
void add_proof_lines(Cell& cell, const Audit& audit, const std::vector<Evidence>& proof);

/// Says how many of `count` items are left out, if any are.
void write_remainder(Page& page, size_t count, size_t shown, std::string_view noun);

void write_report(Page& page, const Audit& audit);

/// The sections of the report that have files of their own.
void write_register(Page& page, const Audit& audit);
void write_promises(Page& page, const Audit& audit);
void write_assertions(Page& page, const Audit& audit);
void write_exceptions(Page& page, const Audit& audit);
void write_sharing(Page& page, const Audit& audit);
void write_walls(Page& page, const Audit& audit);
void write_live(Page& page, const Audit& audit);
void write_period(Page& page, const Audit& audit);
void write_tenants(Page& page, const Audit& audit);
void write_controls(Page& page, const Audit& audit);
void write_evidence(Page& page, const Audit& audit);

/// What was examined: files, and perhaps dumps.
std::string method_of(const Audit& audit);

}  // namespace gpulint::report::pages
