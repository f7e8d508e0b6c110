#include "pricing/regression/policy.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "pricing/regression/kernels.hpp"
#include "runtime/arrays/temporary.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::pricing::regression {
namespace {

/// A term is left out if the earlier ones explain all but this share of it.
constexpr double kMinPivot = 1e-9;
/// Fewer open paths for each term would fit their noise.
constexpr double kPathsPerTerm = 16;

/// From the lower triangle of the terms' products, the inverse of its Cholesky factor. A term that is left out gets a
/// row and a column of zeros.
void whiten(std::span<const double> products, std::size_t terms, std::span<double> inverse) {
  const auto usable = std::min(static_cast<std::size_t>(std::ceil(products[0] / kPathsPerTerm)), terms);
  std::vector<double> factor_row(terms);
  for (std::size_t row = 0; row < usable; ++row) {
    const double* const given = &products[row * (row + 1) / 2];
    double pivot = given[row];
    for (std::size_t earlier = 0; earlier < row; ++earlier) {
      double sum = 0;
      for (std::size_t k = 0; k <= earlier; ++k) {
        sum += inverse[earlier * terms + k] * given[k];
      }
      factor_row[earlier] = sum;
      pivot -= sum * sum;
    }
    if (pivot <= kMinPivot * given[row]) {
      continue;
    }
    const double scale = inverse[row * terms + row] = 1 / std::sqrt(pivot);
    for (std::size_t earlier = 0; earlier < row; ++earlier) {
      const double weight = scale * factor_row[earlier];
      for (std::size_t k = 0; k <= earlier; ++k) {
        inverse[row * terms + k] -= weight * inverse[earlier * terms + k];
      }
    }
  }
}

class Fit {
 public:
  Fit(const Device& device, const Basis& basis, const Training& training)
      : device_(device),
        basis_(basis),
        count_(training.opportunities),
        policy_(count_ * basis.policy_size()),
        policy_on_device_(room_for(policy_.size())),
        samples_{training.columns,
                 nullptr,
                 training.paths,
                 training.opportunities,
                 basis.features,
                 basis.terms(),
                 {},
                 policy_on_device_.as<double>()} {
    samples_.totals = training.columns + count_ * (kFeatures + basis.features) * training.paths;
    std::ranges::copy(basis.products, samples_.products);
  }

  std::vector<double> run(bool ends_with_exercise) {
    standardise(ends_with_exercise);
    const std::vector<double> found = go_back(whitenings());
    if (!std::ranges::all_of(found, [](double number) { return std::isfinite(number); })) {
      fail("price: a payoff or a variable is not finite where the holder may exercise");
    }
    const std::size_t terms = basis_.terms();
    for (std::size_t k = 0; k < count_; ++k) {
      std::ranges::copy(std::span(found).subspan(k * terms, terms), rule(k).last(terms).begin());
    }
    return policy_;
  }

 private:
  [[nodiscard]] bool is_on_cpu() const { return device_.backend() == Backend::cpu; }
  [[nodiscard]] CpuKernels on_cpu() const { return WARPDICE_FOR_ISA(device_.isa(), kernels()); }
  [[nodiscard]] runtime::Temporary room_for(std::size_t numbers) const {
    return {device_, DType::f64, {static_cast<std::int64_t>(numbers)}};
  }
  std::span<double> rule(std::size_t k) {
    return std::span(policy_).subspan(k * basis_.policy_size(), basis_.policy_size());
  }

  [[nodiscard]] std::vector<double> download(const runtime::Temporary& room, std::size_t numbers) const {
    std::vector<double> values(numbers);
    copy<double>({device_, room.as<double>(), numbers}, values);
    return values;
  }

  /// Returns a row for each opportunity.
  std::vector<double> sum_products(bool are_moments) {
    copy<double>(policy_, {device_, samples_.policy, policy_.size()});
    // Few slabs make a short download, and enough of them fill a GPU.
    Products job{samples_, are_moments, std::clamp(1024 / samples_.opportunities, 1U, samples_.paths / kChunk),
                 nullptr};
    const std::size_t width = job.count();
    const runtime::Temporary room = room_for(count_ * job.slabs * width);
    job.sums = room.as<double>();
    if (is_on_cpu()) {
      runtime::in_parallel(device_.threads(), count_ * job.slabs, [&](std::size_t k) {
        on_cpu().sum_products(job, static_cast<uint32_t>(k / job.slabs), static_cast<uint32_t>(k % job.slabs));
      });
    } else {
      sum_products_on_gpu(device_, job);
    }
    const std::vector<double> parts = download(room, count_ * job.slabs * width);
    std::vector<double> sums(count_ * width);
    for (std::size_t slab = 0; slab < count_ * job.slabs; ++slab) {
      for (std::size_t k = 0; k < width; ++k) {
        sums[slab / job.slabs * width + k] += parts[slab * width + k];
      }
    }
    return sums;
  }

  void standardise(bool ends_with_exercise) {
    const std::size_t features = basis_.features;
    for (std::size_t k = 0; k < count_ * features; ++k) {
      rule(k / features)[k % features * 2] = 1;
    }
    const std::vector<double> sums = sum_products(true);
    for (std::size_t k = 0; k < count_; ++k) {
      const double* const own = &sums[k * (1 + 2 * features)];
      for (std::size_t feature = 0; feature < features; ++feature) {
        const double mean = own[1 + feature] / own[0];
        const double variance = own[1 + features + feature] / own[0] - mean * mean;
        // A feature that hardly varies is left out, and one that is not finite fails later.
        const bool is_constant = own[0] == 0 || variance <= 1e-12 * mean * mean;
        rule(k)[2 * feature] = is_constant ? 0 : 1 / std::sqrt(variance);
        rule(k)[2 * feature + 1] = is_constant ? 0 : -mean / std::sqrt(variance);
      }
      // Without an open path, nothing is known of the value of waiting, so the holder waits.
      rule(k)[2 * features] = own[0] == 0 && (!ends_with_exercise || k + 1 < count_) ? 1e300 : 0;
    }
  }

  std::vector<double> whitenings() {
    const std::vector<double> sums = sum_products(false);
    const std::size_t terms = basis_.terms();
    const std::size_t width = sums.size() / count_;
    std::vector<double> all(count_ * terms * terms);
    runtime::in_parallel((is_on_cpu() ? device_ : Device::cpu()).threads(), count_, [&](std::size_t k) {
      whiten(std::span(sums).subspan(k * width, width), terms,
             std::span(all).subspan(k * terms * terms, terms * terms));
    });
    return all;
  }

  std::vector<double> go_back(const std::vector<double>& whitening) {
    const runtime::Temporary matrices = room_for(whitening.size());
    copy<double>(whitening, {device_, matrices.as<double>(), whitening.size()});
    const runtime::Temporary sums = room_for(std::size_t{2} * basis_.terms() * kSlabs);
    const runtime::Temporary found = room_for(count_ * basis_.terms());
    BackwardStep step{samples_, samples_.opportunities + 1, matrices.as<double>(), sums.as<double>(),
                      found.as<double>()};
    while (step.later-- > 0) {
      runtime::allow_interrupt();
      if (!is_on_cpu()) {
        step_back_on_gpu(device_, step);
        continue;
      }
      if (step.later < count_) {
        on_cpu().solve(step);
      }
      runtime::in_parallel(device_.threads(), step.later > 0 ? kSlabs : 0,
                           [&](std::size_t slab) { on_cpu().step_back(step, static_cast<uint32_t>(slab)); });
    }
    return download(found, count_ * basis_.terms());
  }

  const Device& device_;
  const Basis& basis_;
  /// Of the opportunities.
  std::size_t count_;
  std::vector<double> policy_;
  runtime::Temporary policy_on_device_;
  Samples samples_;
};

}  // namespace

std::vector<double> fit(const Device& device, const Basis& basis, const Training& training) {
  return Fit(device, basis, training).run(training.ends_with_exercise);
}

}  // namespace warpdice::pricing::regression
