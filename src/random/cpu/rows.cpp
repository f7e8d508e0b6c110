// Dirichlet and multivariate normal rows: a fill for each column, and then a pack of rows at a time.
#include "random/cpu/long_dirichlet.hpp"
#include "random/cpu/stages.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/kernel/vectors.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

using detail::DrawKind;

/// Short rows are too quick to pay for a check each.
void allow_interrupt_after_row(std::uint64_t dims) {
  if (dims >= 256) {
    runtime::allow_interrupt();
  }
}

template <class Real>
class Columns {
 public:
  using F = SamplerFormulas<Real>;
  using Pack = typename F::Real;

  Columns(const Draws<Real>& draws, DrawKind kind, std::uint64_t dims, Chunk chunk, Real* room)
      : draws_(draws),
        kind_(kind),
        dims_(dims),
        chunk_(chunk),
        room_(room),
        height_(rounded_up(chunk.count, kRowMultiple) | kRowMultiple) {}

  [[nodiscard]] Real* column(std::uint64_t part) const { return room_ + part * height_; }

  /// Draws a part of every row into its column. The sampler's first parameter is `firsts`, or if that is null `first`,
  /// and its scale is 1.
  template <class Sampler>
  void draw(std::uint64_t part, Real first, const Real* firsts = nullptr) const {
    ChunkJob job{};
    job.seed = detail::seed_of_part(draws_.seed, kind_, part);
    job.stream = draws_.stream;
    job.chunk = chunk_;
    job.arrays[0] = firsts;
    job.numbers[0] = number_from(first);
    job.numbers[1] = number_from(Real{1});
    job.out = column(part);
    job.target.dtype = kDTypeOf<Real>;
    fill_chunk(Tag<Sampler>{}, job);
  }

  void draw_gamma(std::uint64_t part, bool by_logs, Real shape, const Real* shapes = nullptr) const {
    by_logs ? draw<detail::LogGammaSampler>(part, shape, shapes) : draw<detail::GammaSampler>(part, shape, shapes);
  }

  /// Calls combine(parts, stride) for each pack of rows, and writes them out.
  template <class Combine>
  void finish(const Combine& combine) const {
    for (std::uint64_t part = 0; part < dims_; ++part) {
      for (unsigned row = chunk_.count; row < rounded_up(chunk_.count, Pack::kSize); ++row) {
        column(part)[row] = 1;
      }
    }
    Real* const out = draws_.out + (chunk_.first_index - draws_.offset) * dims_;
    for (unsigned first = 0; first < chunk_.count; first += Pack::kSize) {
      allow_interrupt_after_row(dims_);
      combine(reinterpret_cast<Pack*>(room_ + first), height_ / Pack::kSize);
      const unsigned end = smaller(first + Pack::kSize, chunk_.count);
      for (std::uint64_t part = 0; part < dims_; ++part) {
        for (unsigned row = first; row < end; ++row) {
          __builtin_memcpy(out + row * dims_ + part, column(part) + row, sizeof(Real));
        }
      }
    }
  }

 private:
  const Draws<Real>& draws_;
  DrawKind kind_;
  std::uint64_t dims_;
  Chunk chunk_;
  Real* room_;
  /// An odd multiple, so that the parts of a row spread over the cache.
  unsigned height_;
};

/// Calls draw(element, place, out) for each row, and returns whether all returned true.
template <class Real, class Draw>
bool draw_rows(const Draws<Real>& draws, std::uint64_t dims, Chunk chunk, const Draw& draw) {
  bool all_valid = true;
  for (unsigned k = 0; k < chunk.count; ++k) {
    const std::uint64_t element = chunk.first_index + k - draws.offset;
    all_valid &=
        draw(element, detail::DrawPlace{draws.seed, draws.stream, chunk.first_index + k}, draws.out + element * dims);
    allow_interrupt_after_row(dims);
  }
  return all_valid;
}

/// One part of rows that have an alpha each, and are all drawn as logarithms or all not.
template <class Real>
void draw_varying_part(const Columns<Real>& columns, std::uint64_t part, const Real* alpha, std::uint64_t stride,
                       unsigned rows, bool by_logs) {
  Real shapes[kMaxVectorRows];
  for (unsigned row = 0; row < rows; ++row) {
    shapes[row] = alpha[row * stride] == 0 ? 1 : alpha[row * stride];
  }
  Real* const column = columns.column(part);
  columns.draw_gamma(part, by_logs, 0, shapes);
  for (unsigned row = 0; row < rows; ++row) {
    column[row] = alpha[row * stride] == 0 ? detail::ScalarFormulas<Real>::absent_part(by_logs) : column[row];
  }
}

template <class Real>
bool fill_dirichlet(const DirichletRequest<Real>& request, Chunk chunk, Real* room) {
  const std::uint64_t dims = request.dims;
  const std::uint64_t stride = request.alpha_stride;
  const auto row_of = [&](std::uint64_t element, detail::DrawPlace at, Real* out) {
    const kernel::Dirichlet<Real> distribution(request.alpha + element * stride, dims);
    draw_at(distribution, at, out);
    return distribution.valid();
  };
  if (room == nullptr) {
    constexpr std::uint64_t kMinForSimd = 8;
    return dims >= kMinForSimd ? fill_along_rows(request, chunk) : draw_rows(request.draws, dims, chunk, row_of);
  }
  // The columns take the way of most rows. Any others, and bad ones, are then drawn again one by one.
  const Real* const alpha = request.alpha + (chunk.first_index - request.draws.offset) * stride;
  typename detail::ScalarFormulas<Real>::DirichletKind kinds[kMaxVectorRows];
  const unsigned distinct = stride == 0 ? 1 : chunk.count;
  unsigned rows_by_logs = 0;
  for (unsigned row = 0; row < distinct; ++row) {
    kinds[row] = detail::ScalarFormulas<Real>::dirichlet_kind(alpha + row * stride, dims);
    rows_by_logs += kinds[row].by_logs ? 1U : 0U;
  }
  const bool by_logs = 2 * rows_by_logs > distinct;
  const Columns<Real> columns(request.draws, DrawKind::dirichlet, dims, chunk, room);
  for (std::uint64_t part = 0; part < dims; ++part) {
    if (stride == 0 && alpha[part] != 0) {
      columns.draw_gamma(part, by_logs, alpha[part]);
    } else {
      draw_varying_part(columns, part, alpha + part, stride, chunk.count, by_logs);
    }
  }
  using F = typename Columns<Real>::F;
  columns.finish([&](typename F::Real* parts, std::uint64_t step) {
    F::normalise_parts(parts, step, dims, less(F::real(0), F::real(by_logs ? 1 : 0)));
  });
  bool all_valid = true;
  for (unsigned row = 0; row < distinct; ++row) {
    if (!kinds[row].valid || kinds[row].by_logs != by_logs) {
      all_valid = draw_rows(request.draws, dims, {chunk.first_index + row, 1}, row_of) && all_valid;
    }
  }
  return all_valid;
}

/// Does what correlate_parts() does, but for four rows of the factor at a time, whose sums then overlap in time.
template <class F, class Real>
void correlate(typename F::Real* parts, std::uint64_t stride, const kernel::MultivariateNormal<Real>& tables) {
  constexpr unsigned kRows = 4;
  std::uint64_t left = tables.dims;
  for (; left >= kRows; left -= kRows) {
    const std::uint64_t first = left - kRows;
    typename F::Real sums[kRows];
    const Real* factor[kRows];
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kRows; ++k) {
      sums[k] = F::real(0);
      factor[k] = tables.factor + (first + k) * (first + k + 1) / 2;
    }
    const auto add_terms = [&](std::uint64_t column, unsigned first_row) __attribute__((always_inline)) {
      using detail::fma;
      const typename F::Real part = parts[tables.order[column] * stride];
      WARPDICE_UNROLL
      for (unsigned k = first_row; k < kRows; ++k) {
        sums[k] = fma(F::broadcast(factor[k][column]), part, sums[k]);
      }
    };
    for (std::uint64_t column = 0; column < first; ++column) {
      add_terms(column, 0);
    }
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kRows; ++k) {
      using detail::add;
      add_terms(first + k, k);
      const std::uint32_t part = tables.order[first + k];
      parts[part * stride] = F::flush(add(sums[k], F::broadcast(tables.mean[part])));
    }
  }
  F::correlate_parts(parts, stride, left, tables.mean, tables.factor, tables.order);
}

template <class Real>
bool fill_normal_vectors(const NormalVectorRequest<Real>& request, Chunk chunk, Real* room) {
  const kernel::MultivariateNormal<Real>& tables = request.tables;
  if (room == nullptr) {
    return draw_rows(request.draws, tables.dims, chunk,
                     [&](std::uint64_t /*element*/, detail::DrawPlace at, Real* out) {
                       for (std::uint64_t part = 0; part < tables.dims; ++part) {
                         out[part] = detail::draw_normal_part<Real>(part, at);
                       }
                       correlate<detail::ScalarFormulas<Real>>(out, 1, tables);
                       return true;
                     });
  }
  const Columns<Real> columns(request.draws, DrawKind::multivariate_normal, tables.dims, chunk, room);
  for (std::uint64_t part = 0; part < tables.dims; ++part) {
    columns.template draw<detail::NormalSampler>(part, 0);
  }
  using F = typename Columns<Real>::F;
  columns.finish([&](typename F::Real* parts, std::uint64_t step) { correlate<F>(parts, step, tables); });
  return true;
}

}  // namespace

bool fill_chunk(const DirichletRequest<float>& request, Chunk chunk, float* columns) {
  return fill_dirichlet(request, chunk, columns);
}
bool fill_chunk(const DirichletRequest<double>& request, Chunk chunk, double* columns) {
  return fill_dirichlet(request, chunk, columns);
}
bool fill_chunk(const NormalVectorRequest<float>& request, Chunk chunk, float* columns) {
  return fill_normal_vectors(request, chunk, columns);
}
bool fill_chunk(const NormalVectorRequest<double>& request, Chunk chunk, double* columns) {
  return fill_normal_vectors(request, chunk, columns);
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
