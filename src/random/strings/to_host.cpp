#include <algorithm>

#include "random/output.hpp"
#include "random/strings/tables.hpp"
#include "runtime/gpus.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random {

void fill_through_gpu(Generator& generator, Span<char> out, const Strings& strings) {
  constexpr std::size_t kPieceBytes = std::size_t{16} << 20;
  constexpr std::size_t kLanes = 2;
  const std::size_t width = strings.width();
  Generator after = generator;
  after.discard(rows_of("strings", out.size(), width));

  detail::StringTables& tables = tables_of(strings);
  const std::scoped_lock lock(tables.lanes_mutex);
  const std::size_t piece = std::max<std::size_t>(kPieceBytes / width, 1) * width;
  const auto wait = [&] {
    for (const auto& lane : tables.lanes) {
      lane.queue.device().synchronize();
    }
  };
  try {
    Generator next = generator;
    for (std::size_t done = 0; done < out.size(); done += piece) {
      runtime::allow_interrupt();
      const std::size_t turn = done / piece % kLanes;
      auto& lane = turn < tables.lanes.size() ? tables.lanes[turn] : tables.lanes.emplace_back(strings.device(), piece);
      const Span<char> rows = lane.rows.span().subspan(0, std::min(piece, out.size() - done));
      next.fill(rows, strings);
      runtime::gpus_of(rows.device()).queue_copy(rows.device(), rows.data(), out.data() + done, rows.size());
    }
  } catch (...) {
    // No copy may still be on its way to the caller's memory.
    wait();
    throw;
  }
  wait();
  generator = after;
}

}  // namespace warpdice::random
