#pragma once

#include <cstddef>

namespace trilume {

/// Undoes one of PNG's five filters. `above` is the finished row before this one, or zeros, and a
/// pixel takes `step` bytes. Returns false if there is no such filter.
bool unfilter_png_row(int filter, int step, std::size_t size, const unsigned char* filtered,
                      const unsigned char* above, unsigned char* row);

}  // namespace trilume
