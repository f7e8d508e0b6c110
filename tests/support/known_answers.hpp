// Reads the files under known_answers/. It needs neither GoogleTest nor the library.
#pragma once

#include <cstdint>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "cases.hpp"

namespace warpdice::testing {

/// The lines of a file that are no comments.
inline std::vector<std::string> known_answer_lines(const std::string& name) {
  std::ifstream file(std::string(WARPDICE_KNOWN_ANSWERS) + "/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && line[0] != '#') {
      lines.push_back(line);
    }
  }
  if (lines.empty()) {
    throw std::runtime_error("no known answers in " + name);
  }
  return lines;
}

/// 64-bit FNV-1a of the values' bytes.
template <class T>
std::uint64_t digest(const std::vector<T>& values) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (std::size_t k = 0; k < values.size() * sizeof(T); ++k) {
    hash = (hash ^ bytes[k]) * 0x100000001b3;
  }
  return hash;
}

struct KnownDraws {
  std::string line;
  Case what;
  bool is_f32 = false;
  Position position;
  std::size_t count = 0;
  std::uint64_t digest = 0;
};

inline std::vector<KnownDraws> known_draws() {
  std::vector<KnownDraws> rows;
  for (const std::string& line : known_answer_lines("samplers_v1.txt")) {
    KnownDraws row;
    row.line = line;
    std::string name;
    std::string dtype;
    std::istringstream words(line);
    words >> name >> dtype >> row.what.first >> row.what.second >> row.position.seed >> row.position.stream >>
        row.position.offset >> row.count >> std::hex >> row.digest;
    if (!words) {
      throw std::runtime_error("cannot read the known answer: " + line);
    }
    row.what.kind = kind_named(name);
    row.is_f32 = dtype == "f32";
    rows.push_back(row);
  }
  return rows;
}

}  // namespace warpdice::testing
