#pragma once

// The state of joining patches into shells on the host.

#include <cstdint>
#include <vector>

#include "spatial/sign/patches.h"

namespace trilume {

/// A union-find with parity: each item has a sign relative to its set's root.
class SignedSets {
 public:
  struct Member {
    std::uint32_t root;
    int sign;
  };

  explicit SignedSets(std::size_t count) : links_(count) {
    for (std::uint32_t i = 0; i < count; ++i) links_[i] = {i, 1};
  }

  Member find(std::uint32_t item) {
    int sign = 1;
    while (links_[item].root != item) {
      Member& link = links_[item];
      link = {links_[link.root].root, link.sign * links_[link.root].sign};
      sign *= link.sign;
      item = link.root;
    }
    return {item, sign};
  }
  std::uint32_t root(std::uint32_t item) { return find(item).root; }

  /// Joins two sets so that the product of these items' signs is `sign`. Within one set it changes
  /// nothing. The lowest member becomes the root.
  void join(std::uint32_t a, std::uint32_t b, int sign = 1) {
    const Member x = find(a);
    const Member y = find(b);
    if (x.root != y.root)
      links_[maximum(x.root, y.root)] = {minimum(x.root, y.root), x.sign * y.sign * sign};
  }

 private:
  std::vector<Member> links_;
};

constexpr std::uint32_t no_side = UINT32_MAX;

/// Groups of patches, each of which is oriented as one surface and has its root patch's number.
struct PatchGroups {
  const Patches& patches;
  SignedSets sets;
  /// For each loose side, whether it has been paired with another side of its edge.
  std::vector<bool> is_paired;
  /// For each loose side, a side that faces it across a crack, or `no_side`. One that lies on the
  /// surface of another group faces itself.
  std::vector<std::uint32_t> across_crack;
  /// For each patch, whether it is a wall with solid on both sides.
  std::vector<bool> is_buried;

  explicit PatchGroups(const Patches& all)
      : patches(all),
        sets(all.sums.size()),
        is_paired(all.loose_sides.size()),
        across_crack(all.loose_sides.size(), no_side),
        is_buried(all.sums.size()) {}

  const LooseSide& side(std::uint32_t i) const { return patches.loose_sides[i]; }
  std::uint32_t group_of_side(std::uint32_t i) { return sets.root(side(i).patch); }
  /// Returns a side's direction along its edge, in the orientation of its group.
  int direction_of_side(std::uint32_t i) {
    return side(i).direction() * sets.find(side(i).patch).sign;
  }

  /// Returns the sums of each group, at its root's index.
  std::vector<SurfaceSums> sum_groups() {
    std::vector<SurfaceSums> sums(patches.sums.size());
    for (std::uint32_t patch = 0; patch < sums.size(); ++patch) {
      const auto [root, sign] = sets.find(patch);
      sums[root].add(patches.sums[patch], sign);
    }
    return sums;
  }

  /// Calls `visit(sides)` for each edge, with a vector of its sides that `keep(side)` accepts,
  /// unless there are none. `visit` may change the vector.
  template <class Keep, class Visit>
  void for_each_edge(const Keep& keep, const Visit& visit) {
    std::vector<std::uint32_t> kept;
    const std::size_t count = patches.loose_sides.size();
    for (std::uint32_t i = 0; i < count;) {
      const LooseSide& first = side(i);
      kept.clear();
      for (; i < count && side(i).shares_edge_with(first); ++i) {
        if (keep(i)) kept.push_back(i);
      }
      if (!kept.empty()) visit(kept);
    }
  }
  /// The same, with the sides that are not yet paired.
  template <class Visit>
  void for_each_unpaired_edge(const Visit& visit) {
    for_each_edge([&](std::uint32_t i) { return !is_paired[i]; }, visit);
  }
};

/// Settles the edges at which three or more unpaired sides meet, by finding the cells that their
/// groups enclose.
void join_cells(PatchGroups& groups);

}  // namespace trilume
