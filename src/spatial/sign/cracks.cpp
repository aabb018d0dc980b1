#include "spatial/sign/cracks.h"

#include <algorithm>
#include <tuple>

#include "core/parallel/parallel.h"
#include "spatial/build/bvh.h"

namespace trilume {
namespace {

/// A gap is at most this share of the diagonal of each patch, and this many lengths of each side.
constexpr double widest_gap_by_patch = 1.0 / 8;
constexpr double widest_gap_by_side = 16;
/// A gap is narrow up to this share of the side's length.
constexpr double narrow_gap = 1.0 / 16;
/// Up to this share, a gap within one patch is a crack and not a hole.
constexpr double crack_gap = 1.0 / 4;

/// The kinds of pair, from the surest.
enum class SeamKind : std::uint8_t {
  /// The gap is narrow, and no other side is about as near.
  clear,
  /// Several sides are about as near.
  contested,
  wide,
  /// The triangles lie back to back, as at the edge of a blade or of a double-sided face.
  folded,
};

Vec3d vector_of(const LooseSide& side) {
  return cast<double>(side.corners.b) - cast<double>(side.corners.a);
}

double length_of(const LooseSide& side) { return length(vector_of(side)); }

bool run_together(const LooseSide& a, const LooseSide& b) {
  return dot(vector_of(a), vector_of(b)) > 0;
}

/// Whether two sides' triangles lie on each other, to within ten degrees.
bool are_folded(const LooseSide& a, const LooseSide& b) {
  const Vec3d into_a = cross(a.corners.widened().area_vector(), vector_of(a));
  const Vec3d into_b = cross(b.corners.widened().area_vector(), vector_of(b));
  return dot(into_a, into_b) > 0.985 * length(into_a) * length(into_b);
}

/// Triangles that lie on each other and face the same way are copies, not neighbours.
bool are_copies(const LooseSide& a, const LooseSide& b) {
  return run_together(a, b) && are_folded(a, b);
}

/// Whether `b` lies in front of the triangle of `a`.
bool looks_at(const LooseSide& a, const LooseSide& b) {
  const Corners<double> p = a.corners.widened();
  return dot(p.area_vector(), cast<double>(b.corners.a) + cast<double>(b.corners.b) - p.a - p.b) >
         0;
}

/// Returns the greater of the two distances between the corresponding ends of two sides.
double distance_between_ends(const LooseSide& a, const LooseSide& b) {
  const Corners<double> p = a.corners.widened();
  const Corners<double> q = b.corners.widened();
  return run_together(a, b) ? std::max(length(p.a - q.a), length(p.b - q.b))
                            : std::max(length(p.a - q.b), length(p.b - q.a));
}

}  // namespace

struct Cracks::Seam {
  SeamKind kind;
  /// Whether one of the two patches must be reversed to agree with the other.
  bool flips;
  /// The gap, in lengths of the side.
  float gap;
  std::uint32_t side;
  std::uint32_t mate;

  auto order() const { return std::tie(kind, flips, gap, side, mate); }
};

Cracks::Cracks(Context& context, PatchGroups& groups) : groups_(groups) {
  groups.for_each_unpaired_edge([&](const std::vector<std::uint32_t>& sides) {
    if (sides.size() == 1) border_.push_back(sides[0]);
  });
  if (border_.empty()) return;
  std::vector<BorderSide> sides(border_.size());
  std::vector<Box3f> boxes(border_.size());
  for (std::uint32_t i = 0; i < border_.size(); ++i) {
    const Corners<float>& p = side(i).corners;
    const double patch_size = length(cast<double>(groups.patches.sums[side(i).patch].box.size()));
    const double reach =
        std::min(widest_gap_by_patch * patch_size, widest_gap_by_side * length_of(side(i)));
    sides[i] = {p.a, p.b, static_cast<float>(reach), side(i).triangle};
    boxes[i] = box_of({p.a, p.b, p.b});
  }
  const Bvh bvh = build_bvh(context, to_device(context, boxes));
  Buffer<SideMates> mates(context, std::ssize(sides));
  for_each(context, mates.size(),
           FindSideMates{to_device(context, sides), bvh.nodes.data(), bvh.items.data(), mates});
  mates_ = to_host(context, mates);
}

std::vector<std::uint32_t> Cracks::find_welds(Index positions) const {
  // The usual distance between the ends of mates measures the jitter.
  std::vector<double> distances;
  for (std::uint32_t i = 0; i < border_.size(); ++i) {
    if (mates_[i].count == 0) continue;
    const double distance = distance_between_ends(side(i), side(mates_[i].sides[0]));
    if (distance <= narrow_gap * length_of(side(i))) distances.push_back(distance);
  }
  if (distances.empty()) return {};
  const auto median = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, median);

  SignedSets vertices(positions);
  bool is_contested = false;
  for (std::uint32_t i = 0; i < border_.size(); ++i) {
    const LooseSide& own = side(i);
    const double tolerance = std::min(4 * *median, crack_gap * length_of(own));
    int near = 0;
    for (int k = 0; k < mates_[i].count; ++k) {
      const LooseSide& mate = side(mates_[i].sides[k]);
      if (distance_between_ends(own, mate) > tolerance) continue;
      ++near;
      if (are_copies(own, mate)) continue;
      const bool together = run_together(own, mate);
      vertices.join(own.ends.x, together ? mate.ends.x : mate.ends.y);
      vertices.join(own.ends.y, together ? mate.ends.y : mate.ends.x);
    }
    is_contested |= near > 1;
  }
  if (!is_contested) return {};
  std::vector<std::uint32_t> welds(positions);
  for (std::uint32_t i = 0; i < welds.size(); ++i) welds[i] = vertices.root(i);
  return welds;
}

void Cracks::join() {
  std::vector<Seam> seams = list_seams();
  std::ranges::sort(seams, {}, &Seam::order);
  for (const Seam& seam : seams) {
    if (seam.kind != SeamKind::clear && is_closed_by_own_group(seam.side)) continue;
    groups_.sets.join(side(seam.side).patch, side(seam.mate).patch, seam.flips ? -1 : 1);
    note_crack(seam.side, seam.mate, seam.gap);
  }
}

void Cracks::note_crack(std::uint32_t i, std::uint32_t mate, double gap) {
  if (gap <= crack_gap || side(i).patch != side(mate).patch)
    groups_.across_crack[border_[i]] = border_[mate];
}

int Cracks::count_rivals(std::uint32_t i) const {
  const SideMates& mates = mates_[i];
  const double limit = 2 * mates.gaps[0] + 1e-3 * length_of(side(i));
  int rivals = 0;
  while (rivals < mates.count && mates.gaps[rivals] <= limit) ++rivals;
  return rivals;
}

std::vector<Cracks::Seam> Cracks::list_seams() const {
  if (border_.empty()) return {};
  // For each patch, the length of its border that has mates less the length that has none.
  std::vector<double> balance(groups_.patches.sums.size());
  for (std::uint32_t i = 0; i < border_.size(); ++i)
    balance[side(i).patch] += mates_[i].count > 0 ? length_of(side(i)) : -length_of(side(i));

  std::vector<Seam> seams;
  for (std::uint32_t i = 0; i < border_.size(); ++i) {
    const LooseSide& own = side(i);
    const int rivals = count_rivals(i);
    for (int k = 0; k < rivals; ++k) {
      const LooseSide& mate = side(mates_[i].sides[k]);
      Seam seam{rivals == 1 ? SeamKind::clear : SeamKind::contested, run_together(own, mate),
                static_cast<float>(mates_[i].gaps[k] / length_of(own)), i, mates_[i].sides[k]};
      if (seam.gap > narrow_gap) {
        // A sheet that only comes near a hole, as the edge of a floor may, is no part of its shell.
        if (balance[own.patch] < 0 || balance[mate.patch] < 0) continue;
        // Nor are a floor and a ceiling that face each other.
        if (are_folded(own, mate) && looks_at(own, mate)) continue;
        seam.kind = SeamKind::wide;
      }
      if (are_folded(own, mate)) seam.kind = SeamKind::folded;
      if (!are_copies(own, mate)) seams.push_back(seam);
    }
  }
  return seams;
}

bool Cracks::is_closed_by_own_group(std::uint32_t i) {
  const auto own = groups_.sets.find(side(i).patch);
  const int rivals = count_rivals(i);
  for (int k = 0; k < rivals; ++k) {
    const std::uint32_t mate = mates_[i].sides[k];
    const auto other = groups_.sets.find(side(mate).patch);
    if (other.root != own.root || run_together(side(i), side(mate)) == (other.sign == own.sign))
      continue;
    note_crack(i, mate, mates_[i].gaps[k] / length_of(side(i)));
    return true;
  }
  return false;
}

}  // namespace trilume
