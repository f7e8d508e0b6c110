// Checks each declaration as it comes.
#include "warpdice/plan/program.hpp"

#include <atomic>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "plan/listing.hpp"
#include "runtime/fail.hpp"
#include "runtime/messages.hpp"
#include "warpdice/plan/pack.hpp"

namespace warpdice::plan {
namespace {

constexpr Bytes kMaxAlignment = Bytes{1} << 30;
constexpr std::size_t kMaxNames = 1U << 26;

using runtime::excerpt;

void check_new_name(const std::unordered_set<std::string>& names, const std::string& name, std::string_view what) {
  if (name.empty() || names.size() == kMaxNames) {
    fail("plan: {} number {} {}", what, names.size() + 1, name.empty() ? "needs a name" : "is one too many");
  }
  if (names.contains(name)) {
    fail("plan: the name '{}' is given to more than one {}", excerpt(name), what);
  }
}

/// Returns the arrays' numbers, without repeats.
std::vector<Index> numbers_of(const Listing& listing, const std::vector<AnyArray>& arrays, std::string_view user) {
  std::vector<Index> numbers(arrays.size());
  std::ranges::transform(arrays, numbers.begin(), [&](AnyArray array) { return listing.number_of(array, user); });
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers;
}

/// Returns why the two cannot be swapped, or an empty string.
std::string fault_of_pair(const Listing& listing, Index a, Index b) {
  const Declared& one = listing.arrays[a];
  const Declared& other = listing.arrays[b];
  if (one.root != a || other.root != b) {
    return "a view cannot trade places; swap its base";
  }
  if (one.storage == other.storage) {
    return "they have the same room";
  }
  if (one.range != other.range) {
    return fmt::format("they have {} and {} bytes", one.range.size(), other.range.size());
  }
  const bool are_free = one.partner == kNone && other.partner == kNone;
  return are_free || one.partner == b ? "" : "an array can trade places with only one other";
}

}  // namespace

struct Program::Draft {
  Listing listing;
  std::unordered_set<std::string> array_names, step_names;
  std::unordered_map<std::string, Index> blocks;
  /// The loops that are being written.
  std::vector<Index> open{0};
  Bytes total = 0;

  Index add(Step step) {
    check_new_name(step_names, step.name, "statement");
    if (step.cost && (!std::isfinite(*step.cost) || *step.cost < 0)) {
      fail("plan: statement '{}': its cost must be finite and at least 0, got {}", excerpt(step.name), *step.cost);
    }
    step_names.insert(step.name);
    step.parent = open.back();
    step.end = listing.step_count() + 1;
    for (const Index loop : open) {
      listing.steps[loop].end = step.end;
      listing.steps[loop].has_effects |= step.has_effects;
    }
    listing.steps.push_back(std::move(step));
    return listing.step_count() - 1;
  }

  AnyArray add(Declared array) {
    array_names.insert(array.name);
    listing.arrays.push_back(std::move(array));
    return listing.handle_of(static_cast<Index>(listing.arrays.size() - 1));
  }
};

Program::Program() : draft_(std::make_unique<Draft>()) {
  static std::atomic<std::uint64_t> programs = 0;
  listing().identity = ++programs;
  listing().steps.push_back({.name = "", .kind = Kind::loop, .end = 1, .loop = 0});
  listing().loops.push_back({.trips = 1});
}

Program::~Program() = default;
Program::Program(Program&& other) noexcept = default;
Program& Program::operator=(Program&& other) noexcept = default;

Listing& Program::listing() const {
  if (!draft_) {
    fail("plan: this program was moved from");
  }
  return draft_->listing;
}

AnyArray Program::declare(std::string name, detail::Element element, std::uint64_t count, const ArrayOptions& options) {
  std::vector<Storage>& storages = listing().storages;
  check_new_name(draft_->array_names, name, "array");
  if (!std::has_single_bit(options.alignment) || options.alignment > kMaxAlignment) {
    fail("plan: array '{}': its alignment must be a power of two up to 2^30, got {}", excerpt(name), options.alignment);
  }
  // Half the packer's limit leaves room for padding.
  if (count > (kMaxBytes / 2 - draft_->total) / element.size) {
    fail("plan: array '{}': with its {} elements, the arrays add up to more than 2^59 bytes", excerpt(name), count);
  }
  const Bytes bytes = count * element.size;
  draft_->total += bytes;
  auto number = static_cast<Index>(storages.size());
  number = options.block.empty() ? number : draft_->blocks.try_emplace(options.block, number).first->second;
  Storage& storage = number == storages.size() ? storages.emplace_back() : storages[number];
  storage = {std::max(storage.bytes, bytes), std::max<Bytes>({storage.alignment, options.alignment, element.alignment}),
             storage.arrays + 1};
  return draft_->add(
      Declared{std::move(name), element, static_cast<Index>(listing().arrays.size()), {0, bytes}, number});
}

AnyArray Program::declare_view(std::string name, detail::Element element, AnyArray base, std::uint64_t first,
                               std::optional<std::uint64_t> count) {
  const Index number = listing().number_of(base, name);
  const Declared& whole = listing().arrays[number];
  check_new_name(draft_->array_names, name, "array");
  const Bytes elements = whole.range.size() / element.size;
  if (!count && (whole.range.size() % element.size != 0 || whole.range.start % element.alignment != 0)) {
    fail("plan: view '{}': the bytes of {} do not make whole, aligned elements of {}", excerpt(name),
         listing().array_name(number), element.size);
  }
  if (count && (first > elements || *count > elements - first)) {
    fail("plan: slice '{}': {} elements from {} on do not fit in the {} of {}", excerpt(name), *count, first, elements,
         listing().array_name(number));
  }
  Bytes& alignment = listing().storages[listing().root_of(number).storage].alignment;
  alignment = std::max<Bytes>(alignment, element.alignment);
  const Range range =
      Range{0, count.value_or(elements) * element.size}.shifted(whole.range.start + first * element.size);
  return draft_->add(Declared{std::move(name), element, whole.root, range});
}

void Program::input(AnyArray array) { listing().steps[0].writes.push_back(listing().number_of(array, "input")); }
void Program::output(AnyArray array) { listing().outputs.push_back(listing().number_of(array, "output")); }

void Program::add(Statement statement) {
  const bool is_pure = statement.is_pure.value_or(!statement.action || statement.cost);
  if (!is_pure && statement.cost) {
    fail("plan: statement '{}' has a cost, so it may run again and must be pure", excerpt(statement.name));
  }
  Step step{.name = statement.name,
            .reads = numbers_of(listing(), statement.reads, statement.name),
            .writes = numbers_of(listing(), statement.writes, statement.name),
            .action = std::move(statement.action),
            .has_effects = !is_pure,
            .may_overwrite = numbers_of(listing(), statement.may_overwrite, statement.name),
            .cost = statement.cost};
  for (const Index array : step.may_overwrite) {
    if (!std::ranges::binary_search(step.reads, array)) {
      fail("plan: statement '{}' lists {} in may_overwrite, but does not read it", excerpt(step.name),
           listing().array_name(array));
    }
  }
  if (statement.writes.empty()) {
    step.may_overwrite.clear();
  } else {
    step.result = listing().number_of(statement.writes.front(), step.name);
  }
  draft_->add(std::move(step));
}

void Program::copy(std::string name, AnyArray from, AnyArray to, std::optional<double> cost) {
  const Index source = listing().number_of(from, name);
  const Index target = listing().number_of(to, name);
  const auto bytes = [&](Index array) { return listing().arrays[array].range.size(); };
  if (bytes(source) != bytes(target)) {
    fail("plan: copy '{}': {} has {} bytes, and {} has {}", excerpt(name), listing().array_name(source), bytes(source),
         listing().array_name(target), bytes(target));
  }
  draft_->add(Step{.name = std::move(name), .kind = Kind::copy, .reads = {source}, .writes = {target}, .cost = cost});
}

void Program::loop(Loop loop, const std::function<void()>& body) {
  Listing& all = listing();
  if (draft_->open.size() > kMaxNesting || (loop.trips && loop.goes_on) || !body) {
    fail("plan: loop '{}' {}", excerpt(loop.name),
         draft_->open.size() > kMaxNesting ? fmt::format("is nested more than {} deep", kMaxNesting)
                                           : (body ? "has both a count of trips and a condition" : "needs a body"));
  }
  Repetition repetition{loop.trips, std::move(loop.goes_on)};
  std::unordered_set<Index> swapped;
  for (const auto& [first, second] : loop.swaps) {
    const Index a = all.number_of(first, loop.name);
    const Index b = all.number_of(second, loop.name);
    const std::string fault = swapped.insert(std::min(a, b)).second ? fault_of_pair(all, a, b) : "one is listed twice";
    if (!fault.empty()) {
      fail("plan: loop '{}' cannot swap {} and {}: {}", excerpt(loop.name), all.array_name(a), all.array_name(b),
           fault);
    }
    all.arrays[a].partner = b;
    all.arrays[b].partner = a;
    repetition.swaps.push_back(std::min(a, b));
  }
  draft_->open.push_back(draft_->add(Step{.name = loop.name,
                                          .kind = Kind::loop,
                                          .reads = numbers_of(all, loop.reads, loop.name),
                                          .loop = static_cast<Index>(all.loops.size()),
                                          .has_effects = repetition.goes_on != nullptr}));
  all.loops.push_back(std::move(repetition));
  try {
    body();
  } catch (...) {
    draft_->open.pop_back();
    throw;
  }
  draft_->open.pop_back();
}

std::vector<Index> Listing::body_of(Index loop) const {
  std::vector<Index> body;
  for (Index step = loop + 1; step < steps[loop].end; step = steps[step].end) {
    body.push_back(step);
  }
  return body;
}

Index Listing::number_of(AnyArray array, std::string_view user) const {
  if (array.program_ != identity || array.number_ >= arrays.size()) {
    fail("plan: '{}' was given an array that is not of this program", excerpt(user));
  }
  return array.number_;
}

AnyArray Listing::handle_of(Index array) const {
  AnyArray handle;
  handle.program_ = identity;
  handle.number_ = array;
  return handle;
}

std::string Listing::step_name(Index step) const {
  if (step == 0 || step == step_count()) {
    return step == 0 ? "the list of inputs" : "the list of outputs";
  }
  return fmt::format("{} '{}'", steps[step].kind == Kind::loop ? "loop" : "statement", excerpt(steps[step].name));
}

std::string Listing::array_name(Index array) const { return fmt::format("'{}'", excerpt(arrays[array].name)); }

}  // namespace warpdice::plan
