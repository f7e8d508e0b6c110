// Array programs as JSON.
#pragma once

#include <string>

#include "warpdice/plan/program.hpp"

namespace warpdice::io {

plan::Program parse_program(std::string_view text);
plan::Program read_program(const std::string& path);

}  // namespace warpdice::io
