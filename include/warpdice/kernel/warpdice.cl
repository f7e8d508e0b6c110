// Engines and samplers for your own OpenCL kernels, in OpenCL C 1.2. docs/opencl.md lists the functions.
//
// Draw i here has the bits of draw i of warpdice::Generator. For that in f32, build with
// -cl-fp32-correctly-rounded-divide-sqrt. Every name that this leaves behind starts with wd_ or WARPDICE_.
#ifndef WARPDICE_CL
#define WARPDICE_CL

#if defined(__FAST_RELAXED_MATH__)
#error "warpdice's samplers need exact arithmetic: build without -cl-fast-relaxed-math"
#endif

// clang-format off
#include "generated/opencl/hide_names.inc"
#include "opencl/base.cl"
#include "opencl/mwc.cl"
#include "opencl/warp.cl"
#include "opencl/public_integers.cl"

#define WARPDICE_BITS 32
#include "opencl/precision.cl"
#include "opencl/public_samplers.cl"
#undef WARPDICE_BITS

#if defined(cl_khr_fp64)
#define WARPDICE_BITS 64
#include "opencl/precision.cl"
#include "opencl/public_samplers.cl"
#undef WARPDICE_BITS
#endif

#include "generated/opencl/free_names.inc"
// clang-format on

#endif
