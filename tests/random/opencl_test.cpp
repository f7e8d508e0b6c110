// What only OpenCL has: users' contexts, memory and kernels.
#include <fmt/format.h>

#include <fstream>

#include "runtime/opencl/api.hpp"
#include "tests/engines/lockstep_reference.hpp"
#include "tests/engines/mwc_draws.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using runtime::opencl::check;
using runtime::opencl::cl;
using runtime::opencl::info;

std::string draw_cases() {
  std::string macro = "\n#define DRAW_CASES ";
  for (int number = 0; number <= static_cast<int>(kIntegers); ++number) {
    const auto id = static_cast<Id>(number);
    std::string arguments = "&rng";
    for (std::size_t k = 0; k < parameter_count(id); ++k) {
      arguments += fmt::format(", given.s{}", k);
    }
    macro +=
        fmt::format(fmt::runtime(is_integer(id) ? "case {0}: ((__global long*)out)[i] = wd_{1}({2}); break; "
                                                : "case {0}: if (is_f32) ((__global float*)out)[i] = wd_{1}_f32({2}); "
                                                  "else ((__global double*)out)[i] = wd_{1}_f64({2}); break; "),
                    number, name_of(id), arguments);
  }
  return macro + "\n";
}

/// Has a context and a queue of its own, as a user's program would.
class Opencl : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const std::string why = why_no_gpu("opencl"); !why.empty()) {
      GTEST_SKIP() << why;
    }
    gpu_ = info<cl_device_id>(cl().GetCommandQueueInfo, Device::opencl().opencl_queue(), CL_QUEUE_DEVICE);
    context_ = cl().CreateContext(nullptr, 1, &gpu_, nullptr, nullptr, nullptr);
    device_ = Device::opencl(new_queue());
  }

  cl_command_queue new_queue(cl_command_queue_properties properties = 0) {
    return cl().CreateCommandQueue(context_, gpu_, properties, nullptr);
  }

  /// Runs a kernel of opencl_kernels.cl.
  template <class... Arguments>
  void run(const char* name, std::size_t items, std::size_t group, const Arguments&... arguments) {
    cl_kernel kernel = cl().CreateKernel(program(), name, nullptr);
    cl_uint number = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is passed by value
    (check(cl().SetKernelArg(kernel, number++, sizeof arguments, static_cast<const void*>(&arguments)), "an argument"),
     ...);
    check(cl().EnqueueNDRangeKernel(device_.opencl_queue(), kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr),
          "a launch");
  }

  cl_mem memory_of(const auto& array) { return opencl::place_of(device_, array.data()).memory; }

  void expect_warps_to_match(std::size_t group);

  cl_device_id gpu_ = nullptr;
  cl_context context_ = nullptr;
  Device device_ = Device::cpu();
  std::string options_;

 private:
  cl_program program() {
    if (program_ == nullptr) {
      std::stringstream source;
      source << opencl::kernel_header() << draw_cases()
             << std::ifstream(WARPDICE_KNOWN_ANSWERS "/../random/opencl_kernels.cl").rdbuf();
      const std::string text = source.str();
      const char* start = text.c_str();
      program_ = cl().CreateProgramWithSource(context_, 1, &start, nullptr, nullptr);
      if (cl().BuildProgram(program_, 1, &gpu_, (opencl::build_options(device_) + options_).c_str(), nullptr,
                            nullptr) != CL_SUCCESS) {
        throw std::runtime_error(info<std::string>(cl().GetProgramBuildInfo, program_, gpu_, CL_PROGRAM_BUILD_LOG));
      }
    }
    return program_;
  }

  cl_program program_ = nullptr;
};

TEST_F(Opencl, FillsAUsersMemoryInTheirQueue) {
  std::vector<std::uint32_t> words(100, 7);
  cl_mem memory = cl().CreateBuffer(context_, CL_MEM_COPY_HOST_PTR, 400, words.data(), nullptr);
  {
    Buffer<std::uint32_t> adopted = opencl::adopt<std::uint32_t>(device_, memory);
    ASSERT_EQ(adopted.size(), 100U);
    Generator(Seed{1}).fill(adopted.span().subspan(3, 90));
    EXPECT_EQ(opencl::place_of(device_, adopted.data() + 3).byte_offset, 12U);
    // Adopted twice, it is still seen to overlap itself.
    Buffer<float> once = opencl::adopt<float>(device_, memory);
    EXPECT_TRUE(refuses([&] { Generator(Seed{1}).fill(once, Normal{.loc = opencl::adopt<float>(device_, memory)}); },
                        "overlap"));
  }
  std::vector<std::uint32_t> expected = words;
  Generator(Seed{1}).fill(std::span(expected).subspan(3, 90));
  check(cl().EnqueueReadBuffer(device_.opencl_queue(), memory, CL_TRUE, 0, 400, words.data(), 0, nullptr, nullptr),
        "a read");
  EXPECT_EQ(words, expected);
  EXPECT_TRUE(refuses([&] { opencl::adopt<float>(Device::opencl(), memory); }, "must belong to the device's context"));
  EXPECT_TRUE(refuses([&] { opencl::adopt<float>(Device::cpu(), memory); }, "must be an OpenCL one"));
  EXPECT_TRUE(refuses([&] { opencl::adopt<float>(device_, nullptr); }, "got null"));
  cl().ReleaseMemObject(memory);
}

TEST_F(Opencl, CopiesBetweenContextsAndRefusesWhatAKernelCouldNotUse) {
  const Buffer<int> theirs(device_, std::vector{1, 2, 3});
  Buffer<int> ours(Device::opencl(), theirs);
  EXPECT_EQ(Buffer<int>(Device::best(), ours).to_vector(), (std::vector{1, 2, 3}));
  std::vector<std::uint32_t> host(4);
  EXPECT_TRUE(refuses([&] { Generator(Seed{1}).fill(Span(device_, host.data(), 4)); }, "must come from a Buffer"));
  EXPECT_TRUE(refuses([&] { Generator(Seed{1}).fill(Span(device_, reinterpret_cast<std::uint32_t*>(ours.data()), 3)); },
                      "must belong to the context of the queue"));
  if (cl_command_queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    EXPECT_TRUE(refuses([&] { Device::opencl(unordered); }, "in order"));
  }
}

TEST_F(Opencl, AFaultBelongsToItsQueue) {
  const Device other = Device::opencl(new_queue());
  const Buffer<float> scales(device_, std::vector<float>{1, -2.5});
  Buffer<float> out(device_, 2);
  Generator(Seed{1}).fill(Span(other, out.data(), 2), Normal{.scale = scales});
  device_.synchronize();
  EXPECT_TRUE(refuses([&] { other.synchronize(); }, "scale[1] must be zero, or positive and finite, got -2.5"));
  other.synchronize();
}

TEST_F(Opencl, UsersKernelsGiveTheKnownAnswers) {
  for (const KnownDraws& row : known_draws()) {
    Buffer<std::uint32_t> out(device_, 2 * (row.count + 63));
    run("add", (row.count + 63) / 64 * 64, 64, memory_of(out), row.position, cl_uint(row.what.id), cl_uint(row.is_f32),
        row.what.given);
    std::vector<std::uint32_t> words = out.to_vector();
    words.resize(row.is_f32 ? row.count : 2 * row.count);
    EXPECT_EQ(digest(words), row.digest) << row.line;
  }
}

TEST_F(Opencl, UsersKernelsHaveTheEnginesAndTheTables) {
  Philox philox(Seed{1}, Stream{2}, 3);
  auto mwc = kernel::Mwc64x::from_stream(1005, 1ULL << 40, 7);
  kernel::Kiss99 kiss({1, 2, 3, 4});
  auto minimal = kernel::ParkMiller<>::from_seed(9);
  minimal.discard(1ULL << 33);
  std::vector<std::uint32_t> words;
  for (int k = 0; k < 10; ++k) {
    words.insert(words.end(), {philox(), mwc(), kiss(), minimal()});
  }
  Buffer<std::uint32_t> made(device_, words.size());
  run("philox", 1, 1, memory_of(made));
  EXPECT_EQ(made.to_vector(), words);

  const std::vector<double> weights{1, 2, 3};
  const std::vector<float> alpha{0.5, 2};
  std::array sobols{Sobol(Device::cpu(), 3), Sobol(device_, 3)};
  std::ranges::for_each(sobols, [](Sobol& sobol) { sobol.scramble(Seed{4}); });
  std::vector<float> values;
  kernel::Generator rng(Seed{1});
  for (unsigned i = 0; i < 64; ++i) {
    const auto u = sobols[0].view().uniform<float>(i, 2);
    const auto category = static_cast<float>(rng.draw(Categorical(Device::cpu(), weights).view()));
    float shares[2];
    rng.draw(kernel::Dirichlet<float>(alpha.data(), 2), shares);
    values.insert(values.end(),
                  {u, sobols[0].view().normal<float>(i, 1), category, shares[0], shares[1], kernel::log(u),
                   kernel::exp(u), kernel::sinpi(u), kernel::cospi(u), kernel::normal_quantile(u)});
  }
  Buffer<float> out(device_, values.size());
  run("tables", 64, 64, memory_of(out), opencl::table_of(sobols[1]), opencl::table_of(Categorical(device_, weights)),
      memory_of(Buffer<float>(device_, alpha)));
  EXPECT_TRUE(same_bits(out.to_vector(), values));
}

TEST_F(Opencl, UsersKernelsDrawVectorsOfCounts) {
  const std::vector p{0.2, 0.5, 0.3};
  // The last samples are larger than the urn.
  const std::vector colors{100.0, 200.0, 300.0};
  std::vector<std::int64_t> values(std::size_t{6} * 64);
  kernel::Generator rng(Seed{1});
  for (std::size_t i = 0; i < 64; ++i) {
    const auto total = static_cast<double>(10 * i);
    rng.draw(kernel::Multinomial<>(total, p.data(), 3), &values[6 * i]);
    rng.draw(kernel::MultivariateHypergeometric<>(colors.data(), 3, total), &values[6 * i + 3]);
  }
  Buffer<std::int64_t> out(device_, values.size());
  run("count_vectors", 64, 64, memory_of(out), memory_of(Buffer<double>(device_, p)),
      memory_of(Buffer<double>(device_, colors)));
  EXPECT_TRUE(same_bits(out.to_vector(), values));
}

TEST_F(Opencl, UsersMwcGeneratorsGiveTheHostsBits) {
  constexpr unsigned kItems = 256;
  const std::vector<double> weights(std::begin(kMixedWeights), std::end(kMixedWeights));
  MwcGenerators generators(device_, kItems, Seed{8}, Stream{9});
  Buffer<double> out(device_, std::size_t{kItems} * kMixedDraws);
  run("mwc_values", kItems, 16, memory_of(out), memory_of(generators.states()),
      memory_of(Buffer<double>(device_, weights)), opencl::table_of(Categorical(device_, weights)),
      memory_of(Buffer<std::int64_t>(device_, std::size_t{6} * kItems)));
  const auto [values, states] = mixed_draws_on_host(kItems, Categorical(Device::cpu(), weights).view());
  EXPECT_TRUE(same_bits(out.to_vector(), values));
  EXPECT_EQ(generators.save(), MwcGenerators::from_words(Device::cpu(), states).save());
}

void Opencl::expect_warps_to_match(std::size_t group) {
  constexpr std::size_t kGenerators = 64;
  cl_uint number = 0;
  for (const WarpParameters& engine : {kWarp, kWarpStandard, kWarpBuffered, kWarpCorrelated}) {
    WarpGenerators on_host(Device::cpu(), engine, kGenerators, Seed{8});
    auto generators = WarpGenerators::from_words(device_, engine, on_host.states());
    std::vector<std::uint32_t> words(kGenerators * 3 * 32);
    on_host.fill(words);
    Buffer<std::uint32_t> out(device_, words.size());
    run("warp_words", kGenerators * 32, group, memory_of(out), memory_of(generators.states()), number++);
    EXPECT_TRUE(same_bits(out.to_vector(), words));
    EXPECT_EQ(generators.save(), on_host.save());
  }

  const std::vector<double> weights{1, 2, 3};
  const Categorical categories(Device::cpu(), weights);
  const Categorical on_device(device_, weights);
  WordList states = states_of(WarpGenerators(Device::cpu(), kWarp, kGenerators, Seed{8}));
  auto generators = WarpGenerators::from_words(device_, kWarp, states);
  std::vector<double> values;
  for (auto first = states.begin(); first != states.end(); first += 32) {
    WordList state(first, first + 32);
    const auto add = [&]<class T>(T, const auto& of_lane, int shift = 0) {
      for (const T value : lockstep_values<T, 1>(state, of_lane)) {
        values.push_back(shift > 0 ? static_cast<double>(static_cast<std::int64_t>(value) >> shift)
                                   : static_cast<double>(value));
      }
    };
    add(float{}, [](unsigned lane) { return kernel::Gamma<float>(static_cast<float>(lane) / 8); });
    add(double{}, [](unsigned) { return kernel::Normal<double>(); });
    add(std::int64_t{}, [](unsigned lane) { return kernel::Poisson<>(3.0 * lane); });
    add(std::int64_t{}, [](unsigned) { return kernel::Integers<std::int64_t>(-(1L << 62) - 1, 1L << 62); }, 20);
    add(std::int32_t{}, [&](unsigned) { return categories.view(); });
    std::ranges::copy(state, first);
  }
  Buffer<double> out(device_, values.size());
  run("warp_values", kGenerators * 32, group, memory_of(out), memory_of(generators.states()),
      opencl::table_of(on_device));
  std::vector<double> made = out.to_vector();
  // Widening a NaN keeps none of its bits on some GPUs.
  for (std::vector<double>* const list : {&made, &values}) {
    std::ranges::replace_if(*list, [](double value) { return std::isnan(value); }, -1);
  }
  EXPECT_TRUE(same_bits(made, values));
  EXPECT_EQ(states_of(generators), states);
}

TEST_F(Opencl, UsersWarpsGiveTheHostsBitsAlthoughLanesAndGeneratorsRejectApart) { expect_warps_to_match(64); }

TEST_F(Opencl, UsersWarpsGiveTheSameThroughLocalMemory) {
  if (device_.description().find("Portable Computing Language") != std::string::npos) {
    GTEST_SKIP() << "PoCL takes no shuffles, so the other test has done this";
  }
  options_ = " -DWARPDICE_NO_SHUFFLES";
  expect_warps_to_match(128);
}

}  // namespace
}  // namespace warpdice::testing
