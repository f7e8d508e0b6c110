// The memory planner: declare arrays and statements, and get an order, one small arena and a way to run it.
#pragma once

#include "warpdice/kernel/scratch.hpp"
#include "warpdice/plan/pack.hpp"
#include "warpdice/plan/planner.hpp"
#include "warpdice/plan/program.hpp"
#include "warpdice/plan/runner.hpp"
