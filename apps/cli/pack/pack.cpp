// `warpdice pack`.
#include "plan/pack/pack.hpp"

#include "cli/common/files/result_files.hpp"
#include "cli/pack/options.hpp"
#include "cli/plan/planning.hpp"
#include "plan/formats/arena_chart.hpp"
#include "plan/formats/buffer_table.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

std::string verdict_on(const plan::Packing& packing) {
  return fmt::format("height {}, lower bound {}: {}", packing.height, packing.lower_bound,
                     packing.is_optimal() ? "optimal" : "not proved optimal");
}

std::vector<plan::Placement> boxes_of(std::span<const plan::Request> requests, const plan::Packing& packing) {
  std::vector<plan::Placement> boxes;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    for (const plan::Slab& slab : plan::slabs_of(requests[k])) {
      boxes.push_back(
          {requests[k].name, packing.offsets[k] + slab.bottom, slab.top - slab.bottom, false, slab.lower, slab.upper});
    }
  }
  return boxes;
}

}  // namespace

void run_pack(const PackOptions& options) {
  const plan::PackOptions pack_options{.capacity = options.capacity, .time_limit = options.common.time_limit};
  ResultFiles output(options.common, {".csv"});
  const io::BufferTable table = io::read_buffer_table(options.common.file);
  const plan::Packing packing = plan::pack(table.requests, pack_options);

  Record summary{{"outcome", std::string(to_string(packing.outcome))},
                 {"buffers", std::uint64_t{table.requests.size()}},
                 {"height", packing.height},
                 {"lower_bound", packing.lower_bound},
                 {"optimal", packing.is_optimal()}};
  if (options.capacity) {
    summary.push_back({"capacity", *options.capacity});
  }
  if (packing.outcome != plan::Outcome::fits) {
    output.write_failure(summary);
    if (packing.outcome == plan::Outcome::impossible) {
      fail<Error>("no packing fits in {}: it is proved that they need at least {}", options.capacity.value_or(0),
                  packing.lower_bound);
    }
    fail<Error>("the time limit ran out before a fit in {} was found or ruled out; the best has {}",
                options.capacity.value_or(0), verdict_on(packing));
  }
  if (output.wants_plot()) {
    output.plot(io::to_svg({.title = fmt::format("{} buffers", table.requests.size()),
                            .subtitle = verdict_on(packing),
                            .time_name = "time",
                            .boxes = boxes_of(table.requests, packing),
                            .height = packing.height}));
  }
  const auto as_table = [&] {
    if (table.formulas > 0) {
      say("an apostrophe now leads the text that a spreadsheet would run as a formula");
    }
    return table.with_offsets(packing.offsets);
  };
  output.write(as_table, summary, [&] {
    Record offsets;
    for (const plan::Request& request : table.requests) {
      offsets.push_back({request.name, packing.offsets[offsets.size()]});
    }
    return Record{{"offsets", std::move(offsets)}};
  });
  if (!options.common.json) {
    say(verdict_on(packing));
  }
}

}  // namespace warpdice::cli
