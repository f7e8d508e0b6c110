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
      break;
  }
  return LogGamma{.shape = first, .scale = second};
}

float reference_draw(Kind kind, float first, float second, Position position, std::uint64_t element) {
  return draw_one(kind, first, second, position, element);
}

double reference_draw(Kind kind, double first, double second, Position position, std::uint64_t element) {
  return draw_one(kind, first, second, position, element);
}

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

std::string why_no_card() {
  const DeviceInfo last = list_devices().back();
  return last.available ? "" : last.description;
}

void OnEveryDevice::SetUp() {
  if (GetParam() == "cuda") {
    if (const std::string why = why_no_card(); !why.empty()) {
      GTEST_SKIP() << why;
    }
    device_ = Device::cuda();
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
