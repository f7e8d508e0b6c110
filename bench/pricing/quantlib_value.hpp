// For the sources that call QuantLib.
#pragma once

#include <ql/instrument.hpp>

namespace warpdice::quantlib {

inline double value_by(QuantLib::Instrument&& instrument,
                       const QuantLib::ext::shared_ptr<QuantLib::PricingEngine>& engine) {
  instrument.setPricingEngine(engine);
  return instrument.NPV();
}

}  // namespace warpdice::quantlib
