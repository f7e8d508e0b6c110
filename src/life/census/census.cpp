#include "warpdice/life/census.hpp"

#include <chrono>

#include "life/census/state.hpp"
#include "life/formats/census_file.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

Counts joined_counts(runtime::Team& team, Counts own) {
  if (team.size() == 1) {
    return own;
  }
  return io::read_counts(team.join(io::counts_text(own)));
}

}  // namespace

CensusDevices devices_for(const Device& device) {
  const Device chosen = without_automatic_opencl(device);
  if (chosen.backend() != Backend::cpu && chosen.backend() != Backend::cuda) {
    fail("census: the device must be the CPU or a CUDA GPU, got {}", chosen.name());
  }
  return {chosen, chosen.backend() == Backend::cpu ? chosen : Device::cpu()};
}

void Census::State::run_round(const CensusDevices& devices, std::uint64_t soups) {
  using Clock = std::chrono::steady_clock;
  constexpr double kSecondsInRound = 0.5;
  constexpr double kMaxGrowth = 16;
  const std::uint64_t first = searcher.options().soup.stream.value;
  if (soups > ~std::uint64_t{0} - first - counts.soups) {
    fail("census: the streams must stay below 2^64, got {} soups from stream {}", soups, first + counts.soups);
  }
  runtime::Team& team = devices.team;
  const std::uint64_t min_round = 4 * static_cast<std::uint64_t>(devices.cpu.threads());
  // Each rank takes a share that suits its own speed.
  std::uint64_t start = counts.soups;
  std::uint64_t own = 0;
  const std::vector<std::uint64_t> rounds = team.of_each(round_ = std::max(round_, min_round));
  const std::uint64_t all = std::accumulate(rounds.begin(), rounds.end(), std::uint64_t{0});
  for (unsigned rank = 0; rank <= team.rank(); ++rank) {
    start += own;
    const auto fair = static_cast<std::uint64_t>((__uint128_t{soups} * rounds[rank] + all - 1) / all);
    own = std::min({rounds[rank], fair, counts.soups + soups - start});
  }
  const Clock::time_point began = Clock::now();
  Counts found = searcher.search(devices.device, devices.cpu, first + start, own);
  if (own == round_) {
    const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
    round_ = static_cast<std::uint64_t>(static_cast<double>(own) * std::min(kSecondsInRound / seconds, kMaxGrowth));
  }
  counts.add(joined_counts(team, std::move(found)));
}

void Census::State::run(const CensusDevices& devices, std::uint64_t soups, const std::function<void()>& after_round) {
  for (const std::uint64_t start = counts.soups; counts.soups - start < soups;) {
    run_round(devices, soups - (counts.soups - start));
    if (after_round) {
      after_round();
    }
  }
}

Census::Census(const CensusOptions& options) : state_(std::make_unique<State>(options)) {}
Census::~Census() = default;
Census::Census(Census&&) noexcept = default;
Census& Census::operator=(Census&&) noexcept = default;

Census::State& Census::state() const {
  if (!state_) {
    fail("Census: it has been moved from");
  }
  return *state_;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes what the state holds
void Census::run(const Device& device, std::uint64_t soups, const std::function<void()>& after_round) {
  state().run(devices_for(device), soups, after_round);
}

const CensusOptions& Census::options() const { return state().searcher.options(); }
std::uint64_t Census::soups() const { return state().counts.soups; }

CensusResult Census::result() const {
  const Counts& counts = state().counts;
  CensusResult result{counts.soups, counts.extinct, counts.growing, counts.unsettled};
  for (const auto& [code, counted] : counts.objects) {
    result.objects.push_back(counted);
  }
  std::ranges::sort(result.objects, {}, [](const CountedObject& each) {
    return std::tuple(~each.sightings.count, each.object.population, std::string_view(each.object.code));
  });
  return result;
}

}  // namespace warpdice::life
