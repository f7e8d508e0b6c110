#include "cli/sample/drawing.hpp"

#include <algorithm>
#include <limits>

#include "random/parameters.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

/// Calls visit(T{}) with the type that the library takes this argument's array in.
template <class Visitor>
auto with_array_type(const Choice& choice, const Argument& argument, const Visitor& visit) {
  if (argument.kind == ParameterKind::integer) {
    return visit(std::int64_t{});
  }
  return is_floating(choice.dtype()) && choice.dtype() != DType::f64 ? visit(float{}) : visit(double{});
}

/// Repeats the argument's values until there are `size`.
Buffer<std::byte> array_of(const Choice& choice, const Argument& argument, const Device& device, std::size_t size) {
  return with_array_type(choice, argument, [&]<class T>(T) {
    std::vector<T> values(size);
    for (std::size_t k = 0; k < size; ++k) {
      const statistics::Wide value = argument.values[k % argument.values.size()];
      if constexpr (std::is_integral_v<T>) {
        if (value > std::numeric_limits<T>::max()) {
          fail("in a list, --{} must be within the range of i64, got {:.0f}", argument.name, value);
        }
        values[k] = static_cast<T>(value);
      } else {
        values[k] = random::rounded<T>(static_cast<double>(value));
      }
    }
    return Buffer<std::byte>(device, std::as_bytes(std::span(values)));
  });
}

Parameter view_of(const Choice& choice, const Argument& argument, const Buffer<std::byte>& array, std::size_t first,
                  std::size_t count) {
  return with_array_type(choice, argument, [&]<class T>(T) {
    return Parameter(Span(array.device(), reinterpret_cast<const T*>(array.data()) + first, count));
  });
}

Distribution made(const Choice& choice, const Device& device,
                  const std::function<Parameter(const Argument&)>& parameter_of) {
  const auto parameter = [&](std::string_view name) {
    const Argument* const argument = choice.find(name);
    return argument == nullptr ? Parameter() : parameter_of(*argument);
  };
  return choice.entry().distribution(
      {.parameter = parameter, .list = [&](std::string_view name) { return choice.list(name); }, .device = device});
}

std::size_t period_of(const Choice& choice, std::uint64_t draws) {
  std::size_t period = 1;
  for (const Argument& argument : choice.arguments()) {
    const std::size_t length = argument.cycles() ? argument.values.size() : 1;
    if (length > 1 && period > 1 && length != period) {
      fail("lists must be equally long, got {} values and {} in --{}", period, length, argument.name);
    }
    if (draws % length != 0) {
      fail("-n must be a multiple of the {} values in --{}, got {}", length, argument.name, draws);
    }
    period = std::max(period, length);
  }
  return period;
}

}  // namespace

std::size_t check_parameters(const Choice& choice, std::uint64_t draws) {
  const std::size_t period = period_of(choice, draws);
  const Device cpu = Device::cpu();
  std::vector<Buffer<std::byte>> vectors;
  for (std::size_t place = 0; place < period && choice.entry().distribution; ++place) {
    const auto parameter_of = [&](const Argument& argument) {
      const std::size_t size = argument.values.size();
      return argument.kind != ParameterKind::vector
                 ? argument.number(place)
                 : view_of(choice, argument, vectors.emplace_back(array_of(choice, argument, cpu, size)), 0, size);
    };
    try {
      // An empty output would let integers take an empty range. A row may be too long to draw here.
      std::uint64_t value = 0;
      fill({cpu, &value, choice.dtype(), {choice.dims() ? 0 : 1}}, made(choice, cpu, parameter_of), {});
    } catch (const InvalidArgument& error) {
      if (period == 1) {
        throw;
      }
      fail("{} (item {} of the list)", error.what(), place + 1);
    }
  }
  return period;
}

Drawing::Drawing(const Choice& choice, const Run& run, std::size_t period, bool is_seeded, AlgorithmVersion version)
    : choice_(choice), run_(run), version_(version), period_(period) {
  for (const Argument& argument : choice.arguments()) {
    const std::size_t size = argument.kind == ParameterKind::vector ? argument.values.size()
                             : argument.cycles()                    ? run.piece() + period
                                                                    : 0;
    arrays_.push_back(array_of(choice, argument, run_.device(), size));
  }
  if (choice.entry().distribution) {
    distribution_ = distribution_for({0, 0});
  } else {
    sobol_.emplace(run_.device(), choice.dims().value_or(0));
    if (is_seeded) {
      sobol_->scramble(run.seed(), run.stream());
    }
  }
}

Distribution Drawing::distribution_for(Piece piece) const {
  const std::uint64_t row = choice_.dims().value_or(1);
  return made(choice_, run_.device(), [&](const Argument& argument) {
    const Buffer<std::byte>& array = arrays_[static_cast<std::size_t>(&argument - choice_.arguments().data())];
    if (argument.kind == ParameterKind::vector) {
      return view_of(choice_, argument, array, 0, argument.values.size());
    }
    return argument.cycles() ? view_of(choice_, argument, array, piece.first / row % period_, piece.count / row)
                             : argument.number(0);
  });
}

void Drawing::fill(const Device& where, void* out, Piece piece) {
  Generator generator = run_.generator_for(piece, version_);
  if (sobol_) {
    const auto fill_as = [&]<class Real>(Real) {
      const Span points(where, static_cast<Real*>(out), piece.count);
      const std::uint64_t first = generator.offset();
      choice_.has_flag("normal") ? sobol_->fill_normal(points, first) : sobol_->fill(points, first);
    };
    choice_.dtype() == DType::f32 ? fill_as(float{}) : fill_as(double{});
    return;
  }
  if (period_ > 1) {
    distribution_ = distribution_for(piece);
  }
  generator.fill({where, out, choice_.dtype(), {static_cast<std::int64_t>(piece.count)}}, distribution_);
}

}  // namespace warpdice::cli
