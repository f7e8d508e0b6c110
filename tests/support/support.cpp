#include "support.hpp"

namespace warpdice::testing {

RealDistribution distribution_of(Kind kind, const Parameter& first, const Parameter& second) {
  switch (kind) {
    case Kind::uniform:
      return Uniform{.low = first, .high = second};
    case Kind::normal:
      return Normal{.loc = first, .scale = second};
    case Kind::exponential:
      return Exponential{.scale = second};
    case Kind::gamma:
      return Gamma{.shape = first, .scale = second};
    case Kind::log_gamma:
      return LogGamma{.shape = first, .scale = second};
    case Kind::beta:
      return Beta{first, second};
    case Kind::cauchy:
      return Cauchy{first, second};
    case Kind::laplace:
      return Laplace{first, second};
    case Kind::lognormal:
      return LogNormal{first, second};
    case Kind::standard_t:
      return StandardT{first};
    case Kind::truncated_normal:
      return TruncatedNormal{1, 2, first, second};
    case Kind::weibull:
      return Weibull{first, second};
    default:
      return ChiSquare{first};
  }
}

IntegerDistribution whole_distribution_of(Kind kind, const Parameter& first, const Parameter& second) {
  switch (kind) {
    case Kind::poisson:
      return Poisson{first};
    case Kind::binomial:
      return Binomial{first, second};
    case Kind::geometric:
      return Geometric{first};
    case Kind::negative_binomial:
      return NegativeBinomial{first, second};
    case Kind::integers:
      return Integers{first, second};
    default:
      return Bernoulli{first};
  }
}

template <class T>
T reference_draw(Kind kind, ParameterOf<T> first, ParameterOf<T> second, Position position, std::uint64_t element) {
  return draw_one<T>(kind, first, second, position, element);
}

template float reference_draw<float>(Kind, float, float, Position, std::uint64_t);
template double reference_draw<double>(Kind, double, double, Position, std::uint64_t);
template std::int64_t reference_draw<std::int64_t>(Kind, double, double, Position, std::uint64_t);

::testing::AssertionResult refuses(const std::function<void()>& work, const std::string& words) {
  try {
    work();
  } catch (const InvalidArgument& error) {
    if (std::string(error.what()).find(words) != std::string::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "the message was: " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

std::string why_no_card(const std::string& backend) {
  try {
    Device::named(backend);
    return "";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

void OnEveryDevice::SetUp() {
  if (GetParam() == "cuda" || GetParam() == "opencl") {
    if (const std::string why = why_no_card(GetParam()); !why.empty()) {
      GTEST_SKIP() << why;
    }
    device_ = Device::named(GetParam());
    return;
  }
  for (const Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512}) {
    device_ = Device::cpu({.isa_limit = isa});
    if (to_string(device_.isa()) == GetParam()) {
      return;
    }
  }
  GTEST_SKIP() << "no " << GetParam() << " here";
}

}  // namespace warpdice::testing
