#include "report/audit/pictures.hpp"

#include <set>

#include "report/escape.hpp"

namespace gpulint::report::audit {
namespace {

void add_to_legend(Grid& grid, Wording words) {
  if (!any_of(grid.legend, [&](Wording each) { return std::string_view(each.brief) == words.brief; }))
    grid.legend.push_back(words);
}

void explain_marks(Grid& grid) {
  for (const auto& [confidence, note] :
       {std::pair(Confidence::likely,
                  "* Likely: a link is missing from the files, and nothing in them stands in the way."),
        std::pair(Confidence::possible, "? Possible: it takes something more that the files do not show.")}) {
    const Confidence wanted = confidence;
    const auto is_marked = [&](const Grid::Square& square) { return square.confidence == wanted; };
    if (any_of(grid.squares, [&](const auto& row) { return any_of(row, is_marked); }))
      grid.notes.insert(grid.notes.begin(), note);
  }
}

void add_row(Grid& grid, const Group& group) {
  grid.rows.push_back({group.name});
  grid.squares.emplace_back();
  if (group.tenants.size() == 1) return;
  Strings names;
  for (const Tenant* tenant : group.tenants) names.push_back(tenant_title(*tenant));
  if (grid.notes.empty()) grid.notes.emplace_back("Tenants that are alike here share a row:");
  grid.notes[0] += format(" {} is {}.", group.name, prose_list(names, 5));
}

/// Makes one last column of the pools that at most one tenant reaches, and one row of tenants that are then alike.
std::vector<ReachRow> fold_private_pools(const ClusterResult& cluster, std::vector<Grid::Head>& columns) {
  std::vector<size_t> visitors(columns.size());
  for (const ReachRow& row : cluster.reach) {
    for (size_t pool = 0; pool < visitors.size(); ++pool)
      visitors[pool] += row.pools[pool].arrives() ? row.group.tenants.size() : 0;
  }
  std::vector<Grid::Head> shared;
  for (size_t pool = 0; pool < visitors.size(); ++pool) {
    if (visitors[pool] > 1) shared.push_back(columns[pool]);
  }
  if (shared.size() + 1 >= columns.size()) return cluster.reach;
  shared.push_back(
      {"Unshared pools", format("{}, each reached by one tenant at most", columns.size() - shared.size())});
  columns = std::move(shared);

  std::vector<ReachRow> rows;
  for (const ReachRow& row : cluster.reach) {
    ReachRow& folded = rows.emplace_back(ReachRow{row.group});
    PoolAccess closest{Access::enforced};
    for (size_t pool = 0; pool < visitors.size(); ++pool) {
      if (visitors[pool] > 1) {
        folded.pools.push_back(row.pools[pool]);
      } else if (row.pools[pool].is_closer_than(closest)) {
        closest = row.pools[pool];
      }
    }
    folded.pools.push_back(closest);
  }
  return cluster.tenants.size() <= most_ungrouped ? rows : merge_alike(rows);
}

std::string head_html(const Grid::Head& head, const char* scope) {
  return format(R"(<th scope="{}"><span title="{}">{}</span>{}</th>)", scope, markup_text(head.name),
                markup_text(head.name),
                head.detail.empty() ? "" : format("<small>{}</small>", markup_text(head.detail)));
}

std::string draw_table(const Grid& grid) {
  const bool has_words = grid.has_room_for_words();
  std::string html = format(R"(<table class="grid {}"><thead><tr><td></td>)", has_words ? "worded" : "dense");
  for (const Grid::Head& column : grid.columns) html += head_html(has_words ? column : Grid::Head{column.name}, "col");
  html += "</tr></thead><tbody>\n";
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    html += "<tr>" + head_html(grid.rows[row], "row");
    for (const Grid::Square& square : grid.squares[row]) {
      html += has_words ? format(R"(<td class="{}">{}</td>)", square.words.tone, square.text())
                        : format(R"(<td class="{}" title="{}">{}{}</td>)", square.words.tone, square.text(),
                                 square.words.letter, doubt_mark(square.confidence));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table>\n";
}

/// One path for each colour, made of the runs of that colour in each row. Every few rows and columns are named.
std::string draw_map(const Grid& grid) {
  constexpr size_t margin = 130;
  constexpr size_t side = 560;
  constexpr size_t line = 14;
  const size_t height = std::min(side, grid.rows.size() * line);
  std::map<std::string, std::string> paths;
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    const std::vector<Grid::Square>& squares = grid.squares[row];
    for (size_t begin = 0, end = 0; begin < squares.size(); begin = end) {
      const std::string_view tone = squares[begin].words.tone;
      while (end < squares.size() && squares[end].words.tone == tone) ++end;
      paths[std::string(tone)] += format("M{} {}h{}v1H{}z", begin, row, end - begin, begin);
    }
  }
  std::string svg = format(R"(<svg class="map" role="img" aria-label="{}" viewBox="0 0 {} {}">)", grid.title,
                           margin + side, margin + height);
  svg += format(R"(<svg x="{0}" y="{0}" width="{1}" height="{2}" viewBox="0 0 {3} {4}" preserveAspectRatio="none">)",
                margin, side, height, grid.columns.size(), grid.rows.size());
  for (const auto& [tone, path] : paths) svg += format("<path class=\"{}\" d=\"{}\"/>\n", tone, path);
  svg += "</svg>";
  const auto label = [&](const std::vector<Grid::Head>& heads, size_t length, bool is_column) {
    const size_t step = (heads.size() * line + length - 1) / length;
    for (size_t i = 0; i < heads.size(); i += step) {
      const size_t along = margin + (2 * i + 1) * length / (2 * heads.size()) + 4;
      svg += is_column ? format("<text transform=\"translate({} {}) rotate(-90)\">", along, margin - 5)
                       : format(R"(<text x="{}" y="{}" text-anchor="end">)", margin - 5, along);
      svg += markup_text(heads[i].name) + "</text>\n";
    }
  };
  label(grid.columns, side, true);
  label(grid.rows, height, false);
  return svg +
         format(
             "</svg>\n<p><small>{} by {}, of which only some are named here. The JSON report has each.</small></p>\n",
             counted(grid.rows.size(), "row"), counted(grid.columns.size(), "column"));
}

}  // namespace

Grid wall_grid(const ClusterResult& cluster) {
  Grid grid{"The weakest wall between each two tenants"};
  std::set<Relation> relations;
  for (size_t one = 0; one < cluster.groups.size(); ++one) {
    add_row(grid, cluster.groups[one]);
    for (size_t other = 0; other < cluster.groups.size(); ++other) {
      Grid::Square& square = grid.squares.back().emplace_back();
      if (const Boundary* boundary = cluster.boundary(one, other)) {
        const Relation relation = boundary->relation;
        square = {wording(relation), relation.same_domain ? Confidence::proven : relation.confidence};
        relations.insert(relation.same_domain ? Relation{Wall::enforced, Confidence::proven, true} : relation);
      }
    }
  }
  grid.columns = grid.rows;
  for (const Relation relation : relations) add_to_legend(grid, wording(relation));
  explain_marks(grid);
  return grid;
}

Grid reach_grid(const ClusterResult& cluster) {
  Grid grid{"Which tenants reach which pools of GPU machines"};
  for (const Pool& pool : cluster.cluster->pools) grid.columns.push_back({pool.name, pool_facts(pool)});
  const std::vector<ReachRow> rows =
      grid.has_room_for_words() ? cluster.reach : fold_private_pools(cluster, grid.columns);
  std::set<PoolAccess> accesses;
  for (const ReachRow& row : rows) {
    add_row(grid, row.group);
    for (const PoolAccess access : row.pools) {
      grid.squares.back().push_back({wording(access), access.confidence});
      accesses.insert(access);
    }
  }
  for (const PoolAccess access : accesses) add_to_legend(grid, wording(access));
  if (!cluster.cluster->pools_complete) grid.notes.emplace_back("There may be GPU machines besides these.");
  explain_marks(grid);
  return grid;
}

std::string draw(const Grid& grid) {
  const bool is_map = !grid.has_room_for_names();
  std::string html = format("<figure class=\"{}\"><figcaption>{}</figcaption>\n",
                            grid.columns.size() <= 4 ? "narrow" : "wide", grid.title);
  html += is_map ? draw_map(grid) : draw_table(grid);
  html += "<dl class=\"legend\">";
  for (const Wording words : grid.legend) {
    const std::string letter =
        is_map || grid.has_room_for_words() || *words.letter == '\0' ? "" : format("{} = ", words.letter);
    html += format("<dt class=\"badge {}\">{}{}</dt><dd>{}</dd>\n", words.tone, letter, words.brief,
                   markup_text(words.meaning));
  }
  html += "</dl>\n";
  for (const std::string& note : grid.notes) html += format("<p><small>{}</small></p>\n", markup_text(note));
  return html + "</figure>\n";
}

}  // namespace gpulint::report::audit
