// Array programs: arrays, and statements that say which of them they read and write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "warpdice/span.hpp"

namespace warpdice::plan {

namespace detail {
struct Listing;
struct Machine;

struct Element {
  std::uint32_t size, alignment;
  bool is_real;
};

template <class T>
  requires std::is_trivially_copyable_v<T>
inline constexpr Element kElementOf{sizeof(T), alignof(T), std::is_floating_point_v<T> && sizeof(T) <= 8};

template <class T>
Span<T> typed(const Span<std::byte>& bytes) {
  return {bytes.device(), reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}
}  // namespace detail

/// How deep loops may nest.
inline constexpr std::size_t kMaxNesting = 32;

/// An array or a view of one program, whatever its type.
class AnyArray {
 public:
  AnyArray() = default;

 private:
  friend struct detail::Listing;

  std::uint64_t program_ = 0;
  std::uint32_t number_ = 0;
};

template <class T>
class Array : public AnyArray {
 public:
  Array() = default;

 private:
  friend class Program;
  explicit Array(AnyArray any) : AnyArray(any) {}
};

struct ArrayOptions {
  /// In bytes. It must be a power of two.
  std::uint64_t alignment = 256;
  /// Arrays of one block start at the same offset, so writing one destroys the others.
  std::string block = {};
};

/// What a statement gets while it runs. Asking for an array that it did not declare throws.
class Context {
 public:
  /// The device that the statement must use. Its stream may differ from the runner's.
  [[nodiscard]] const Device& device() const;

  /// The number of the innermost loop's current trip, from 0.
  [[nodiscard]] std::uint64_t trip() const { return trip_; }

  template <class T>
  [[nodiscard]] Span<const T> read(Array<T> array) const {
    return detail::typed<const T>(find(array, false));
  }

  template <class T>
  [[nodiscard]] Span<T> write(Array<T> array) const {
    return detail::typed<T>(find(array, true));
  }

 private:
  friend struct detail::Machine;
  Context(const detail::Machine& machine, std::uint32_t step, std::uint64_t trip)
      : machine_(&machine), step_(step), trip_(trip) {}

  [[nodiscard]] Span<std::byte> find(AnyArray array, bool writes) const;

  const detail::Machine* machine_;
  std::uint32_t step_;
  std::uint64_t trip_;
};

struct Statement {
  std::string name;
  std::vector<AnyArray> reads = {};
  /// An array that is written but not read is overwritten whole. To write a part, declare a slice, or read the array
  /// too.
  std::vector<AnyArray> writes = {};
  /// The work itself. Planning does not need it, and running does.
  std::function<void(const Context&)> action = {};
  /// A pure statement depends on nothing but its reads, and changes nothing but its writes, so the planner may move it.
  /// The others keep their order among themselves, since they may share something else, such as a generator. By default
  /// a statement is pure only if it has a cost, or has no action.
  std::optional<bool> is_pure = {};
  /// Reads whose place the result, which is the first of `writes`, may take. The action must then work when both start
  /// at the same address. The result is never put in the place of a smaller array.
  std::vector<AnyArray> may_overwrite = {};
  /// A statement with a cost, in any unit, is pure, and may run again so that the plan fits a capacity.
  std::optional<double> cost = {};
};

struct Loop {
  std::string name;
  /// The number of trips. Without one, `goes_on` decides before each trip, from the arrays in `reads`.
  std::optional<std::uint64_t> trips = {};
  std::function<bool(const Context&)> goes_on = {};
  std::vector<AnyArray> reads = {};
  /// Double buffers: after each trip the two arrays of a pair trade places, as by std::swap.
  std::vector<std::pair<AnyArray, AnyArray>> swaps = {};
};

/// Arrays and statements in their written order. Names must be unique among the arrays, and among the statements. It
/// can be moved but not copied.
class Program {
 public:
  Program();
  ~Program();
  Program(Program&& other) noexcept;
  Program& operator=(Program&& other) noexcept;

  template <class T = std::byte>
  Array<T> array(std::string name, std::uint64_t count, const ArrayOptions& options = {}) {
    return Array<T>(declare(std::move(name), detail::kElementOf<T>, count, options));
  }

  /// Another name for the same bytes: a transpose, a reshape or another type.
  template <class T>
  Array<T> view(std::string name, AnyArray base) {
    return Array<T>(declare_view(std::move(name), detail::kElementOf<T>, base, 0, std::nullopt));
  }

  template <class T>
  Array<T> slice(std::string name, Array<T> base, std::uint64_t first, std::uint64_t count) {
    return Array<T>(declare_view(std::move(name), detail::kElementOf<T>, base, first, count));
  }

  /// Declares that the array holds data at the start. Its memory may be reused after its last use.
  void input(AnyArray array);

  /// Declares that the array must hold its data at the end.
  void output(AnyArray array);

  void add(Statement statement);

  /// Adds a copy, byte for byte. The planner may remove it, and have `from` built in the place of `to`.
  void copy(std::string name, AnyArray from, AnyArray to, std::optional<double> cost = {});

  /// Adds a loop around the statements that `body` adds. An array that is used only there is new in each trip.
  void loop(Loop loop, const std::function<void()>& body);

 private:
  friend const detail::Listing& listing_of(const Program& program) { return program.listing(); }

  [[nodiscard]] detail::Listing& listing() const;
  AnyArray declare(std::string name, detail::Element element, std::uint64_t count, const ArrayOptions& options);
  AnyArray declare_view(std::string name, detail::Element element, AnyArray base, std::uint64_t first,
                        std::optional<std::uint64_t> count);

  struct Draft;
  std::unique_ptr<Draft> draft_;
};

}  // namespace warpdice::plan
