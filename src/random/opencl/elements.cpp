// Fills whose draws are single values: contiguous ones by driver.cl, and all others by plain.cl.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "random/catalogue.hpp"
#include "random/opencl/launch.hpp"
#include "random/tables/count_table.hpp"
#include "random/tiling.hpp"

namespace warpdice::random::opencl {
namespace {

using runtime::opencl::Bytes;

/// As source.cl has it: the first attempt's keys for every round, and then those of the early attempts.
std::vector<detail::PhiloxKey> key_schedule(int sub_draws, const auto& key_of) {
  constexpr std::uint32_t kEarlyAttempts = 3;
  const auto count = static_cast<std::uint32_t>(sub_draws);
  std::vector<detail::PhiloxKey> keys;
  for (std::uint32_t sub_draw = 0; sub_draw < count; ++sub_draw) {
    const detail::PhiloxKey key = key_of(sub_draw, 0);
    for (std::uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
      keys.push_back(detail::round_key(key, round));
    }
  }
  for (std::uint32_t k = 0; k < kEarlyAttempts * count; ++k) {
    keys.push_back(key_of(k % count, k / count));
  }
  return keys;
}

/// Runs driver.cl on the program's source.
template <class T, class... Source>
void launch_tiles(const Launcher& launcher, Program program, Tiling tiling, const Draws<T>& draws, int sub_draws,
                  const auto& key_of, const Source&... source) {
  program.defines += fmt::format(" -DSUB_DRAWS={} -DREJECTS={:d} -DUNROLL={} -DMAX_ITEMS={}", sub_draws, tiling.rejects,
                                 tiling.unroll(), tiling.threads());
  const Kernel kernel = launcher.kernel(program, "fill", tiling.threads());
  const std::uint32_t steps = tiling.steps_for(draws.count);
  // Enough for any offset, since one that lives on the device is not known here.
  const std::uint64_t tiles = (draws.count - 1) / (steps * kernel.group_size() * tiling.group) + 2;
  const std::vector<detail::PhiloxKey> keys = key_schedule(sub_draws, key_of);
  launch(kernel, tiles, draws, steps, Bytes{keys.data(), keys.size() * sizeof keys[0]}, source...);
}

/// As operands.cl has it.
struct OperandNumbers {
  runtime::Fault fault;
  Number number[kMaxParameters];
  /// Of each array and of the elements' places, along the fastest axis.
  std::uint64_t stride[kMaxParameters], place_stride;
  std::int64_t type_min, type_max;
  DType dtype[kMaxParameters];
  bool is_reciprocal[kMaxParameters];
  DType out_dtype;
};

class ElementLauncher {
 public:
  ElementLauncher(const Launcher& launcher, const ElementRequest& request)
      : launcher_(launcher),
        request_(request),
        sampler_(*request.sampler),
        distribution_(distribution_of(sampler_)),
        is_f32_(works_in_f32(sampler_, request.target.dtype)) {}

  void run() const {
    const bool is_tiled =
        is_contiguous(request_) && !sampler_.is_compound && !runtime::is_half(runtime::code_of(request_.target.dtype));
    if (is_tiled && !request_.has_arrays) {
      sampler_.is_pick ? launch_picks() : launch_with_numbers();
    } else if (is_tiled && distribution_ != nullptr) {
      with_operands([&](const auto&... operands) {
        launch_tiled(sampler_program("random/opencl/sampler.cl", "", true), sampler_.traits, Cost::heavy, operands...);
      });
    } else {
      launch_plain();
    }
  }

 private:
  [[nodiscard]] std::string_view name() const { return launcher_.operation; }

  [[nodiscard]] bool any_array(const auto& predicate) const {
    return std::ranges::any_of(request_.operands,
                               [&](const Operand& operand) { return operand.array != nullptr && predicate(operand); });
  }

  /// Unless the kernel sets up its sampler itself, the host does.
  [[nodiscard]] Program sampler_program(std::string_view file, std::string_view suffix, bool sets_up) const {
    const Divides where = distribution_->divides;
    const bool divides = where == Divides::always || (where == Divides::in_setup && sets_up) ||
                         any_array([](const Operand& operand) { return operand.is_reciprocal; });
    const std::string defines = fmt::format(
        "-DSAMPLER={0}{1} -DDISTRIBUTION={0} -DPARAMETERS={2} -DIS_INTEGER={3:d} -DIS_PICK={4:d} -DHAS_ARRAYS={5:d} "
        "-DIS_WIDE={6:d}",
        name(), suffix, sampler_.parameters, sampler_.is_integer, sampler_.is_pick, sets_up, sampler_.is_wide);
    Program program =
        is_f32_ ? real_program<float>(file, defines, divides) : real_program<double>(file, defines, divides);
    program.needs_f64 =
        program.needs_f64 || any_array([](const Operand& operand) { return operand.dtype == DType::f64; });
    return program;
  }

  /// Calls use() with the arguments for OPERAND_PARAMETERS.
  void with_operands(const auto& use) const {
    OperandNumbers numbers{};
    numbers.fault = request_.fault;
    numbers.place_stride = request_.layout.stride[kPlace][0];
    numbers.type_min = request_.target.min;
    numbers.type_max = request_.target.max;
    numbers.out_dtype = request_.target.dtype;
    for (int k = 0; k < kMaxParameters; ++k) {
      const Operand& operand = request_.operands[k];
      check_aligned(name(), "a parameter array", operand.array, size_of(operand.dtype));
      numbers.number[k] = operand.number;
      numbers.stride[k] = request_.layout.stride[kFirstParameter + k][0];
      numbers.dtype[k] = operand.dtype;
      numbers.is_reciprocal[k] = operand.is_reciprocal;
      if (is_f32_) {
        // The host reads every value of an f32 kernel's fault as the bits of a float.
        numbers.fault.values[k] = std::bit_cast<double>(
            std::uint64_t{std::bit_cast<std::uint32_t>(static_cast<float>(numbers.fault.values[k]))});
      }
    }
    const auto& [first, second, third, fourth] = request_.operands;
    use(numbers, first.array, second.array, third.array, fourth.array,
        request_.has_arrays ? runtime::opencl::fault_slot(launcher_.device) : nullptr);
  }

  void launch_tiled(const Program& program, const SamplerTraits& traits, Cost cost, const auto&... source) const {
    const auto key_of = [&](std::uint32_t sub_draw, std::uint32_t attempt) {
      return (is_f32_ ? detail::sub_draw_key<float> : detail::sub_draw_key<double>)(request_.draws.seed, sampler_.kind,
                                                                                    sub_draw, attempt);
    };
    const unsigned group = is_f32_ || sampler_.is_integer ? 4 : 2;
    launch_tiles(launcher_, program, {group, traits.rejects, cost}, request_.draws, traits.sub_draws, key_of,
                 source...);
  }

  [[nodiscard]] Bytes setup() const { return {request_.setup.bytes, request_.setup.size}; }

  void launch_search(const CachedSearch& search) const {
    Program program = sampler_program("random/opencl/sampler.cl", "", false);
    program.defines += fmt::format(" -DTABLE_BITS={} -DUNDECIDED={}", CountTable::kBits, CountTable::kUndecided);
    const std::int32_t direction = search.origin.downwards != 0 ? -1 : 1;
    launch_tiled(program, sampler_.traits, Cost::light, setup(),
                 runtime::opencl::HostTable{{search.table.cell, sizeof search.table.cell}}, search.origin.origin,
                 direction);
  }

  void launch_with_numbers() const {
    // Fewer draws would not repay the table's copy to the device.
    constexpr std::uint64_t kMinDrawsForTable = 1U << 23;
    if (const auto search = request_.draws.count >= kMinDrawsForTable ? cached_search(request_) : std::nullopt) {
      launch_search(*search);
      return;
    }
    const SamplerTraits& traits = request_.has_shortcut ? sampler_.shortcut_traits : sampler_.traits;
    launch_tiled(sampler_program("random/opencl/sampler.cl", request_.has_shortcut ? "_shortcut" : "", false), traits,
                 cost_in(traits.costs, is_f32_), setup());
  }

  void launch_picks() const {
    const bool is_categorical = sampler_.number == kCategoricalSampler;
    const Program program{.file = "random/opencl/picks.cl",
                          .defines = fmt::format("-DPICK={} -DKIND={} -DIS_INTEGER=1 -DIS_{} -DHAS_FAST_PATH={:d}",
                                                 name(), static_cast<int>(sampler_.kind),
                                                 is_categorical                        ? "CATEGORICAL"
                                                 : sampler_.number == kIntegersSampler ? "INTEGERS"
                                                                                       : "THRESHOLD",
                                                 request_.has_shortcut)};
    const Cost cost = request_.has_shortcut ? Cost::light : Cost::heavy;
    if (is_categorical) {
      const auto table = setup_in<detail::AliasTable>(request_.setup);
      launch_tiled(program, sampler_.traits, cost, table.columns, table.size);
    } else {
      launch_tiled(program, sampler_.traits, cost, setup());
    }
  }

  void launch_plain() const {
    constexpr std::string_view kFile = "random/opencl/plain.cl";
    const bool is_categorical = sampler_.number == kCategoricalSampler;
    const Program program =
        distribution_ != nullptr
            ? sampler_program(kFile, "", true)
            : Program{.file = kFile,
                      .defines = fmt::format("-DPARAMETERS=2 -DHAS_ARRAYS={:d} -DIS_{}", request_.has_arrays,
                                             is_categorical                        ? "CATEGORICAL"
                                             : sampler_.number == kIntegersSampler ? "INTEGERS"
                                                                                   : "WORDS")};
    const auto table = is_categorical ? setup_in<detail::AliasTable>(request_.setup) : detail::AliasTable{};
    for (const std::uint64_t* const keys : {request_.seeds, request_.streams, request_.offsets}) {
      check_aligned(name(), "an array of the index", keys, sizeof *keys);
    }
    with_operands([&](const auto&... operands) {
      launch_each(launcher_.kernel(program), request_.draws.count, request_.draws, operands..., request_.layout,
                  request_.support, request_.seeds, request_.streams, request_.offsets,
                  setup_in<detail::IntegersSetup>(request_.setup), table.columns, table.size);
    });
  }

  const Launcher& launcher_;
  const ElementRequest& request_;
  const SamplerInfo& sampler_;
  const DistributionInfo* distribution_;
  bool is_f32_;
};

}  // namespace

void Launcher::operator()(const WordRequest& request) const {
  launch_tiles(*this, {.file = "random/opencl/words.cl", .defines = "-DIS_INTEGER=0"},
               {.group = 4, .rejects = false, .cost = Cost::memory}, request.draws, 1,
               [&](std::uint32_t, std::uint32_t) { return detail::seed_key(request.draws.seed); });
}

void Launcher::operator()(const ElementRequest& request) const { ElementLauncher(*this, request).run(); }

}  // namespace warpdice::random::opencl
