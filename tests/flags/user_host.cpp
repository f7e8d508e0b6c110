#include "user_code.hpp"

int main() {
  namespace testing = warpdice::testing;
  return testing::check_known_answers([]<class Job>(const Job& job, std::size_t count) {
    std::vector<typename Job::Value> values(count + testing::kBatch);
    for (std::size_t first = 0; first < count; first += testing::kBatch) {
      job(static_cast<unsigned>(first / testing::kBatch), &values[first]);
    }
    values.resize(count);
    return values;
  });
}
