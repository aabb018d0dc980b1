#include "trilume/linalg/matmul.h"

#include <algorithm>
#include <array>

#include "trilume/core/buffer.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "linalg/matmul_kernels.h"
#include "linalg/product.h"

namespace trilume {
namespace {

Index size_of(const MatrixView& m) { return m.count * m.rows * m.columns; }

/// Each axis's stride and size.
std::array<std::pair<Index, Index>, 3> axes_of(const MatrixView& m) {
  return {{{m.row_stride, m.rows}, {m.column_stride, m.columns}, {m.matrix_stride, m.count}}};
}

bool overlap(const MatrixView& a, const MatrixView& b) {
  const auto end = [](const MatrixView& m, int side) {
    const float* at = m.data;
    for (const auto& [stride, size] : axes_of(m)) at += stride * side > 0 ? stride * (size - 1) : 0;
    return at;
  };
  return size_of(a) > 0 && size_of(b) > 0 && end(a, -1) <= end(b, 1) && end(b, -1) <= end(a, 1);
}

bool repeats_elements(const MatrixView& m) {
  auto axes = axes_of(m);
  for (auto& axis : axes) axis.first = std::abs(axis.first);
  std::ranges::sort(axes);
  Index reach = 0;
  for (const auto& [stride, size] : axes) {
    if (size > 1 && stride <= reach) return true;
    reach += stride * (size - 1);
  }
  return false;
}

void require_matrices(const Context& context, const MatrixView& a, const MatrixView& b,
                      const MatrixView& out) {
  for (const auto& [m, name] : {std::pair(a, "a"), {b, "b"}, {out, "out"}}) {
    require(std::min({m.rows, m.columns, m.count}) >= 0 && (m.data != nullptr || size_of(m) == 0),
            "matmul: {} is no matrix", name);
    require_on_device(context, View(m.data, size_of(m), m.device), "matmul", name);
  }
  require(a.columns == b.rows, "matmul: a has {} columns, but b has {} rows", a.columns, b.rows);
  require(a.count == b.count || a.count == 1 || b.count == 1,
          "matmul: a is a batch of {}, but b of {}", a.count, b.count);
  const Index count = a.count == 1 ? b.count : a.count;
  require(out.rows == a.rows && out.columns == b.columns && out.count == count,
          "matmul: out must be {} of {}x{}, not {} of {}x{}", count, a.rows, b.columns, out.count,
          out.rows, out.columns);
  require(!overlap(a, out) && !overlap(b, out), "matmul: out overlaps a or b");
  require(size_of(out) == 0 || !repeats_elements(out), "matmul: out's strides repeat elements");
}

/// The number of terms in a slice of a split-K product. It depends only on one product's shape, so
/// that results do not depend on the device or the batch.
Index slice_length(Index rows, Index columns, Index terms) {
  constexpr Index tiles_wanted = 512;
  constexpr Index shortest = 256;
  const Index tiles = divide_up(rows, 64) * divide_up(columns, 64);
  const Index slices =
      std::clamp<Index>(terms / shortest, 1, std::max<Index>(1, tiles_wanted / tiles));
  return 16 * divide_up(terms, 16 * slices);
}

void multiply_in_tiles(Context& context, const MatrixView& a, const MatrixView& b,
                       const MutableMatrixView& out) {
  const Index length = slice_length(out.rows, out.columns, a.columns);
  Product job{a, b, out, divide_up(a.columns, length), length};
  Buffer<float> parts(context, job.slices > 1 ? job.slices * size_of(out) : 0);
  if (job.slices > 1)
    job.out = {parts.data(), out.rows, out.columns, out.device, out.count * job.slices};
  dispatch(context, [&](auto on) { multiply(on, job); });
  if (job.slices > 1) for_each(context, size_of(out), AddSlices{job.out, job.slices, out});
}

}  // namespace

void matmul(Context& context, const MatrixView& a, const MatrixView& b,
            const MutableMatrixView& out, const MatmulOptions& options) {
  require_matrices(context, a, b, out);
  if (size_of(out) == 0) return;
  const auto shared_if_single = [](MatrixView m) {
    if (m.count == 1) m.matrix_stride = 0;
    return m;
  };
  const MatrixView left = shared_if_single(a);
  const MatrixView right = shared_if_single(b);
  const auto is_square = [&](Index side) { return b.rows == side && b.columns == side; };
  if (is_square(3))
    return for_each(context, out.count * out.rows, MultiplyRows<3, 3>{left, right, out});
  if (is_square(4))
    return for_each(context, out.count * out.rows, MultiplyRows<4, 4>{left, right, out});
  const bool is_thin = a.columns == 0 || (a.columns <= 16 && std::min(out.rows, out.columns) <= 8);
  if (is_thin) return for_each(context, size_of(out), MultiplyElements{left, right, out});
  const bool is_done = options.tensor_cores && dispatch(context, [&]<class On>(On on) {
                         if constexpr (std::is_same_v<On, Cuda>)
                           return multiply_split(on, left, right, out);
                         return false;
                       });
  if (!is_done) multiply_in_tiles(context, left, right, out);
}

}  // namespace trilume
