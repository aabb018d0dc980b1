#pragma once

// The second step of the `shells` rule: patches are joined into shells, and each shell is oriented
// so that its volume is positive.

#include <cstdint>
#include <vector>

#include "spatial/sign/patches.h"

namespace trilume {

/// Which way the mesh's own triangles face on a shell.
enum class Facing : std::uint8_t { outward, inward, mixed };

struct Shell {
  static constexpr double wide_opening = 1.0 / 16;

  Box3f box;
  double area = 0;
  /// The volume that the shell encloses when its holes are capped.
  double volume = 0;
  Index triangles = 0;
  Facing facing = Facing::outward;
  /// Whether every edge is balanced, so that crossings tell exactly what the shell encloses.
  bool is_closed = true;
  /// Whether most of its triangles are given with their reverses. The first copies give `facing`.
  bool is_double_sided = false;
  /// An open shell that is flat encloses nothing.
  bool is_flat = false;
  /// The area of its largest hole, as a share of its own. Cracks and holes of one triangle do not
  /// count.
  double opening = 0;
  /// A few points on the rim of that hole, if the shell is wide open.
  std::vector<Vec3f> rim;

  /// Whether the shell is a bowl, a room or a sheet, and not a solid with some damage.
  bool is_wide_open() const { return opening > wide_opening; }
};

constexpr std::int32_t no_shell = -1;

struct PatchPlace {
  std::int32_t shell = no_shell;
  /// It is -1 if the patch must be reversed to face out of its shell.
  std::int32_t sign = 0;
};

/// Gives kernels the shell of each triangle.
struct TrianglePlaces {
  Span<const std::uint32_t> patches;
  Span<const PatchPlace> places;

  TRILUME_INLINE PatchPlace operator[](Index triangle) const { return places[patches[triangle]]; }
};

struct Shells {
  /// They are ordered from the least volume to the greatest.
  std::vector<Shell> shells;
  /// Each triangle's patch.
  Buffer<std::uint32_t> patches;
  /// The place of each patch, and then that of the triangles that are in none.
  std::vector<PatchPlace> places;
  /// Whether all shells are closed, and each triangle is given once and faces out of its shell.
  bool is_clean = true;
  /// Whether the mesh is one such shell, but inside out.
  bool is_inverted_shell = false;
};

/// The mesh must pass `require_geometry`.
Shells find_shells(Context& context, const Mesh& mesh);

}  // namespace trilume
