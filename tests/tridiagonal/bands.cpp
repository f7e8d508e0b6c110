#include "tests/tridiagonal/bands.hpp"

#include "bench/tridiagonal/lapack.hpp"

namespace warpdice::testing {
namespace {

using namespace std::complex_literals;

/// From a function of the row's number, the number of rows and the dice.
template <class RowOf>
auto band_by_rows(RowOf row_of) {
  return [=](std::size_t rows, Dice& dice) {
    std::vector<BandRow> matrix(rows);
    for (std::size_t k = 0; k < rows; ++k) {
      matrix[k] = row_of(k, rows, dice);
    }
    return matrix;
  };
}

auto constant_band(BandRow row) {
  return band_by_rows([=](std::size_t, std::size_t, Dice&) { return row; });
}

BandRow random_band(Dice& dice, double diag, double scale = 1) {
  const auto off = [&] { return scale * signed_unit(dice); };
  return {off(), off(), scale * diag, off(), off()};
}

BandRow dominant_band(Dice& dice, double scale) { return random_band(dice, dice() % 2 == 0 ? 4.2 : -4.2, scale); }

/// The identity plus a multiple of the fourth difference, as in a smoothing filter or an implicit step.
auto fourth_order(double weight) { return constant_band({weight, -4 * weight, 1 + 6 * weight, -4 * weight, weight}); }

std::vector<BandFamily> pentadiagonal_families() {
  const auto dominant = [](double scale) {
    return band_by_rows([=](std::size_t, std::size_t, Dice& dice) { return dominant_band(dice, scale); });
  };
  const auto around = [](double diag) {
    return band_by_rows([=](std::size_t, std::size_t, Dice& dice) { return random_band(dice, diag); });
  };
  const auto uniform =
      band_by_rows([](std::size_t, std::size_t, Dice& dice) { return random_band(dice, signed_unit(dice)); });
  const auto gaps = band_by_rows([](std::size_t, std::size_t, Dice& dice) {
    BandRow row = random_band(dice, signed_unit(dice));
    row.at(dice() % 5) = row.at(dice() % 5) = 0;
    return row;
  });
  const auto graded = band_by_rows(
      [](std::size_t, std::size_t, Dice& dice) { return dominant_band(dice, std::pow(1e6, signed_unit(dice))); });
  const auto one_zero = band_by_rows([](std::size_t k, std::size_t rows, Dice& dice) {
    return k == rows / 2 ? BandRow{0.5, 1, 0, 1, 0.5} : dominant_band(dice, 1);
  });
  const auto smoother = band_by_rows([](std::size_t, std::size_t, Dice& dice) {
    return BandRow{1e5, -4e5, 6e5 + static_cast<double>(dice() % 3), -4e5, 1e5};
  });
  return {{"five dominant", dominant(1), true, false, true},
          {"five dominant times 1e20", dominant(1e20), true, false, true},
          {"five dominant times 1e-20", dominant(1e-20), true, false, true},
          {"five dominant, graded", graded, true, false, true},
          {"five, diagonal 1e8", around(1e8), true, false, true},
          {"fourth order", fourth_order(10), true, false, true},
          {"Hodrick-Prescott", fourth_order(1600), true, false, true},
          {"Whittaker with weights", smoother, true, false, false, true},
          {"beam", constant_band({1, -4, 6, -4, 1}), true, false, false, true, 600},
          {"Poisson of the fourth order", constant_band({1, -16, 30, -16, 1}), true, false, false, true},
          {"Helmholtz of the fourth order", constant_band({1, -16, 28.75, -16, 1}), true, false, false, true},
          {"third derivative", constant_band({-50, 100, 1, -100, 50}), true, false, false, true},
          {"five uniform", uniform, true},
          {"five with zeros", gaps, true},
          {"five, diagonal 1e-8", around(1e-8), true},
          {"five, diagonal 0", around(0), true},
          {"five, one zero on the diagonal", one_zero, true},
          {"only the outer diagonals", constant_band({1, 0, 0, 0, 1}), true},
          {"growing", constant_band({0, 0, 0.7, -0.3, -0.9}), true, false, false, false, 70}};
}

std::vector<BandFamily> complex_families() {
  const auto wells = band_by_rows([](std::size_t k, std::size_t, Dice&) {
    return BandRow{0, -20i, 1.0 + 40i - 0.1i * std::cos(0.05 * static_cast<double>(k)), -20i, 0};
  });
  const auto absorbing = band_by_rows([](std::size_t k, std::size_t rows, Dice&) {
    return BandRow{0, -1, 1.91 - (k < 5 || k + 5 >= rows ? 0.2i : 0.0), -1, 0};
  });
  const auto uniform = [](double outer) {
    return band_by_rows([=](std::size_t, std::size_t, Dice& dice) {
      const auto any = [&] { return std::complex{signed_unit(dice), signed_unit(dice)}; };
      return BandRow{outer * any(), any(), any(), any(), outer * any()};
    });
  };
  return {{"Schrödinger", wells, false, true, true},
          {"Helmholtz with absorbing ends", absorbing, false, true, false, true},
          {"complex uniform", uniform(0), false, true},
          {"Schrödinger of the fourth order", constant_band({1i, -16i, 1.0 + 30i, -16i, 1i}), true, true, true},
          {"five complex uniform", uniform(1), true, true}};
}

BandFamily with_phases(BandFamily family) {
  family.name += ", with phases";
  family.is_complex = true;
  family.matrix = [real = family.matrix](std::size_t rows, Dice& dice) {
    std::vector<BandRow> matrix = real(rows, dice);
    std::vector<std::complex<double>> of_column(rows);
    std::ranges::generate(of_column, [&] { return std::polar(1.0, 4 * signed_unit(dice)); });
    for (std::size_t k = 0; k < rows; ++k) {
      const std::complex<double> of_row = std::polar(1.0, 4 * signed_unit(dice));
      for (std::size_t d = 0; d < 5; ++d) {
        matrix[k].at(d) *= of_row * of_column[(k + d + 2 * rows - 2) % rows];
      }
    }
    return matrix;
  };
  // The phases add rounding errors, which an ill-conditioned matrix in f32 may not survive.
  family.is_regular = false;
  return family;
}

template <class T>
T narrowed_to(std::complex<double> value) {
  if constexpr (std::floating_point<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(value);
  }
}

}  // namespace

const std::vector<BandFamily>& band_families() {
  static const std::vector<BandFamily> all = [] {
    std::vector<BandFamily> real = pentadiagonal_families();
    for (const Family& family : families()) {
      const auto matrix = [&family](std::size_t rows, Dice& dice) {
        std::vector<BandRow> band;
        for (const auto [lower, diag, upper] : family.matrix(rows, dice)) {
          band.push_back({0, lower, diag, upper, 0});
        }
        return band;
      };
      real.push_back({family.name, matrix, false, false, family.is_dominant, family.is_regular, family.most_rows});
    }
    std::vector<BandFamily> both = complex_families();
    std::ranges::copy(real, std::back_inserter(both));
    std::ranges::transform(real, std::back_inserter(both), with_phases);
    return both;
  }();
  return all;
}

const BandFamily& band_family_named(const std::string& name) {
  const auto& all = band_families();
  return all.at(static_cast<std::size_t>(std::ranges::find(all, name, &BandFamily::name) - all.begin()));
}

template <class T>
Batch<T> filled_with(Batch<T> batch, const BandFamily& family) {
  const std::size_t rows = batch.rows;
  Dice dice(rows * 1000 + batch.systems);
  for (std::size_t system = 0; system < batch.systems; ++system) {
    const std::vector<BandRow> matrix = family.matrix(rows, dice);
    for (std::size_t d = family.is_pentadiagonal ? 0 : 1; d < (family.is_pentadiagonal ? 5 : 4); ++d) {
      for (std::size_t k = 0; k < rows; ++k) {
        const bool is_used = batch.periodic || (k + d >= 2 && k + d < rows + 2);
        batch.diagonals().at(d)->push_back(narrowed_to<T>(is_used ? matrix[k].at(d) : std::nan("")));
      }
    }
  }
  batch.rhs.resize(batch.jobs() * rows);
  std::vector<std::complex<double>> x(rows);
  for (std::size_t job = 0; job < batch.jobs(); ++job) {
    std::ranges::generate(x, [&] { return std::complex{signed_unit(dice), signed_unit(dice)}; });
    const td::SystemView<T> system = batch.job(job);
    for (std::size_t k = 0; k < rows; ++k) {
      std::complex<double> sum = 0;
      system.for_entries(k, [&](std::size_t column, Widened<T> entry) { sum += entry * x[column]; });
      batch.rhs[job * rows + k] = narrowed_to<T>(sum);
    }
  }
  return batch;
}

template <class T>
std::optional<std::vector<T>> solved_by_lapack(const td::SystemView<T>& system) {
  const auto copy = [](std::span<const T> values) { return std::vector<T>(values.begin(), values.end()); };
  std::vector<T> x = copy(system.rhs);
  const int rows = static_cast<int>(x.size());
  const int one = 1;
  const int two = 2;
  int zero_pivot = 0;
  if (system.lower2.empty()) {
    bench::lapack_gtsv<T>()(&rows, &one, copy(system.lower).data() + 1, copy(system.diag).data(),
                            copy(system.upper).data(), x.data(), &rows, &zero_pivot);
  } else {
    std::vector<T> band(x.size() * bench::kGbsvStride);
    for (std::size_t k = 0; k < x.size(); ++k) {
      system.for_entries(k, [&](std::size_t column, T entry) { band[bench::gbsv_place(k, column)] = entry; });
    }
    bench::lapack_gbsv<T>()(&rows, &two, &two, &one, band.data(), &bench::kGbsvStride,
                            std::vector<int>(x.size()).data(), x.data(), &rows, &zero_pivot);
  }
  return zero_pivot == 0 ? std::optional(x) : std::nullopt;
}

template Batch<float> filled_with(Batch<float>, const BandFamily&);
template std::optional<std::vector<float>> solved_by_lapack(const td::SystemView<float>&);
template Batch<double> filled_with(Batch<double>, const BandFamily&);
template std::optional<std::vector<double>> solved_by_lapack(const td::SystemView<double>&);
template Batch<std::complex<float>> filled_with(Batch<std::complex<float>>, const BandFamily&);
template std::optional<std::vector<std::complex<float>>> solved_by_lapack(const td::SystemView<std::complex<float>>&);
template Batch<std::complex<double>> filled_with(Batch<std::complex<double>>, const BandFamily&);
template std::optional<std::vector<std::complex<double>>> solved_by_lapack(const td::SystemView<std::complex<double>>&);

}  // namespace warpdice::testing
