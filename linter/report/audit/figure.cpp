// Draws a grid as an HTML figure.
#include "report/audit/pictures.hpp"
#include "report/escape.hpp"

namespace gpulint::report::pages {
namespace {

constexpr size_t most_narrow_columns = 4;

// The measures of a map, in the units of its SVG. The margins at the top and the left hold the names.
constexpr size_t map_margin = 130;
constexpr size_t map_side = 560;
constexpr size_t name_height = 14;
constexpr size_t name_gap = 5;
/// From the middle of a line of text down to its baseline.
constexpr size_t baseline_offset = 4;

std::string head_html(const Grid::Head& head, const char* scope) {
  std::string html = format(R"(<th scope="{0}"><span title="{1}">{1}</span>)", scope, markup_text(head.name));
  if (!head.detail.empty()) html += format("<small>{}</small>", markup_text(head.detail));
  return html + "</th>";
}

std::string square_html(const Grid::Square& square, bool has_words) {
  if (has_words) return format(R"(<td class="{}">{}</td>)", square.words.tone, square.text());
  return format(R"(<td class="{}" title="{}">{}{}</td>)", square.words.tone, square.text(), square.words.letter,
                doubt_mark(square.confidence));
}

std::string draw_table(const Grid& grid) {
  const bool has_words = grid.has_room_for_words();
  std::string html = format(R"(<table class="grid {}"><thead><tr><td></td>)", has_words ? "worded" : "dense");
  for (const Grid::Head& column : grid.columns) html += head_html(has_words ? column : Grid::Head{column.name}, "col");
  html += "</tr></thead><tbody>\n";
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    html += "<tr>" + head_html(grid.rows[row], "row");
    for (const Grid::Square& square : grid.squares[row]) html += square_html(square, has_words);
    html += "</tr>\n";
  }
  return html + "</tbody></table>\n";
}

/// One path for each colour, with a rectangle for each run of that colour in a row. A square is one unit wide.
std::string map_paths(const Grid& grid) {
  std::map<std::string_view, std::string> path_of_tone;
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    const std::vector<Grid::Square>& squares = grid.squares[row];
    size_t begin = 0;
    while (begin < squares.size()) {
      const std::string_view tone = squares[begin].words.tone;
      size_t end = begin + 1;
      while (end < squares.size() && squares[end].words.tone == tone) ++end;
      path_of_tone[tone] += format("M{} {}h{}v1H{}z", begin, row, end - begin, begin);
      begin = end;
    }
  }
  std::string svg;
  for (const auto& [tone, path] : path_of_tone) svg += format("<path class=\"{}\" d=\"{}\"/>\n", tone, path);
  return svg;
}

struct MapName {
  /// Where its baseline is, along the edge.
  size_t position;
  std::string markup;
};

/// Every few names, as many as fit an edge of this length, each at the middle of its row or column.
std::vector<MapName> names_along(const std::vector<Grid::Head>& heads, size_t length) {
  const size_t step = (heads.size() * name_height + length - 1) / length;
  std::vector<MapName> names;
  for (size_t i = 0; i < heads.size(); i += step) {
    const size_t middle = (2 * i + 1) * length / (2 * heads.size());
    names.push_back({map_margin + middle + baseline_offset, markup_text(heads[i].name)});
  }
  return names;
}

/// An inner SVG stretches the squares over the map, and the outer one holds the names at their true size.
std::string draw_map(const Grid& grid) {
  const size_t height = std::min(map_side, grid.rows.size() * name_height);
  std::string svg = format(R"(<svg class="map" role="img" aria-label="{}" viewBox="0 0 {} {}">)", grid.title,
                           map_margin + map_side, map_margin + height);
  svg += format(R"(<svg x="{0}" y="{0}" width="{1}" height="{2}" viewBox="0 0 {3} {4}" preserveAspectRatio="none">)",
                map_margin, map_side, height, grid.columns.size(), grid.rows.size());
  svg += map_paths(grid) + "</svg>";

  constexpr size_t edge = map_margin - name_gap;
  for (const MapName& name : names_along(grid.columns, map_side)) {
    svg += format("<text transform=\"translate({} {}) rotate(-90)\">{}</text>\n", name.position, edge, name.markup);
  }
  for (const MapName& name : names_along(grid.rows, height)) {
    svg += format("<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>\n", edge, name.position, name.markup);
  }
  svg += "</svg>\n";
  return svg + format("<p><small>{} by {}, of which only some are named here. The JSON report has each.</small></p>\n",
                      counted(grid.rows.size(), "row"), counted(grid.columns.size(), "column"));
}

std::string draw_legend(const Grid& grid) {
  const bool has_letters = grid.has_room_for_names() && !grid.has_room_for_words();
  std::string html = "<dl class=\"legend\">";
  for (const Wording words : grid.legend) {
    std::string term = words.brief;
    if (has_letters && *words.letter != '\0') term = format("{} = {}", words.letter, words.brief);
    html += format("<dt class=\"badge {}\">{}</dt><dd>{}</dd>\n", words.tone, term, markup_text(words.meaning));
  }
  return html + "</dl>\n";
}

}  // namespace

std::string draw(const Grid& grid) {
  const char* width = grid.columns.size() <= most_narrow_columns ? "narrow" : "wide";
  std::string html = format("<figure class=\"{}\"><figcaption>{}</figcaption>\n", width, grid.title);
  html += grid.has_room_for_names() ? draw_table(grid) : draw_map(grid);
  html += draw_legend(grid);
  for (const std::string& note : grid.notes) html += format("<p><small>{}</small></p>\n", markup_text(note));
  return html + "</figure>\n";
}

}  // namespace gpulint::report::pages
