#pragma once

// The ways in which a target's picture may look in grey.
//
// Lettering on a transparent ground has no contrast but that with whatever it is printed on, which
// may be lighter or darker. So such a picture is composited over a few plain grounds, and a frame
// is matched with the print that suits it. A ground only gives each edge its sign and its rough
// strength: beyond the edges, it is left out of the comparison.

#include <vector>

#include "trilume/image/image.h"
#include "trilume/image/image_view.h"

namespace trilume::ar {

/// All the images are grey bytes of the picture's size, on the context's device.
struct Prints {
  /// A picture that is opaque, or nearly all so, has one print. Otherwise the first is the one with
  /// the most contrast.
  std::vector<Image<std::uint8_t>> images;
  /// It is empty if there is one print.
  Image<std::uint8_t> alpha;
};

/// The picture may be of any type, and on the CPU. Of two or four channels, the last is alpha.
Prints make_prints(Context& context, const ImageView& picture);

}  // namespace trilume::ar
