// What a Strings holds, and the parts of its fills.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string_view>
#include <vector>

#include "random/request.hpp"
#include "runtime/download.hpp"
#include "warpdice/random.hpp"
#include "warpdice/strings.hpp"

namespace warpdice {

struct detail::StringTables {
  StringShape shape;
  std::vector<std::uint32_t> letters;
  Buffer<std::uint32_t> letters_on_device;

  /// Where a GPU makes strings for the host. They are kept for the next fill.
  struct Lane {
    runtime::OwnQueue queue;
    Buffer<char> rows;
    Lane(const Device& device, std::size_t bytes) : queue(device), rows(queue.device(), bytes) {}
  };
  std::mutex lanes_mutex;
  std::deque<Lane> lanes;

  StringTables(const Device& device, const StringOptions& options);
};

namespace random {

StringRequest checked(Span<char> out, const Strings& strings);

/// Throws if Park and Miller's one short sequence does not have these strings.
void check_engine_has(const Strings& strings, Stream stream, std::uint64_t offset, std::uint64_t count);

/// Has the strings' GPU make them piece by piece, while earlier pieces travel to the host.
void fill_through_gpu(Generator& generator, Span<char> out, const Strings& strings);

/// The part of a row that is the string.
std::string_view string_in(const Strings& strings, const char* row);

}  // namespace random
}  // namespace warpdice
