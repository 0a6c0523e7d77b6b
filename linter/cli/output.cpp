#include "cli/output.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "report/escape.hpp"
#include "source/file_system.hpp"
#include "source/format.hpp"
#include "source/writing.hpp"

namespace gpulint::cli {
namespace {

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

void write_output(const std::string& path, std::string_view content) {
  const bool to_file = !path.empty() && path != "-";
  try {
    if (to_file) {
      write_file(path, content);
    } else {
      write_standard_output(content);
    }
  } catch (const FileError& error) {
    throw UsageError(format("cannot write {}: {}", to_file ? path : "to standard output", error.what()));
  }
}

void tell(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void tell_line(std::string_view line) { tell(report::terminal_text(line) + "\n"); }

bool wants_colour() {
  return environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb" &&
         isatty(STDOUT_FILENO) != 0;
}

}  // namespace gpulint::cli
