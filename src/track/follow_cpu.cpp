// The tracker's CPU schedule: threads share out the points, and a window's row is a few vectors.

#include "core/cpu/floats.h"
#include "core/cpu/threads.h"
#include "track/affine_fit.h"
#include "track/lucas_kanade.h"

namespace trilume::track {
namespace {

/// The CPU's `Row`. It holds only the first `Columns` columns, because the others have no weight.
template <class Vector, int Columns>
struct VectorRow {
  static constexpr int count = Columns / Vector::lanes;
  Vector parts[count];

  VectorRow() = default;
  VectorRow(float value) {
    for (Vector& part : parts) part = value;
  }

  template <class Make>
  static VectorRow of(const Make& make) {
    VectorRow row;
    for (int k = 0; k < count; ++k) row.parts[k] = make(k);
    return row;
  }

  template <class T>
  static VectorRow load(const T* values) {
    return of([&](int k) { return Vector::load(values + k * Vector::lanes); });
  }
  static VectorRow columns() {
    static constexpr float numbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return load(numbers);
  }
  static bool is_writer() { return true; }
  static void synchronize() {}
  static void copy(const std::uint8_t* from, std::uint8_t* to, int bytes) {
    std::memcpy(to, from, bytes);
  }
  static void gather_pair(const std::uint8_t* bytes, int pitch, const VectorRow& x,
                          const VectorRow& y, VectorRow& first, VectorRow& second) {
    for (int k = 0; k < count; ++k)
      Vector::gather_pair(bytes, pitch, x.parts[k], y.parts[k], first.parts[k], second.parts[k]);
  }

  using In = const VectorRow&;
  friend VectorRow operator+(In a, In b) {
    return of([&](int k) { return a.parts[k] + b.parts[k]; });
  }
  friend VectorRow operator-(In a, In b) {
    return of([&](int k) { return a.parts[k] - b.parts[k]; });
  }
  friend VectorRow operator*(In a, In b) {
    return of([&](int k) { return a.parts[k] * b.parts[k]; });
  }
  friend VectorRow fma(In a, In b, In c) {
    return of([&](int k) { return fma(a.parts[k], b.parts[k], c.parts[k]); });
  }
  friend VectorRow minimum(In a, In b) {
    return of([&](int k) { return minimum(a.parts[k], b.parts[k]); });
  }
  friend VectorRow maximum(In a, In b) {
    return of([&](int k) { return maximum(a.parts[k], b.parts[k]); });
  }
  friend VectorRow floor(In a) {
    return of([&](int k) { return floor(a.parts[k]); });
  }
  friend VectorRow where_equal(In a, In b, In value) {
    return of([&](int k) { return where_equal(a.parts[k], b.parts[k], value.parts[k]); });
  }
  /// Adds the columns in the order of the GPU's butterfly reduction, so that the bits agree.
  friend float sum(In a) {
    VectorRow folded = a;
    for (int half = row_columns / Vector::lanes / 2; half > 0; half /= 2) {
      for (int k = 0; k < half && k + half < count; ++k)
        folded.parts[k] = folded.parts[k] + folded.parts[k + half];
    }
    return sum(folded.parts[0]);
  }
};

template <template <class, int> class Worker, class Job>
void follow_with(Cpu on, const Job& job) {
  parallel_for(on.context, job.count, 8, [&](Index begin, Index end) {
    with_floats([&]<class Vector>() {
      const auto run = [&]<int Columns>() {
        Worker<VectorRow<Vector, Columns>, 0> worker(job);
        for (Index i = begin; i < end; ++i) worker.run(i);
      };
      if constexpr (Vector::lanes == 8) {
        if (job.window.side <= 24) return run.template operator()<24>();
      }
      run.template operator()<row_columns>();
    });
  });
}

}  // namespace

void follow(Cpu on, const FlowJob& job) { follow_with<LucasKanade>(on, job); }
void follow(Cpu on, const AppearanceJob& job) { follow_with<AffineFit>(on, job); }

}  // namespace trilume::track
