// The results of one battery on one subject, as the CSV file that a run resumes from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "batteries.hpp"

namespace warpdice::quality {

/// The file's first line: its format's version, and what was tested.
std::string heading_of(const Battery& battery, const Subject& subject);

/// The header and the rows, without the first line.
std::string to_table(const std::vector<Statistic>& statistics);
std::vector<Statistic> from_table(const Battery& battery, std::string_view text);

std::string to_file(const std::string& heading, const std::vector<Statistic>& statistics);

/// Refuses a file with another heading, whose results would be mixed with these.
std::vector<Statistic> read_results(const std::string& path, const Battery& battery, const std::string& heading);

/// How many statistics passed, and a line for each that did not.
std::string summary_of(const Battery& battery, const std::vector<Statistic>& statistics);

}  // namespace warpdice::quality
