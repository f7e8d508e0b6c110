#include "support.hpp"

#include "random/catalogue.hpp"

namespace warpdice::testing {

namespace {

const random::DistributionInfo& info_of(Id id) { return random::catalogue()[static_cast<std::size_t>(id)]; }

std::vector<Case> listed_cases(bool of_integers) {
  std::vector<Case> cases;
  for (const random::DistributionInfo& info : random::catalogue()) {
    for (const std::vector<double>& given : info.test_cases) {
      if (info.sampler.is_integer == of_integers) {
        std::ranges::copy(given, cases.emplace_back(Case{info.id}).given);
      }
    }
  }
  return cases;
}

}  // namespace

bool is_integer(Id id) { return id == kIntegers || info_of(id).sampler.is_integer; }

std::size_t parameter_count(Id id) { return id == kIntegers ? 2 : info_of(id).parameters.size(); }

Distribution distribution_of(Id id, const std::vector<Parameter>& given) {
  if (id == kIntegers) {
    return Integers{given[0], given[1]};
  }
  return {id, std::span(given).first(parameter_count(id))};
}

Distribution distribution_of(const Case& what) {
  return distribution_of(what.id, {std::begin(what.given), std::end(what.given)});
}

std::vector<Case> real_cases() { return listed_cases(false); }

std::vector<Case> integer_cases() { return listed_cases(true); }

template <class T>
T reference_draw(const Case& what, Position position, std::uint64_t element) {
  kernel::Generator generator(Seed{position.seed}, Stream{position.stream}, position.offset + element);
  T value = 0;
  KernelCase<T>(what).visit([&](const auto& distribution) { value = generator.draw(distribution); });
  return value;
}

template float reference_draw<float>(const Case&, Position, std::uint64_t);
template double reference_draw<double>(const Case&, Position, std::uint64_t);
template std::int64_t reference_draw<std::int64_t>(const Case&, Position, std::uint64_t);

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

std::string why_no_gpu(const std::string& backend) {
  try {
    Device::named(backend);
    return "";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

void OnEveryDevice::SetUp() {
  if (GetParam() == "cuda" || GetParam() == "opencl") {
    if (const std::string why = why_no_gpu(GetParam()); !why.empty()) {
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
