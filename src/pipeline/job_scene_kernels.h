#pragma once

#include "core/math/bisect.h"
#include "core/parallel/kernel.h"

namespace trilume {

/// Where one of a scene's instances lies among the flattened files.
struct InstanceInFile {
  std::int32_t file;
  std::int32_t first_triangle;
  /// Flattening swaps the second and third corners of a mirrored instance.
  bool is_mirrored;
};

/// Turns a scene's ids into those of the files. Those of hit i are at `i * stride`.
struct NumberByFile {
  Span<const InstanceInFile> places;
  Span<std::int32_t> instance;
  Span<std::int32_t> triangle;
  Index stride;
  /// This may be empty.
  Span<Vec2f> uv;

  TRILUME_HD void operator()(Index i) const {
    if (instance[i * stride] < 0) return;
    const InstanceInFile place = places[instance[i * stride]];
    instance[i * stride] = place.file;
    triangle[i * stride] += place.first_triangle;
    if (place.is_mirrored && !uv.empty()) uv[i] = {uv[i].y, uv[i].x};
  }
};
TRILUME_KERNEL(NumberByFile);

/// Does the reverse. Without `files`, every triangle is of the first file.
struct NumberByInstance {
  Span<const InstanceInFile> places;
  Span<const std::int32_t> files;
  Span<std::int32_t> instance;
  Span<std::int32_t> triangle;

  TRILUME_HD void operator()(Index i) const {
    const std::int32_t file = files.empty() ? 0 : files[i];
    const std::int32_t own = triangle[i];
    const auto is_later = [&](Index k) {
      return places[k].file != file ? places[k].file > file : places[k].first_triangle > own;
    };
    const Index found = own < 0 ? -1 : first_where(places.size(), is_later) - 1;
    instance[i] = static_cast<std::int32_t>(found);
    triangle[i] = found < 0 ? -1 : own - places[found].first_triangle;
  }
};
TRILUME_KERNEL(NumberByInstance);

}  // namespace trilume
