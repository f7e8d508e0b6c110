// `warpdice tridiag`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <variant>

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
  io::Systems::Arrays<T> arrays;
  std::vector<T> x;
  /// For each system, in the order of the file.
  std::vector<Verdict> verdicts;
};

template <class T>
std::span<const T> part_of(const std::vector<T>& all, const io::Systems::System& system) {
  return all.empty() ? std::span<const T>() : std::span(all).subspan(system.first, system.rows);
}

template <class T>
tridiagonal::SystemView<T> view_of(const io::Systems::Arrays<T>& arrays, const io::Systems::System& system,
                                   bool periodic) {
  const auto part = [&](std::size_t array) { return part_of(arrays.at(array), system); };
  return {part(0), part(1), part(2), part(3), periodic, part(4), part(5)};
}

/// Throws if rounding to f32 would wipe out, or overflow, a row of a matrix or a whole right-hand side.
template <class T>
void check_fits_f32(const tridiagonal::SystemView<T>& system) {
  const auto check = [](double size) {
    if (std::isnormal(size) && !std::isnormal(static_cast<float>(size))) {
      fail("f32 cannot hold {}; use --dtype f64, or scale the system", size);
    }
  };
  const auto raise = [](double& size, T value) {
    size = std::max({size, std::abs(std::real(value)), std::abs(std::imag(value))});
  };
  double rhs_size = 0;
  for (std::size_t row = 0; row < system.rhs.size(); ++row) {
    double row_size = 0;
    system.for_entries(row, [&](std::size_t /*column*/, T entry) { raise(row_size, entry); });
    check(row_size);
    raise(rhs_size, system.rhs[row]);
  }
  check(rhs_size);
}

/// Frees each array once it has its copy in f32.
template <class Narrow, class Wide>
io::Systems::Arrays<Narrow> rounded(io::Systems::Arrays<Wide> given) {
  io::Systems::Arrays<Narrow> arrays;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    const std::vector<Wide> array = std::move(given.at(k));
    arrays.at(k) = std::vector<Narrow>(array.begin(), array.end());
  }
  return arrays;
}

/// Solves the systems of one size together.
template <class T>
Solution<T> solve(const Device& device, const io::Systems& file, io::Systems::Arrays<T> arrays, Method method,
                  bool periodic) {
  Solution<T> solution{.arrays = std::move(arrays), .x = {}, .verdicts = std::vector<Verdict>(file.systems.size())};
  std::vector<Buffer<T>> copies;
  std::vector<Span<const T>> there;
  for (const std::vector<T>& array : solution.arrays) {
    there.push_back(device.backend() == Backend::cpu || array.empty()
                        ? Span<const T>(array)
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
    const auto solve_with = [&](const auto& matrices) {
      solver.solve(matrices, part(there[3]), part(x.span()), {.method = method, .status = statuses.span()});
    };
    if (there[4].empty()) {
      solve_with(tridiagonal::Matrices<T>{part(there[0]), part(there[1]), part(there[2]), layout, periodic});
    } else {
      solve_with(tridiagonal::PentadiagonalMatrices<T>{part(there[4]), part(there[0]), part(there[1]), part(there[2]),
                                                       part(there[5]), layout, periodic});
    }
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
Record summary_of(const io::Systems& file, const Solution<T>& solution, const TridiagOptions& options) {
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
    const auto own = tridiagonal::residual_of(view_of(solution.arrays, file.systems[system], options.periodic),
                                              part_of(solution.x, file.systems[system]));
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
          {"dtype", std::string(to_string(options.dtype))},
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
void solve_and_write(const TridiagOptions& options, const Device& device, const io::Systems& file,
                     io::Systems::Arrays<T> arrays, Destination& destination) {
  const Solution<T> solution = solve(device, file, std::move(arrays), options.method, options.periodic);
  std::vector<T> reordered(file.places.size());
  std::ranges::transform(file.places, reordered.begin(), [&](std::size_t place) { return solution.x[place]; });
  const bool has_summary = options.run.json || destination.format() == io::Format::json;
  destination.start(has_summary ? summary_of(file, solution, options) : Record{},
                    {.dtype = options.dtype,
                     .count = solution.x.size(),
                     .columns = destination.format() == io::Format::csv ? std::nullopt : file.rows_of_each,
                     .is_complex = !std::floating_point<T>},
                    threads_of(options.run));
  destination.write(0, (reordered.empty() ? solution.x : reordered).data(), solution.x.size());
  destination.end_values();
  destination.finish(device, {}, "");
  name_failures(file, solution.verdicts);
}

}  // namespace

void run_tridiag(const TridiagOptions& options) {
  Destination destination(options.run, io::Format::csv, true);
  // Copying to a GPU takes longer than solving on the CPU.
  const Device device = device_of(options.run, {.repays_gpu = false});
  io::Systems file = io::read_systems(options.file, {options.periodic, options.decimal});
  const auto run = [&]<class T>(io::Systems::Arrays<T>& arrays) {
    if (options.dtype == DType::f64) {
      solve_and_write(options, device, file, std::move(arrays), destination);
      return;
    }
    for (const io::Systems::System& system : file.systems) {
      check_fits_f32(view_of(arrays, system, options.periodic));
    }
    using Narrow = std::conditional_t<std::floating_point<T>, float, std::complex<float>>;
    solve_and_write(options, device, file, rounded<Narrow>(std::move(arrays)), destination);
  };
  std::visit(run, file.arrays);
}

}  // namespace warpdice::cli
