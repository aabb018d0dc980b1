#include "io/table/npy.h"

#include <algorithm>
#include <cassert>
#include <cstdint>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/math/bits.h"

namespace trilume {

std::string npy_header(std::string_view type, const std::vector<Index>& shape, Index spare_bytes) {
  // This is format version 1.0, which every reader knows.
  constexpr Index alignment = 64;
  constexpr Index prefix_bytes = npy_magic.size() + 4;
  std::string text = fmt::format("{{'descr': {0}{1}{0}, 'fortran_order': False, 'shape': {2}, }}",
                                 type.starts_with('[') ? "" : "'", type, describe_shape(shape));
  const Index length =
      divide_up(prefix_bytes + std::ssize(text) + spare_bytes + 1, alignment) * alignment -
      prefix_bytes;
  assert(length <= UINT16_MAX);
  text.resize(length - 1, ' ');
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(length & 0xFF) +
         static_cast<char>(length >> 8) + text + '\n';
}

Index element_count(const std::vector<Index>& shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;  // however long the other axes are
  Index count = 1;
  for (const Index side : shape) count *= side;
  return count;
}

std::string describe_shape(const std::vector<Index>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace trilume
