#pragma once

// The `shells` rule for one mesh. It is prepared in four steps:
//
//   1. "patches.h" welds, drops duplicates, and finds the pieces that are connected and consistent.
//   2. "shells.h" joins those across flipped edges, cracks and non-manifold edges, and orients
//   them.
//   3. "nesting.h" finds which shell lies within which.
//   4. Here, each shell becomes a part, a cavity or nothing.
//
// A point is inside if more parts enclose it than cavities. One ray counts all the closed shells.
// Each open shell is decided by its own winding number, so that it cannot disturb another.

#include <cstdlib>

#include "spatial/build/scene_bvh.h"
#include "spatial/sign/crossings.h"
#include "spatial/sign/overlaps.h"
#include "spatial/sign/winding_forest.h"

namespace trilume {

/// A triangle's weight is the role of its closed shell, negated if the triangle faces inward.
enum class ShellRole : std::int8_t { none = 0, part = 1, cavity = 2 };

struct OpenShell {
  Box3f box;
  ShellRole role;
  /// A bowl or a sheet encloses only what lies behind its faces.
  bool is_wide_open;
};

struct ShellsView {
  MeshView bvh{};
  Box3f box;
  bool has_closed_shells = false;
  /// It is null when every triangle's weight is 1.
  const std::int8_t* weights = nullptr;
  /// A BVH over the open shells, whose items are the numbers of their trees. It is null for none.
  const WideNode* open_nodes = nullptr;
  const std::uint32_t* open_items = nullptr;
  const OpenShell* open_shells = nullptr;
  ForestView forest{};

  /// `point` is in the coordinates of the mesh's `positions`.
  TRILUME_INLINE bool contains(Vec3f point) const {
    if (!boxes_overlap(box, {point, point})) return false;
    const std::int32_t closed = has_closed_shells ? count_closed(point) : 0;
    return closed + (open_nodes != nullptr ? count_open(point) : 0) > 0;
  }

 private:
  TRILUME_INLINE std::int32_t count_closed(Vec3f point) const {
    std::int32_t parts = 0;
    std::int32_t cavities = 0;
    visit_way_out(bvh, box, point, FLT_MAX, [&](const Hit& hit) {
      const std::int32_t term = hit.crossing * (weights == nullptr ? 1 : weights[hit.triangle]);
      parts += term % 2;
      cavities += term / 2;
    });
    // A shell that passes through itself can wind the other way round a point that it encloses.
    return std::abs(parts) - std::abs(cavities);
  }

  TRILUME_INLINE std::int32_t count_open(Vec3f point) const {
    std::int32_t count = 0;
    visit_overlaps(open_nodes, {point, point}, [&](std::uint32_t item) {
      const OpenShell shell = open_shells[open_items[item]];
      if (shell.role == ShellRole::none || !boxes_overlap(shell.box, {point, point})) return false;
      const float number = forest.winding_number(open_items[item], point);
      if ((shell.is_wide_open ? number : std::fabs(number)) > 0.5f)
        count += shell.role == ShellRole::part ? 1 : -1;
      return false;
    });
    return count;
  }
};

struct MeshShells {
  /// These two are those of `Shells`.
  bool is_clean = true;
  bool is_inverted_shell = false;
  /// Whether some part faces inward, and so could be a cavity in another mesh.
  bool has_inverted_part = false;
  /// Whether most of the surface is wide open, and so could be closed by another mesh.
  bool is_mostly_open = false;
  /// Whether any of it is.
  bool is_partly_open = false;
  bool has_closed_shells = false;
  Buffer<std::int8_t> weights;
  Buffer<OpenShell> open_shells;
  Bvh open_bvh;
  WindingForest forest;

  ShellsView view(const MeshBvh& bvh) const {
    return {bvh.view(),
            bvh.bounds,
            has_closed_shells,
            weights.empty() ? nullptr : weights.data(),
            open_shells.empty() ? nullptr : open_bvh.nodes.data(),
            open_bvh.items.data(),
            open_shells.data(),
            forest.view()};
  }
};

/// The outcome of steps 3 and 4. Each vector has an entry for each shell.
struct ShellNesting {
  std::vector<std::int32_t> hosts;
  std::vector<ShellRole> roles;
  /// The trees of the open shells in `forest`.
  std::vector<std::int32_t> trees;
  WindingForest forest;
};

/// `bvh` and `found` are the mesh's. Every shell that looks like a room gets no role.
ShellNesting nest_shells(Context& context, const Mesh& mesh, const MeshBvh& bvh,
                         const Shells& found);

/// `bvh` is the mesh's. This waits for the result, because another context may use it next.
MeshShells prepare_mesh_shells(Context& context, const Mesh& mesh, const MeshBvh& bvh);

}  // namespace trilume
