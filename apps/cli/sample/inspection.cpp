#include "cli/sample/inspection.hpp"

#include <fmt/format.h>

#include "io/charts/histogram_svg.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {

Inspection::Inspection(const SampleOptions& options, const Choice& choice, const Run& run, const std::string& source)
    : dtype_(choice.dtype()),
      row_(choice.dims().value_or(1)),
      component_(options.component.value_or(0)),
      title_(choice.title()) {
  if (options.component && !options.check && !options.plot) {
    fail("--component belongs to --check and --plot");
  }
  if (component_ >= row_) {
    fail("--component must be from 0 to {}, got {}", row_ - 1, component_);
  }
  const std::uint64_t count = run.layout().count.value_or(0) / row_;
  subtitle_ = fmt::format("{} {} values{}, {}", count, to_string(dtype_),
                          choice.dims() ? fmt::format(" of component {}", component_) : "", source);
  if (options.check && dtype_ == DType::f32) {
    fit_.emplace<statistics::Fit<float>>(choice.reference(component_), count, statistics::Accuracy::as_promised);
  } else if (options.check) {
    fit_.emplace<statistics::Fit<double>>(choice.reference(component_), count, statistics::Accuracy::as_promised);
  }
  if (options.plot) {
    histogram_.emplace(choice.reference(component_), count);
    picture_.emplace(*options.plot);
  }
}

void Inspection::add(const void* values, std::size_t count) {
  io::with_type(dtype_, [&]<class T>(T) {
    using Real = std::conditional_t<std::is_same_v<T, float>, float, double>;
    constexpr std::size_t kBatch = 4096;
    Real batch[kBatch];
    for (std::size_t place = component_; place < count;) {
      std::size_t size = 0;
      for (; size < kBatch && place < count; place += row_) {
        batch[size++] = static_cast<Real>(static_cast<const T*>(values)[place]);
      }
      if (auto* const fit = std::get_if<statistics::Fit<Real>>(&fit_)) {
        fit->add({batch, size});
      }
      if (histogram_) {
        histogram_->add(std::span<const Real>(batch, size));
      }
    }
  });
}

void Inspection::finish(Run& run) {
  constexpr std::size_t kCurvePoints = 680;
  if (picture_ && histogram_) {
    picture_->write(io::to_svg({.title = title_,
                                .subtitle = subtitle_,
                                .low = histogram_->low(),
                                .high = histogram_->high(),
                                .bars = histogram_->bin_densities(),
                                .curve = histogram_->exact_densities(kCurvePoints)}));
    picture_->commit();
  }
  std::visit(
      [&](const auto& fit) {
        if constexpr (requires { fit.report(); }) {
          const statistics::FitReport report = fit.report();
          run.finish({{"check", to_record(report)}}, fmt::format("{}: {}\n{}", title_, subtitle_, to_text(report)));
        } else {
          run.finish({}, "");
        }
      },
      fit_);
}

}  // namespace warpdice::cli
