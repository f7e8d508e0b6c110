// A census, or a ranking of rules, as text, CSV and JSON.
#pragma once

#include <span>
#include <string>

#include "cli/common/report.hpp"
#include "warpdice/life/census.hpp"

namespace warpdice::cli {

struct CensusTables {
  /// For people. It leaves out the end of a long list.
  std::string text;
  std::string csv;
  Record record;
};

CensusTables tables_of(const life::CensusOptions& options, const life::CensusResult& result);
CensusTables tables_of(const life::CensusOptions& options, std::span<const life::RuleCensus> ranking);

}  // namespace warpdice::cli
