// Strings of 32 characters: on one core, on a GPU, and from a GPU into pinned host memory. Values are characters.
#include <fmt/format.h>

#include "bench/gpus.hpp"
#include "bench/jobs.hpp"
#include "bench/python/peers.hpp"
#include "bench/random/cpu_peers.hpp"
#include "bench/random/fill_work.hpp"
#include "runtime/download.hpp"
#include "runtime/gpus.hpp"
#include "runtime/opencl/opencl.hpp"

namespace warpdice::bench {
namespace {

constexpr std::size_t kLength = 32;

class StringJobs {
 public:
  explicit StringJobs(const Settings& settings)
      : count_(settings.quick ? 1000 : 10'000'000), race_{.values = count_ * kLength, .rounds = rounds(settings)} {
    section_.conditions = fmt::format("{} strings of {} characters; {}", count_, kLength, avx2_cpu(1).description());
  }

  Section run() {
    run_on_cpu();
    const std::optional<Device> cuda = device_if_there("cuda");
    if (cuda) {
      const PythonPeers python("strings", race_);
      add_on_gpu(*cuda, "printable", {.length = kLength});
      section_.results.back().peers.push_back(python.peer("PyTorch", "bytes", 2));
      run_on_gpu(*cuda);
    }
    if (const std::optional<int> gpu = runtime::opencl::best_gpu()) {
      add_on_gpu(Device::opencl(*gpu), "printable", {.length = kLength}, cuda);
      run_on_gpu(Device::opencl(*gpu));
    }
    return section_;
  }

 private:
  [[nodiscard]] Work work_of(const Device& device, const StringOptions& options) const {
    const Strings strings(device, options);
    const auto rows = std::make_shared<Buffer<char>>(device, count_ * strings.width());
    return [rows, fill = fill_work(rows->span(), strings)] { fill(); };
  }

  void run_on_cpu() {
    const Device cpu = avx2_cpu(1);
    std::vector<char> text(race_.values);
    const Race race{.values = race_.values, .rounds = std::min(race_.rounds, 5)};
    const auto add = [&](const std::string& job, const Work& work, const std::vector<Rival>& rivals = {}) {
      section_.results.push_back(race.run("one core, " + job, work, rivals));
    };
    add("printable", work_of(cpu, {.length = kLength}), {{"std::mt19937 loop", standard_characters(text), 5}});
    add("alnum in lines", work_of(cpu, {.length = kLength, .alphabet = Alphabet::preset("alnum"), .terminator = '\n'}));
    add("Cyrillic", work_of(cpu, {.length = kLength, .alphabet = Alphabet::range(U'а', U'я')}));
    add("secure", [&, strings = Strings(cpu, {.length = kLength})] { strings.fill_securely(text); });
  }

  void add_on_gpu(const Device& gpu, const std::string& job, const StringOptions& options,
                  const std::optional<Device>& rival = {}) {
    constexpr int kRepeats = 20;
    std::vector<Rival> rivals;
    if (rival) {
      rivals.push_back({"warpdice on CUDA", {{"", repeated(*rival, kRepeats, work_of(*rival, options))}}, 0.8});
    }
    const Race race{.values = race_.values * kRepeats, .rounds = race_.rounds};
    section_.results.push_back(
        race.run(gpu.name() + ", " + job, repeated(gpu, kRepeats, work_of(gpu, options)), rivals));
  }

  void run_on_gpu(const Device& gpu) {
    section_.conditions += "; " + gpu.description();
    add_on_gpu(gpu, "alnum", {.length = kLength, .alphabet = Alphabet::preset("alnum")});
    add_on_gpu(gpu, "printable in lines", {.length = kLength, .terminator = '\n'});
    add_on_gpu(gpu, "Cyrillic", {.length = kLength, .alphabet = Alphabet::range(U'а', U'я')});
    add_on_gpu(gpu, "mixed widths in lines",
               {.length = kLength, .alphabet = Alphabet::preset("alnum") + Alphabet("äöüßé€😀"), .terminator = '\n'});

    const Strings strings(gpu, {.length = kLength});
    Buffer<char> rows(gpu, race_.values);
    const runtime::PinnedMemory pinned(gpu, race_.values);
    const Work kernel = repeated(gpu, 1, fill_work(rows.span(), strings));
    const Work transfer =
        repeated(gpu, 1, [&] { runtime::gpus_of(gpu).queue_copy(gpu, rows.data(), pinned.data(), rows.size()); });
    const Work both = fill_work(Span(Device::cpu(), static_cast<char*>(pinned.data()), race_.values), strings);
    section_.results.push_back(
        race_.run(gpu.name() + ", into pinned memory", both, {{"the copy alone", {{"", transfer}}, 0.85}}));
    const std::vector<double> rates = race_.median_rates({&kernel, &transfer, &both});
    for (std::size_t k = 0; const char* const part : {"kernel", "transfer", "both, overlapped"}) {
      section_.latencies.push_back(
          {.job = gpu.name() + ", " + part, .seconds = static_cast<double>(race_.values) / rates[k++]});
    }
  }

  std::size_t count_;
  Race race_;
  Section section_{.name = "strings", .conditions = {}, .results = {}};
};

}  // namespace

Section string_jobs(const Settings& settings) { return StringJobs(settings).run(); }

}  // namespace warpdice::bench
