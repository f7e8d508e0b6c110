// The whole public interface.
#pragma once

#include "warpdice/buffer.hpp"
#include "warpdice/device.hpp"
#include "warpdice/distributions.hpp"
#include "warpdice/error.hpp"
#include "warpdice/kernel/maths.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/kernel/samplers.hpp"
#include "warpdice/random.hpp"
#include "warpdice/span.hpp"
