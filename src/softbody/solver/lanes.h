#pragma once

// Points side by side in the lanes of the CPU's SIMD vectors.

#include <array>

#include "core/cpu/floats.h"
#include "softbody/body_view.h"

namespace trilume::softbody {

/// A `Vec3f` in each lane.
template <class F>
struct Triple {
  F x, y, z;

  Triple operator+(const Triple& b) const { return {x + b.x, y + b.y, z + b.z}; }
  Triple operator-(const Triple& b) const { return {x - b.x, y - b.y, z - b.z}; }
  Triple operator*(const F& s) const { return {x * s, y * s, z * s}; }
};

/// A `Field` or a `Rest` in each lane.
template <class F>
struct Rows {
  Triple<F> value;
  F extra;
};

inline void read_rows(const float* table, const std::uint32_t* at, Rows<Floats<1>>& rows) {
  const float* row = table + std::size_t{4} * at[0];
  rows = {{row[0], row[1], row[2]}, row[3]};
}
inline Floats<1> operator/(const Floats<1>& a, const Floats<1>& b) { return a.v / b.v; }

#if TRILUME_HAS_AVX2_PATH

/// Loads the rows at `at[0]` and `at[4]`.
TRILUME_AVX2 inline __m256 two_rows(const float* table, const std::uint32_t* at) {
  return _mm256_loadu2_m128(table + std::size_t{4} * at[4], table + std::size_t{4} * at[0]);
}

// Whole rows and a transposition are several times faster than the gathering instructions.
TRILUME_AVX2 inline void read_rows(const float* table, const std::uint32_t* at,
                                   Rows<Floats<8>>& rows) {
  const __m256 a = two_rows(table, at);
  const __m256 b = two_rows(table, at + 1);
  const __m256 c = two_rows(table, at + 2);
  const __m256 d = two_rows(table, at + 3);
  const __m256 low_ab = _mm256_unpacklo_ps(a, b);
  const __m256 low_cd = _mm256_unpacklo_ps(c, d);
  const __m256 high_ab = _mm256_unpackhi_ps(a, b);
  const __m256 high_cd = _mm256_unpackhi_ps(c, d);
  rows.value.x = _mm256_shuffle_ps(low_ab, low_cd, 0x44);
  rows.value.y = _mm256_shuffle_ps(low_ab, low_cd, 0xEE);
  rows.value.z = _mm256_shuffle_ps(high_ab, high_cd, 0x44);
  rows.extra = _mm256_shuffle_ps(high_ab, high_cd, 0xEE);
}
TRILUME_AVX2 inline Floats<8> operator/(const Floats<8>& a, const Floats<8>& b) {
  return a.v / b.v;
}

#endif

/// Up to `F::lanes` consecutive points. Lanes beyond the last point repeat it.
template <class F>
class Lanes {
 public:
  using Indices = std::array<std::uint32_t, F::lanes>;

  Lanes(const BodyView& body, Index first, Index end)
      : body_(body), items_(body.bonds.of(first).begin().item) {
    for (int lane = 0; lane < F::lanes; ++lane) {
      own_[lane] = static_cast<std::uint32_t>(minimum(first + lane, end - 1));
      sizes_[lane] = first + lane < end ? body.bonds.sizes[first + lane] : 0;
      longest_ = maximum(longest_, sizes_[lane]);
    }
  }

  template <class T>
  static Rows<F> read(Span<T> table, const Indices& at) {
    static_assert(sizeof(T) == 4 * sizeof(float));
    Rows<F> rows;
    read_rows(reinterpret_cast<const float*>(table.data()), at.data(), rows);
    return rows;
  }
  template <class T>
  Rows<F> own(Span<T> table) const {
    return read(table, own_);
  }

  /// Calls `visit(others, rest, weight)`. A lane that has run out of bonds gets one to itself.
  template <class Visit>
  void visit_bonds(const Visit& visit) const {
    const Triple<F> here = own(body_.rest).value;
    for (std::uint32_t k = 0; k < longest_; ++k) {
      Indices others;
      for (int lane = 0; lane < F::lanes; ++lane)
        others[lane] = pick(k < sizes_[lane], items_[k * slice_width + lane], own_[lane]);
      const Rows<F> other = read(body_.rest, others);
      const Triple<F> apart = other.value - here;
      const F near = maximum(fma(F(-body_.falloff), fused_dot(apart, apart), F(1)), F(0));
      visit(others, apart, near * near * (near * other.extra));
    }
  }

  static F fused_dot(const Triple<F>& a, const Triple<F>& b) {
    return fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, F(0))));
  }
  static Triple<F> fused_add(const Triple<F>& a, const Triple<F>& b, const F& s) {
    return {fma(b.x, s, a.x), fma(b.y, s, a.y), fma(b.z, s, a.z)};
  }

 private:
  const BodyView& body_;
  const std::uint32_t* items_;
  Indices own_;
  Indices sizes_;
  std::uint32_t longest_ = 0;
};

/// A vector for each lane, in memory.
template <class F>
struct Columns {
  float x[F::lanes], y[F::lanes], z[F::lanes];

  Columns() = default;
  explicit Columns(const Triple<F>& vectors) {
    vectors.x.store(x);
    vectors.y.store(y);
    vectors.z.store(z);
  }
  Vec3f get(Index lane) const { return {x[lane], y[lane], z[lane]}; }
  void set(Index lane, Vec3f vector) {
    x[lane] = vector.x;
    y[lane] = vector.y;
    z[lane] = vector.z;
  }
  Triple<F> load() const { return {F::load(x), F::load(y), F::load(z)}; }
};

}  // namespace trilume::softbody
