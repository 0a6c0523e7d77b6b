#include "report/audit/outline.hpp"
#include "report/audit/pictures.hpp"
#include "report/escape.hpp"

namespace gpulint::report::pages {
namespace {

/// Stars next to a blank would be shown as stars, so blanks at either end stay outside them.
std::string in_bold(const std::string& text) {
  const size_t begin = text.find_first_not_of(' ');
  if (begin == std::string::npos) return text;
  const size_t end = text.find_last_not_of(' ') + 1;
  return format("{}**{}**{}", text.substr(0, begin), text.substr(begin, end - begin), text.substr(end));
}

/// Code is set as plain text, since no fence is safe against every name inside a table.
std::string markdown_of(const TextLine& line) {
  std::string markdown;
  for (const TextRun& run : line) {
    if (run.text.empty()) continue;
    const std::string text = markdown_text(run.style == TextRun::Style::code ? run.text : without_backticks(run.text));
    const bool is_bold = run.style == TextRun::Style::strong || run.style == TextRun::Style::badge;
    markdown += is_bold ? in_bold(text) : text;
  }
  return markdown;
}

class MarkdownPage : public Page {
 public:
  void heading(int level, const TextLine& title, std::string_view /*anchor*/) override {
    block(std::string(static_cast<size_t>(level), '#') + " " + markdown_of(title));
  }
  void paragraph(const TextLine& line) override { block(markdown_of(line)); }
  void table(const TextTable& table) override {
    Strings heads;
    for (const std::string& head : table.heads) heads.push_back(markdown_text(head));
    Strings rows{table_row(heads), table_row(Strings(heads.size(), "---"))};
    for (const std::vector<Cell>& row : table.rows) {
      Strings cells;
      for (const Cell& cell : row) {
        Strings lines;
        for (const TextLine& line : cell) lines.push_back(markdown_of(line));
        std::erase(lines, "");
        cells.push_back(join(lines, "<br>"));
      }
      cells.resize(heads.size());
      rows.push_back(table_row(cells));
    }
    block(join(rows, "\n"));
  }
  void verdict(const Verdict& verdict) override {
    paragraph({strong(format("{}. {}", wording(verdict.conclusion).brief, verdict.headline))});
    list(verdict.statements);
    if (!verdict.open_questions.empty()) paragraph(plain(open_questions_title));
    list(verdict.open_questions);
  }
  void picture(const Grid& grid) override {
    paragraph({strong(grid.title)});
    if (!grid.has_room_for_names()) {
      paragraph(plain("Too wide for a table: the HTML report draws it, and the JSON report lists it."));
      return;
    }
    TextTable squares{"", {""}};
    for (const Grid::Head& column : grid.columns) {
      squares.heads.push_back(column.detail.empty() ? column.name : format("{} ({})", column.name, column.detail));
    }
    for (size_t row = 0; row < grid.rows.size(); ++row) {
      squares.rows.push_back({Cell{TextLine{strong(grid.rows[row].name)}}});
      for (const Grid::Square& square : grid.squares[row]) squares.rows.back().push_back({plain(square.text())});
    }
    table(squares);
    Strings legend;
    for (const Wording words : grid.legend) legend.push_back(format("{}: {}.", words.brief, words.meaning));
    append(legend, grid.notes);
    list(legend);
  }

  std::string body;

 private:
  static std::string table_row(const Strings& cells) { return format("| {} |", join(cells, " | ")); }
  void block(const std::string& text) {
    if (!body.empty()) body += '\n';
    body += text + '\n';
  }
  void list(const Strings& items) {
    Strings lines;
    for (const std::string& item : items) lines.push_back("- " + markdown_text(without_backticks(item)));
    if (!lines.empty()) block(join(lines, "\n"));
  }
};

}  // namespace
}  // namespace gpulint::report::pages

namespace gpulint::report {

std::string audit_markdown(const audit::Audit& audit) {
  pages::MarkdownPage page;
  write_report(page, audit);
  return std::move(page.body);
}

}  // namespace gpulint::report
