// What the bindings of jobs, books and paths share.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "calls.hpp"
#include "io/input.hpp"
#include "pricing/formats/pricing_file.hpp"

namespace warpdice::python {

/// JSON or a path, from a tuple of bytes and whether they are the path. It keeps the text that a book refers to.
class PricingDocument {
 public:
  explicit PricingDocument(nb::handle given);

  /// These need no GIL.
  io::PricingInput input(std::optional<io::JobKeys> market);
  io::JobKeys keys(io::JobKeys shared = {});

 private:
  template <class Parse>
  auto parse(const Parse& parse);

  std::string bytes_;
  bool is_path_;
  std::optional<io::Input> file_;
};

/// None for Python's None.
std::optional<io::JobKeys> job_keys_from(nb::handle document);

io::SamplingKeys sampling_from(const nb::dict& given);

/// Runs the work without the GIL, with the pricer that this thread keeps.
void with_kept_pricer(const Device& device, pricing::Precision precision,
                      const std::function<void(pricing::Pricer&)>& work);

/// The priced book, and the seed of the trades that have none of their own.
nb::tuple priced_book(const io::Book& book, const Device& device, pricing::Precision precision, const nb::dict& given);

}  // namespace warpdice::python
