#include "io/text/spelling.h"

#include <algorithm>

namespace trilume {

bool is_within_edits(std::string_view a, std::string_view b, std::size_t edits) {
  if (a.size() > b.size() + edits || b.size() > a.size() + edits) return false;
  const std::size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  if (same == std::min(a.size(), b.size())) return true;
  if (edits == 0) return false;
  const auto skipping = [&](std::size_t in_a, std::size_t in_b) {
    return is_within_edits(a.substr(same + in_a), b.substr(same + in_b), edits - 1);
  };
  const bool is_swapped =
      same + 1 < std::min(a.size(), b.size()) && a[same] == b[same + 1] && a[same + 1] == b[same];
  return skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (is_swapped && skipping(2, 2));
}

}  // namespace trilume
