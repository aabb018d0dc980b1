#include "spatial/sign/nesting.h"

#include <algorithm>

#include "core/parallel/parallel.h"
#include "spatial/build/bvh.h"
#include "spatial/sign/nesting_kernels.h"

namespace trilume {

std::vector<std::int32_t> find_hosts(Context& context, const ShellGeometry& geometry,
                                     const std::vector<Shell>& shells,
                                     const std::vector<std::int32_t>& trees) {
  // A guest tries at most this many shells whose boxes hold it, which bounds the time.
  constexpr int most_tries = 32;
  constexpr double touching_share = 1e-4;

  std::vector<std::int32_t> hosts(shells.size(), no_shell);
  std::vector<NestedShell> nested;
  std::vector<HostSearch> searches;
  std::vector<Box3f> boxes;
  Index taking_part = 0;
  bool all_face_outward = true;
  bool any_faces_inward = false;
  for (const Shell& shell : shells) {
    const std::int32_t tree = trees[nested.size()];
    const bool takes_part = !shell.is_flat;
    taking_part += takes_part ? 1 : 0;
    all_face_outward &= !takes_part || shell.facing == Facing::outward;
    any_faces_inward |= takes_part && shell.facing == Facing::inward;
    const auto touching =
        static_cast<float>(touching_share * length(cast<double>(shell.box.size())));
    nested.push_back({shell.box, touching + rounding_in(shell.box), tree,
                      static_cast<std::uint32_t>(shell.triangles), shell.facing, takes_part});
    boxes.push_back(shell.box);
  }
  if (taking_part < 2 || all_face_outward) return hosts;
  for (const NestedShell& shell : nested) {
    const bool seeks = shell.takes_part && (any_faces_inward || shell.facing != Facing::outward);
    searches.push_back({seeks ? static_cast<std::int32_t>(searches.size()) : no_shell, 0, !seeks});
  }

  const Bvh bvh = build_bvh(context, to_device(context, boxes));
  const Buffer<NestedShell> on_device = to_device(context, nested);
  Buffer<HostSearch> states = to_device(context, searches);
  for (int tries = 0; reduce(context, states.size(),
                             TryNextHosts{on_device, bvh.nodes.data(), bvh.items.data(),
                                          tries == most_tries, states}) > 0;
       ++tries) {
    for_each(context, geometry.triangles.size(), TestNesting{geometry, on_device, states});
  }
  std::ranges::transform(to_host(context, states), hosts.begin(), &HostSearch::host);
  return hosts;
}

}  // namespace trilume
