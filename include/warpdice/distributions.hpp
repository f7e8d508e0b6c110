// The distributions that arrays are filled from. docs/distributions.md has their ranges and methods.
#pragma once

#include "warpdice/distribution.hpp"
#include "warpdice/generated/distributions.hpp"
