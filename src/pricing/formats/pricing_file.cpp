#include "pricing/formats/pricing_file.hpp"

#include <filesystem>

#include "io/input.hpp"
#include "pricing/formats/book_file.hpp"

namespace warpdice::io {
namespace pricing_file {
namespace {

constexpr std::size_t kMaxJobBytes = std::size_t{64} << 20, kMaxBookBytes = std::size_t{1} << 30;

void check_size(std::string_view text, std::size_t most) {
  if (text.size() > most) {
    fail("the file may have at most {} MiB, got {} bytes", most >> 20, text.size());
  }
}

/// Empty for a blank text.
std::string_view first_mark(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()), 1);
}

bool is_table(const PricingSource& source) {
  const std::string extension = std::filesystem::path(source.path).extension();
  const std::string_view mark = first_mark(source.text);
  return !same_letters(extension, ".json") && !mark.empty() && mark != "{" &&
         (same_letters(extension, ".csv") || (mark != "[" && mark != "/"));
}

void read_keys(const Json& object, NamedFiles& files, JobKeys& keys, std::string_view further_key) {
  object.require_version(1);
  for (const Json& member : object.members()) {
    if (!is_job_key(member.key()) && member.key() != further_key) {
      refuse_unknown_key(member);
    }
  }
  keys.read(object, files);
}

bool is_grid_job(const Json& file) {
  if (file.find("spots") || file.find("contract") || file.find("script") || file.find("surface")) {
    return false;
  }
  const auto model = choice_in<ModelName>(file, "model", kModelNames);
  return model ? model == ModelName::local_volatility : file.find("alpha") || file.find("strikes");
}

GridJob grid_job_of(const Json& file) {
  file.require_version(1);
  refuse_gaps(file);
  file.allow_only({"model", "spot", "maturity", "alpha", "nu", "beta", "strikes", "right", "grid", "method", "today",
                   "day_count", "version"});
  if (const auto method = file.find("method")) {
    choice_of<bool>(*method, "auto|automatic,pde");
  }
  Times times;
  times.read_calendar(file);
  GridJob job{.model = {file.at("spot").real(), times.of(file.at("maturity"), "the options have expired"),
                        file.at("alpha").real(), file.at("nu").real(), file.at("beta").real()},
              .strikes = reals_of(file.at("strikes")),
              .right = choice_in<pricing::Right>(file, "right", kRights).value_or(pricing::Right::call),
              .grid = {}};
  if (const auto grid = file.find("grid")) {
    grid->allow_only({"x", "y", "times", "width"});
    const pricing::Grid usual;
    if (grid->find("x") || grid->find("y") || grid->find("times") || grid->find("width")) {
      job.grid = {count_in(*grid, "x").value_or(usual.x), count_in(*grid, "y").value_or(usual.y),
                  count_in(*grid, "times").value_or(usual.times), real_in(*grid, "width")};
    }
  }
  return job;
}

}  // namespace
}  // namespace pricing_file

PricingInput parse_pricing_input(const PricingSource& source, std::optional<JobKeys> market) {
  using namespace pricing_file;
  const bool has_market = market.has_value();
  JobKeys keys = std::move(market).value_or(JobKeys());
  NamedFiles files(source.path, source.read);
  check_size(source.text, kMaxBookBytes);
  if (is_table(source)) {
    return Book{std::move(keys), table_book(source.text, std::move(files))};
  }
  if (first_mark(source.text) != "[" && source.text.find(R"("trades")") == std::string_view::npos) {
    check_size(source.text, kMaxJobBytes);
  }
  auto document = std::make_unique<JsonDocument>(source.text);
  const Json file = document->root();
  if (const std::optional<Json> trades = file.is_list() ? file : file.find("trades")) {
    if (file.is_object()) {
      read_keys(file, files, keys, "trades");
    }
    return Book{std::move(keys), json_book(std::move(document), *trades, std::move(files))};
  }
  if (is_grid_job(file)) {
    if (has_market) {
      fail("a market does not go with the PDE for two factors, whose job has its own model");
    }
    return grid_job_of(file);
  }
  // A trade that is taken out of a book may keep its id.
  read_keys(file, files, keys, "id");
  return keys;
}

JobKeys parse_job_keys(const PricingSource& source, JobKeys keys) {
  pricing_file::check_size(source.text, pricing_file::kMaxJobBytes);
  const JsonDocument document(source.text);
  NamedFiles files(source.path, source.read);
  pricing_file::read_keys(document.root(), files, keys, "id");
  return keys;
}

}  // namespace warpdice::io
