// Draws gamma values in your own OpenCL kernel, has the library fill your own cl_mem, and shows that they agree.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <warpdice/warpdice.hpp>

namespace wd = warpdice;

namespace {

constexpr const char* kSource = R"(
__kernel void claim_sizes(__global float* out, ulong seed) {
  wd_generator rng = wd_generator_at(seed, 0, get_global_id(0));
  out[get_global_id(0)] = wd_gamma_f32(&rng, 2.0f, 1.25f);
})";

void check(cl_int status) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error("OpenCL error " + std::to_string(status));
  }
}

}  // namespace

int main() try {
  constexpr std::size_t kCount = 1 << 16;
  constexpr cl_ulong kSeed = 42;
  // Your own context and queue. Here they are for the device that the library would take.
  cl_device_id gpu = nullptr;
  check(clGetCommandQueueInfo(wd::Device::opencl().opencl_queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                              static_cast<void*>(&gpu), nullptr));
  cl_context context = clCreateContext(nullptr, 1, &gpu, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, gpu, 0, nullptr);
  cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, kCount * sizeof(float), nullptr, nullptr);
  const wd::Device device = wd::Device::opencl(queue);
  wd::Buffer<float> x = wd::opencl::adopt<float>(device, memory);

  const std::string source = wd::opencl::kernel_header() + kSource;
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  check(clBuildProgram(program, 1, &gpu, wd::opencl::build_options(device).c_str(), nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "claim_sizes", nullptr);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&memory)));
  check(clSetKernelArg(kernel, 1, sizeof kSeed, &kSeed));
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kCount, nullptr, 0, nullptr, nullptr));
  const std::vector<float> from_kernel = x.to_vector();

  wd::Generator(wd::Seed{kSeed}).fill(x, wd::Gamma{.shape = 2, .scale = 1.25});
  const bool same = x.to_vector() == from_kernel;
  std::printf("the kernel and the bulk fill %s\n", same ? "agree" : "differ");

  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseMemObject(memory);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
