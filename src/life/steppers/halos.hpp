// The dense algorithm on one rank's slab.
#pragma once

#include "life/steppers/stepper.hpp"
#include "runtime/team.hpp"

namespace warpdice::life {

/// The ranks' windows lie on top of each other, in their order. A step is collective.
std::unique_ptr<Stepper> halo_stepper(runtime::Team& team, Processor& processor, const Rule& rule, const Window& window,
                                      std::optional<std::uint32_t> spare_layers);

}  // namespace warpdice::life
