// Text for tests to read: long runs, and files in memory.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "source/file_system.hpp"
#include "source/memory_files.hpp"

namespace gpulint::test {

inline std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t count = 0; count < times; ++count) all += text;
  return all;
}

/// Contents by path from the repository's root.
using Texts = std::map<std::string, std::string>;

/// The files, in a repository at /repo.
inline MemoryFiles in_memory(const Texts& texts) {
  MemoryFiles memory;
  for (const auto& [path, text] : texts) memory.files["/repo/" + path] = text;
  return memory;
}

}  // namespace gpulint::test
