// Keeps text from scanned files text, in each kind of output.
#pragma once

#include "source/text.hpp"

namespace gpulint::report {

/// For HTML and XML, in elements and in quoted attributes.
std::string markup_text(std::string_view text);
/// For Markdown, in a paragraph or a table cell: no links, tags, mentions or formatting.
std::string markdown_text(std::string_view text);
/// For a terminal or a job's log: no control characters, and no workflow command.
std::string terminal_text(std::string_view text);

}  // namespace gpulint::report
