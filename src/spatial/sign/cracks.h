#pragma once

// Joins open borders that run beside each other, as they do at cracks and T-junctions. The device
// finds each side's nearest mates, and the host joins their groups from the surest pair to the
// least sure, as in Kruskal's algorithm, so that a doubtful pair never overrules a sure one. No
// vertex moves: the winding number of the joined shell bridges the gap.

#include <vector>

#include "spatial/sign/cracks_kernels.h"
#include "spatial/sign/patch_groups.h"

namespace trilume {

class Cracks {
 public:
  Cracks(Context& context, PatchGroups& groups);

  /// Where three or more sides meet at a crack, as they do between touching parts whose vertices
  /// have been jittered, pairs cannot tell the shells apart. If so, this returns the `welds` for
  /// `find_patches` that make such cracks into edges, and otherwise it returns none.
  std::vector<std::uint32_t> find_welds(Index positions) const;

  void join();

 private:
  struct Seam;

  const LooseSide& side(std::uint32_t i) const { return groups_.side(border_[i]); }
  /// Returns how many of a side's mates are about as near as the nearest.
  int count_rivals(std::uint32_t i) const;
  std::vector<Seam> list_seams() const;
  /// `gap` is in lengths of side `i`.
  void note_crack(std::uint32_t i, std::uint32_t mate, double gap);
  /// Whether one of a side's nearest mates already continues its surface. If so, that is noted.
  bool is_closed_by_own_group(std::uint32_t i);

  PatchGroups& groups_;
  /// The loose sides that are alone at their edges. The methods take indices into this.
  std::vector<std::uint32_t> border_;
  std::vector<SideMates> mates_;
};

}  // namespace trilume
