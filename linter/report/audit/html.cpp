// One file, with no script and nothing to fetch.
#include "catalog/table.hpp"
#include "report/audit/outline.hpp"
#include "report/audit/pictures.hpp"
#include "report/escape.hpp"

namespace gpulint::report::pages {
namespace {

std::string html_of(const TextLine& line) {
  std::string html;
  for (const TextRun& run : line) {
    if (run.text.empty()) continue;
    const std::string text = markup_text(run.text);
    switch (run.style) {
      case TextRun::Style::plain: html += text; break;
      case TextRun::Style::strong: html += format("<b>{}</b>", text); break;
      case TextRun::Style::code: html += format("<code>{}</code>", text); break;
      case TextRun::Style::aside: html += format("<small>{}</small>", text); break;
      case TextRun::Style::badge: html += format(R"(<span class="badge {}">{}</span>)", run.target, text); break;
      case TextRun::Style::link: html += format(R"(<a href="#{}">{}</a>)", run.target, text); break;
      case TextRun::Style::anchor: html += format(R"(<span id="{}">{}</span>)", run.target, text); break;
    }
  }
  return html;
}

class HtmlPage : public Page {
 public:
  void heading(int level, const TextLine& title, std::string_view anchor) override {
    const std::string id = anchor.empty() ? "" : format(R"( id="{}")", anchor);
    body += format("<h{0}{1}>{2}</h{0}>\n", level, id, html_of(title));
  }
  void paragraph(const TextLine& line) override { body += format("<p>{}</p>\n", html_of(line)); }
  void table(const TextTable& table) override {
    body += format(R"(<table class="list {}"><thead><tr>)", table.kind);
    for (const std::string& head : table.heads) body += format(R"(<th scope="col">{}</th>)", markup_text(head));
    body += "</tr></thead><tbody>\n";
    for (const std::vector<Cell>& row : table.rows) {
      const bool is_footnote = row.size() == 1;
      body += "<tr>";
      for (const Cell& cell : row) {
        body += is_footnote ? format(R"(<td colspan="{}">)", table.heads.size()) : "<td>";
        for (const TextLine& line : cell) body += format("<div>{}</div>", html_of(line));
        body += "</td>";
      }
      body += "</tr>\n";
    }
    body += "</tbody></table>\n";
  }
  void verdict(const Verdict& verdict) override {
    const Wording words = wording(verdict.conclusion);
    body += format("<section class=\"verdict {}\">\n", name_of(verdict.conclusion));
    paragraph({badge(words), {" "}, strong(verdict.headline)});
    list(verdict.statements);
    if (!verdict.open_questions.empty()) paragraph(plain(open_questions_title));
    list(verdict.open_questions);
    body += "</section>\n";
  }
  void picture(const Grid& grid) override { body += draw(grid); }

  std::string body;

 private:
  void list(const Strings& items) {
    if (items.empty()) return;
    body += "<ul>\n";
    for (const std::string& item : items) body += format("<li>{}</li>\n", markup_text(item));
    body += "</ul>\n";
  }
};

}  // namespace
}  // namespace gpulint::report::pages

namespace gpulint::report {

std::string audit_html(const audit::Audit& audit) {
  pages::HtmlPage page;
  write_report(page, audit);
  return format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}, {}</title>
<style>
{}</style>
</head>
<body>
{}</body>
</html>
)",
                pages::report_title, markup_text(audit.options.date), catalog::embedded_file("audit.css"), page.body);
}

}  // namespace gpulint::report
