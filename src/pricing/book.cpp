// A book goes through the methods a part at a time, so that its working memory does not grow with its length. Every
// choice here depends on the trades alone, so all ranks of a team come to the same calls of Monte Carlo.
#include <atomic>
#include <memory>
#include <new>
#include <utility>

#include "pricing/host_threads.hpp"
#include "pricing/methods.hpp"
#include "pricing/monte_carlo/valuation.hpp"
#include "pricing/one_asset/pde.hpp"

namespace warpdice::pricing {
namespace books {
namespace {

/// A GPU needs many trades at once. The CPU takes fewer, so that progress is reported often.
constexpr std::size_t kTradesOnGpu = std::size_t{1} << 14, kTradesOfThread = 256;
constexpr std::size_t kMaxDatesAtOnce = std::size_t{1} << 20;

/// Stands between the methods and the caller's two callbacks, to tell their exceptions from those of a trade. The
/// methods' own progress is passed on as 0, since a book counts trades.
class Callbacks {
 public:
  explicit Callbacks(Workspace& workspace)
      : workspace_(workspace),
        on_progress_(std::exchange(workspace.on_progress, nullptr)),
        outer_check_(runtime::InterruptCheck::current()),
        outer_(std::exchange(innermost, this)),
        interrupts_(outer_check_ != nullptr ? check : nullptr) {
    if (on_progress_) {
      workspace.on_progress = [this](std::uint64_t /*done*/) { report(0); };
    }
  }

  ~Callbacks() {
    innermost = outer_;
    workspace_.on_progress = std::move(on_progress_);
  }

  Callbacks(const Callbacks&) = delete;
  Callbacks& operator=(const Callbacks&) = delete;

  void report(std::uint64_t trades) {
    runtime::allow_interrupt();
    if (on_progress_) {
      watch([&] { on_progress_(trades); });
    }
  }

  [[nodiscard]] bool has_thrown() const { return has_thrown_; }

 private:
  static inline thread_local Callbacks* innermost = nullptr;

  static void check() {
    Callbacks* const self = innermost;
    // A callback may price another book, whose outer check is then this function too.
    innermost = self->outer_;
    const std::unique_ptr<Callbacks, void (*)(Callbacks*)> restore(self, [](Callbacks* own) { innermost = own; });
    self->watch(self->outer_check_);
  }

  template <class Call>
  void watch(const Call& call) try {
    call();
  } catch (...) {
    has_thrown_ = true;
    throw;
  }

  Workspace& workspace_;
  std::function<void(std::uint64_t)> on_progress_;
  runtime::InterruptCheck::Check outer_check_;
  Callbacks* outer_;
  runtime::InterruptCheck interrupts_;
  std::atomic<bool> has_thrown_ = false;
};

/// Some trades of a book, on their way through the methods.
class Part {
 public:
  Part(Workspace& workspace, Callbacks& callbacks, std::span<const Trade> trades, std::span<Outcome> outcomes)
      : workspace_(workspace), callbacks_(callbacks), trades_(trades), outcomes_(outcomes), waiting_(trades.size()) {}

  void price() {
    for_each_task(host_of(workspace_), trades_.size(), [&](std::size_t number) {
      const Trade& trade = trades_[number];
      attempt(number, [&] {
        return try_formula(
            waiting_[number].job.emplace(checked_job(trade.market, trade.dates, trade.contract, trade.sampling)));
      });
    });
    solve_pdes();
    callbacks_.report(
        static_cast<std::uint64_t>(std::ranges::count(waiting_, std::optional<Method>(), &Waiting::method)));
    for (std::size_t number = 0; number < trades_.size(); ++number) {
      if (const auto& [job, method] = waiting_[number]; job && method) {
        attempt(number, [&, &terms = *job] { return price_by_monte_carlo(workspace_, terms); });
        callbacks_.report(1);
      }
    }
  }

 private:
  struct Waiting {
    std::optional<Job> job;
    /// Nothing once the trade has its outcome.
    std::optional<Method> method;
  };

  void solve_pdes() {
    std::vector<Job> jobs;
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < trades_.size(); ++number) {
      if (const auto& [job, method] = waiting_[number]; job && method == Method::pde) {
        jobs.push_back(*job);
        numbers.push_back(number);
      }
    }
    std::vector<Outcome> found = price_by_pde(workspace_, jobs);
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      attempt(numbers[k], [&] { return after_pde(jobs[k], std::move(found[k])); });
    }
  }

  /// A user's payoff may throw anything.
  template <class Step>
  void attempt(std::size_t number, const Step& step) {
    waiting_[number].method.reset();
    try {
      Attempt result = step();
      if (Valuation* const valuation = std::get_if<Valuation>(&result)) {
        outcomes_[number].valuation = std::move(*valuation);
      } else {
        waiting_[number].method = std::get<Method>(result);
      }
    } catch (const DeviceError&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      if (callbacks_.has_thrown()) {
        throw;
      }
      outcomes_[number].failure = error.what();
    }
  }

  Workspace& workspace_;
  Callbacks& callbacks_;
  std::span<const Trade> trades_;
  std::span<Outcome> outcomes_;
  std::vector<Waiting> waiting_;
};

std::size_t size_of_part(const Workspace& workspace, std::span<const Trade> trades) {
  const std::size_t limit =
      workspace.is_on_cpu() ? kTradesOfThread * static_cast<std::size_t>(workspace.device.threads()) : kTradesOnGpu;
  std::size_t size = 0;
  for (std::size_t dates = 0; size < std::min(limit, trades.size()) && dates < kMaxDatesAtOnce; ++size) {
    dates += trades[size].dates.size();
  }
  return size;
}

}  // namespace
}  // namespace books

std::vector<Outcome> price_book(Workspace& workspace, std::span<const Trade> book) {
  std::vector<Outcome> outcomes(book.size());
  books::Callbacks callbacks(workspace);
  for (std::size_t first = 0; first < book.size();) {
    const std::size_t size = books::size_of_part(workspace, book.subspan(first));
    books::Part(workspace, callbacks, book.subspan(first, size), std::span(outcomes).subspan(first, size)).price();
    first += size;
  }
  return outcomes;
}

}  // namespace warpdice::pricing
