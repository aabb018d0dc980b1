#pragma once

// The last two bytes of a binary facet may hold a colour of 5 bits a channel. Many exporters leave
// blanks or stale memory there, so they count only where the whole file follows one convention.

#include <cstdint>
#include <vector>

#include "trilume/core/vec.h"

#include "io/file/input_file.h"

namespace trilume {

/// Returns the two bytes of each of a binary file's first facets.
std::vector<std::uint16_t> read_facet_words(const InputFile& file, Index facets);

class StlColors {
 public:
  explicit StlColors(const InputFile& file);

  /// Whether these are the words of a coloured model. One grey everywhere is only an exporter's
  /// default.
  bool are_in(const std::vector<std::uint16_t>& words) const;
  Vec4f color_of(std::uint16_t word) const;

 private:
  enum class Convention : std::uint8_t {
    /// As in VisCAM and SolidView, blue is in the low bits, and the top bit marks a colour.
    viscam,
    /// The header has a default colour after "COLOR=". Red is in the low bits, and the top bit
    /// marks a facet that has the default.
    magics,
    /// MeshLab writes Magics's header and channels, with the top bit of VisCAM.
    meshlab,
  };

  bool has_own_color(std::uint16_t word) const;

  Convention convention_ = Convention::viscam;
  Vec4f default_color_{1, 1, 1, 1};
};

}  // namespace trilume
