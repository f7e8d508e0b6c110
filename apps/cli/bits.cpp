#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "commands.hpp"
#include "run.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {

void run_bits(const BitsOptions& options) {
  if (options.engine != "philox") {
    fail("--engine must be philox, got '{}'", options.engine);
  }
  Run run(options.run, {.dtype = io::Dtype::u32, .plain_format = io::Format::bin, .prints_values = true});
  Generator generator(run.seed(), run.stream(), run.offset());
  run.write_values({{"engine", options.engine}, {"dtype", "u32"}},
                   [&](const Device& where, void* out, std::size_t count) {
                     generator.fill(Span(where, static_cast<std::uint32_t*>(out), count));
                   },
                   {});
  run.finish({}, "");
}

}  // namespace warpdice::cli
