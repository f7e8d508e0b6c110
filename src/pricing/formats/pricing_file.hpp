// What to price, as a file has it: one job, or a book of trades.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pricing/formats/book.hpp"
#include "pricing/formats/job_keys.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::io {

/// The PDE for two factors.
struct GridJob {
  pricing::LocalVolatility model;
  std::vector<double> strikes;
  pricing::Right right;
  std::optional<pricing::Grid> grid;
};

struct Book {
  JobKeys shared;
  std::unique_ptr<BookReader> trades;
};

struct PricingSource {
  /// It must outlive a book.
  std::string_view text;
  /// Empty if the text is from no file.
  std::string path = {};
  /// For the files that the text names.
  NamedFiles::Read read = NamedFiles::read_text;
};

using PricingInput = std::variant<JobKeys, GridJob, Book>;

/// The text's keys are laid over `market`. This checks the form, and leaves the values to the pricer.
PricingInput parse_pricing_input(const PricingSource& source, std::optional<JobKeys> market = std::nullopt);

/// A JSON object with any of a job's keys, laid over `keys`.
JobKeys parse_job_keys(const PricingSource& source, JobKeys keys = {});

}  // namespace warpdice::io
