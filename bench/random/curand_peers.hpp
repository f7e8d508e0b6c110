// cuRAND's bulk generators as rivals.
#pragma once

#include <curand.h>
#include <fmt/format.h>

#include <map>
#include <memory>

#include "bench/timing.hpp"
#include "runtime/fail.hpp"

namespace warpdice::bench {

inline void check(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) {
    fail<DeviceError>("cuRAND failed with status {}", static_cast<int>(status));
  }
}

inline std::shared_ptr<curandGenerator_st> created(curandRngType_t type) {
  curandGenerator_t generator = nullptr;
  check(curandCreateGenerator(&generator, type));
  return {generator, curandDestroyGenerator};
}

/// Every pseudorandom engine of cuRAND, in each ordering that it takes.
class Curand {
 public:
  Curand() {
    const std::map<std::string, curandRngType_t> engines{{"XORWOW", CURAND_RNG_PSEUDO_XORWOW},
                                                         {"Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10},
                                                         {"MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A},
                                                         {"MTGP32", CURAND_RNG_PSEUDO_MTGP32},
                                                         {"MT19937", CURAND_RNG_PSEUDO_MT19937}};
    const std::map<std::string, curandOrdering_t> orderings{{"best", CURAND_ORDERING_PSEUDO_BEST},
                                                            {"dynamic", CURAND_ORDERING_PSEUDO_DYNAMIC}};
    for (const auto& [engine, type] : engines) {
      for (const auto& [ordering, order] : orderings) {
        const auto generator = created(type);
        if (curandSetGeneratorOrdering(generator.get(), order) == CURAND_STATUS_SUCCESS) {
          generators_[fmt::format("({}, {})", engine, ordering)] = generator;
        }
      }
    }
  }

  /// One quasirandom engine in their place.
  Curand(curandRngType_t type, unsigned dims) : generators_{{"", created(type)}} {
    check(curandSetQuasiRandomGeneratorDimensions(generators_[""].get(), dims));
  }

  template <class Generate, class... Arguments>
  Rival rival(std::optional<double> target, Generate generate, Arguments... arguments) const {
    Rival rival{.name = "cuRAND", .variants = {}, .target = target};
    for (const auto& entry : generators_) {
      rival.variants.push_back({entry.first, [=] { check(generate(entry.second.get(), arguments...)); }});
    }
    return rival;
  }

 private:
  std::map<std::string, std::shared_ptr<curandGenerator_st>> generators_;
};

}  // namespace warpdice::bench
