// The whole public interface.
#pragma once

#include "warpdice/buffer.hpp"
#include "warpdice/device.hpp"
#include "warpdice/distance.hpp"
#include "warpdice/distributions.hpp"
#include "warpdice/error.hpp"
#include "warpdice/kernel/classic.hpp"
#include "warpdice/kernel/maths.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/kernel/samplers.hpp"
#include "warpdice/kernel/warp.hpp"
#include "warpdice/opencl.hpp"
#include "warpdice/random.hpp"
#include "warpdice/sobol.hpp"
#include "warpdice/span.hpp"
#include "warpdice/strings.hpp"
#include "warpdice/warp_generators.hpp"
