// `warpdice tridiag`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/common/device_choice.hpp"
#include "cli/common/files/destination.hpp"
#include "cli/tridiag/options.hpp"
#include "io/input.hpp"
#include "runtime/fail.hpp"
#include "tridiagonal/formats/systems.hpp"
#include "tridiagonal/jobs.hpp"
#include "tridiagonal/residual.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::cli {
namespace {

using tridiagonal::Method;
using tridiagonal::Status;

struct Verdict {
  Status status;
  Method method;
};

template <class T>
struct Solution {
  std::array<std::vector<T>, 4> arrays;
  std::vector<T> x;
  /// For each system, in the order of the file.
  std::vector<Verdict> verdicts;
};

/// Throws if rounding to f32 would wipe out, or overflow, a row of a matrix or a whole right-hand side.
void check_fits_f32(const io::Systems& file, bool periodic) {
  const auto check = [](double size) {
    if (std::isnormal(size) && !std::isnormal(static_cast<float>(size))) {
      fail("f32 cannot hold {}; use --dtype f64, or scale the system", size);
    }
  };
  const auto& [lower, diag, upper, rhs] = file.arrays;
  for (const io::Systems::System& system : file.systems) {
    double rhs_size = 0;
    for (std::size_t k = system.first, end = k + system.rows; k < end; ++k) {
      check(std::max({k > system.first || periodic ? std::abs(lower[k]) : 0, std::abs(diag[k]),
                      k + 1 < end || periodic ? std::abs(upper[k]) : 0}));
      rhs_size = std::max(rhs_size, std::abs(rhs[k]));
    }
    check(rhs_size);
  }
}

/// Solves the systems of one size together.
template <class T>
Solution<T> solve(const Device& device, io::Systems& file, Method method, bool periodic) {
  Solution<T> solution{.arrays = {}, .x = {}, .verdicts = std::vector<Verdict>(file.systems.size())};
  std::vector<Buffer<T>> copies;
  std::vector<Span<const T>> there;
  for (std::size_t k = 0; k < 4; ++k) {
    const std::vector<double> given = std::move(file.arrays.at(k));
    const std::vector<T>& array = solution.arrays.at(k) = std::vector<T>(given.begin(), given.end());
    there.push_back(device.backend() == Backend::cpu ? Span<const T>(array)
                                                     : Span<const T>(copies.emplace_back(device, array)));
  }
  std::map<std::size_t, std::vector<std::size_t>> by_size;
  for (std::size_t system = 0; system < file.systems.size(); ++system) {
    by_size[file.systems[system].rows].push_back(system);
  }

  tridiagonal::Solver solver;
  Buffer<T> x(device, there[0].size());
  for (const auto& [rows, systems] : by_size) {
    const auto layout = tridiagonal::Layout::contiguous(rows, systems.size());
    const auto part = [first = file.systems[systems.front()].first, &layout](auto all) {
      return all.subspan(first, layout.extent());
    };
    Buffer<Status> statuses(device, systems.size());
    solver.solve({part(there[0]), part(there[1]), part(there[2]), layout, periodic}, part(there[3]), part(x.span()),
                 {.method = method, .status = statuses.span()});
    for (std::size_t k = 0; const Status status : statuses.to_vector()) {
      const bool was_pivoted = status == Status::pivoted || (status >= Status::singular && method == Method::automatic);
      solution.verdicts[systems[k++]] = {status, was_pivoted ? Method::pivoting : solver.first_method()};
    }
  }
  solution.x = x.to_vector();
  return solution;
}

std::string name_of(const io::Systems& file, std::size_t system) {
  return file.systems[system].name.empty() ? std::to_string(system) : file.systems[system].name;
}

template <class T>
Record summary_of(const io::Systems& file, const Solution<T>& solution, bool periodic) {
  tridiagonal::Residual worst{};
  std::map<Method, std::uint64_t> uses;
  std::vector<Record> failures;
  for (std::size_t system = 0; system < file.systems.size(); ++system) {
    const auto [status, method] = solution.verdicts[system];
    ++uses[method];
    if (!is_solved(status)) {
      failures.push_back({{"system", name_of(file, system)}, {"status", std::string(to_string(status))}});
      continue;
    }
    const auto part = [&](const std::vector<T>& all) {
      return std::span(all).subspan(file.systems[system].first, file.systems[system].rows);
    };
    const auto& [lower, diag, upper, rhs] = solution.arrays;
    const auto own =
        tridiagonal::residual_of<T>({part(lower), part(diag), part(upper), part(rhs), periodic}, part(solution.x));
    worst = {std::max(worst.largest, own.largest), std::max(worst.backward_error, own.backward_error)};
  }
  std::string methods;
  Record counts;
  for (const auto& [method, count] : uses) {
    methods += fmt::format("{}{}", methods.empty() ? "" : "+", to_string(method));
    counts.push_back({std::string(to_string(method)), count});
  }
  return {{"systems", std::uint64_t{file.systems.size()}},
          {"rows", std::uint64_t{solution.x.size()}},
          {"dtype", fmt::format("f{}", 8 * sizeof(T))},
          {"method", methods},
          {"systems_by_method", counts},
          {"residual", worst.largest},
          {"backward_error", worst.backward_error},
          {"failures", failures}};
}

/// Throws if any system has no solution.
void name_failures(const io::Systems& file, const std::vector<Verdict>& verdicts) {
  constexpr std::size_t kMaxNamed = 10;
  std::string named;
  std::size_t count = 0;
  for (std::size_t system = 0; system < verdicts.size(); ++system) {
    if (!is_solved(verdicts[system].status) && count++ < kMaxNamed) {
      named += fmt::format("{}system {} {}", named.empty() ? "" : "; ", io::excerpt(name_of(file, system)),
                           tridiagonal::describe_failure(verdicts[system].status));
    }
  }
  if (count > 0) {
    fail<Error>("{}{}. {} unknowns are nan", named,
                count > kMaxNamed ? fmt::format("; {} more failed", count - kMaxNamed) : "",
                count > 1 ? "Their" : "Its");
  }
}

template <class T>
void run_in(const TridiagOptions& options) {
  Destination destination(options.run, io::Format::csv, true);
  // Copying to a GPU takes longer than solving on the CPU.
  const Device device = device_of(options.run, {.repays_gpu = false});
  io::Systems file = io::read_systems(options.file, {options.periodic, options.decimal});
  if (options.dtype == DType::f32) {
    check_fits_f32(file, options.periodic);
  }
  const Solution<T> solution = solve<T>(device, file, options.method, options.periodic);

  std::vector<T> reordered(file.places.size());
  std::ranges::transform(file.places, reordered.begin(), [&](std::size_t place) { return solution.x[place]; });
  const bool has_summary = options.run.json || destination.format() == io::Format::json;
  destination.start(
      has_summary ? summary_of(file, solution, options.periodic) : Record{},
      {options.dtype, solution.x.size(), destination.format() == io::Format::csv ? std::nullopt : file.rows_of_each},
      threads_of(options.run));
  destination.write(0, (reordered.empty() ? solution.x : reordered).data(), solution.x.size());
  destination.end_values();
  destination.finish(device, {}, "");
  name_failures(file, solution.verdicts);
}

}  // namespace

void run_tridiag(const TridiagOptions& options) {
  options.dtype == DType::f32 ? run_in<float>(options) : run_in<double>(options);
}

}  // namespace warpdice::cli
