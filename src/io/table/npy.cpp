#include "io/table/npy.h"

#include <algorithm>
#include <cassert>
#include <cstdint>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/math/bits.h"

namespace trilume {
namespace {

/// Makes a header of format version 1.0, which every reader knows.
std::string header_with(std::string_view description, const std::vector<Index>& shape,
                        Index spare_bytes = 0) {
  constexpr Index alignment = 64;
  constexpr Index prefix_bytes = npy_magic.size() + 4;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
                                 description, describe_shape(shape));
  const Index length =
      divide_up(prefix_bytes + std::ssize(text) + spare_bytes + 1, alignment) * alignment -
      prefix_bytes;
  assert(length <= UINT16_MAX);
  text.resize(length - 1, ' ');
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(length & 0xFF) +
         static_cast<char>(length >> 8) + text + '\n';
}

std::string describe_fields(const std::vector<NpyField>& fields) {
  std::vector<std::string> entries;
  entries.reserve(fields.size());
  for (const auto& [name, type, count] : fields) {
    entries.push_back(fmt::format("('{}', '{}'{})", name, type,
                                  count == 1 ? "" : ", " + describe_shape({count})));
  }
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

}  // namespace

std::string npy_header(std::string_view type, const std::vector<Index>& shape) {
  return header_with(fmt::format("'{}'", type), shape);
}

std::string npy_header(const std::vector<NpyField>& fields, const std::vector<Index>& shape) {
  return header_with(describe_fields(fields), shape);
}

std::string npy_list_header(const std::vector<NpyField>& fields, Index count) {
  constexpr Index most_digits = 19;
  return header_with(describe_fields(fields), {count},
                     most_digits - std::ssize(std::to_string(count)));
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
