#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "spatial/point/point_triangle.h"
#include "spatial/sign/crossings.h"
#include "spatial/sign/nesting.h"
#include "spatial/sign/overlaps.h"

namespace trilume {

struct NestedShell {
  Box3f box;
  /// How far the shell may stick out of a host that it only touches.
  float tolerance;
  std::int32_t tree;
  std::uint32_t triangles;
  Facing facing;
  bool takes_part;
};

/// The search for one shell's host.
struct HostSearch {
  /// The bits of `findings`. The last two are for points within the guest's tolerance of the host.
  static constexpr std::uint32_t sticks_out = 1;
  static constexpr std::uint32_t reaches_inside = 2;
  static constexpr std::uint32_t is_just_inside = 4;
  static constexpr std::uint32_t is_just_outside = 8;

  /// The shell that is being tried, which starts as the guest itself. When the search has ended, it
  /// is the host or `no_shell`.
  std::int32_t host;
  std::uint32_t findings;
  bool has_ended;

  /// A thin wall makes a host, but a slightly shifted copy of the guest does not.
  TRILUME_INLINE bool has_found_host() const {
    return (findings & (sticks_out | reaches_inside)) == reaches_inside ||
           findings == is_just_inside;
  }
};

/// Ends the searches whose last try found a host. It moves the others on to the next larger shell
/// whose box holds the guest's, and counts them.
struct TryNextHosts {
  static constexpr Index grain = 256;
  Span<const NestedShell> shells;
  /// A BVH over the shells.
  const WideNode* nodes;
  const std::uint32_t* items;
  bool is_last_round;
  Span<HostSearch> searches;

  TRILUME_HD Index operator()(Index i) const {
    HostSearch& search = searches[i];
    if (search.has_found_host()) search.has_ended = true;
    if (search.has_ended) return 0;
    const std::int32_t next = is_last_round ? no_shell : next_host(shells[i], search.host);
    search = {next, 0, next == no_shell};
    return next == no_shell ? 0 : 1;
  }

  TRILUME_INLINE std::int32_t next_host(const NestedShell& guest, std::int32_t tried) const {
    const auto fits = [&](std::int32_t shell) {
      const NestedShell& host = shells[shell];
      const Box3f room = grown_box(host.box, guest.tolerance);
      return host.takes_part && merged(room, guest.box) == room &&
             (guest.facing != Facing::outward || host.facing == Facing::inward);
    };
    // Concentric shells would each meet all the others in the BVH, but one of the next few fits.
    for (Index shell = tried + 1; shell < minimum(Index{tried} + 5, shells.size()); ++shell) {
      if (fits(static_cast<std::int32_t>(shell))) return static_cast<std::int32_t>(shell);
    }
    std::int32_t best = no_shell;
    const Box3f center{guest.box.center(), guest.box.center()};
    visit_overlaps(nodes, grown_box(center, 2 * guest.tolerance), [&](std::uint32_t item) {
      const auto shell = static_cast<std::int32_t>(items[item]);
      if (shell > tried && (best == no_shell || shell < best) && fits(shell)) best = shell;
      return false;
    });
    return best;
  }
};
TRILUME_REDUCTION(TryNextHosts);

/// How one triangle lies against another.
enum class Contact : std::uint8_t { apart, near, piercing };

/// The triangles are apart if `other` lies beyond `tolerance` on one side of the plane of `face`.
/// It pierces if one of its edges passes through `face` with that much to spare in every direction.
TRILUME_INLINE Contact contact_with(const Corners<double>& face, const Corners<double>& other,
                                    double tolerance) {
  const Vec3d normal = face.area_vector();
  const double size = length(normal);
  const double margin = tolerance * size;
  const Vec3d heights{dot(other.a - face.a, normal), dot(other.b - face.a, normal),
                      dot(other.c - face.a, normal)};
  if (max_component(heights) < -margin || max_component(-heights) < -margin) return Contact::apart;
  const auto pierces = [&](Vec3d from, double start, Vec3d to, double end) {
    if (!(minimum(start, end) < -margin && maximum(start, end) > margin)) return false;
    const Vec3d point = from + (to - from) * (start / (start - end));
    const auto is_within = [&](Vec3d a, Vec3d b) {
      return dot(cross(b - a, point - a), normal) > margin * length(b - a);
    };
    return is_within(face.a, face.b) && is_within(face.b, face.c) && is_within(face.c, face.a);
  };
  return pierces(other.a, heights.x, other.b, heights.y) ||
                 pierces(other.b, heights.y, other.c, heights.z) ||
                 pierces(other.c, heights.z, other.a, heights.x)
             ? Contact::piercing
             : Contact::near;
}

/// Tests each triangle of a guest against the host that is being tried. A guest can leave its host
/// only where it comes near it, or through a hole, so elsewhere a sample of its triangles is
/// enough.
struct TestNesting {
  static constexpr int block_size = 64;
  static constexpr Index grain = 256;
  static constexpr std::uint32_t samples = 128;
  ShellGeometry mesh;
  Span<const NestedShell> shells;
  Span<HostSearch> searches;

  TRILUME_HD void operator()(Index i) const {
    const std::int32_t shell = mesh.places[i].shell;
    if (shell == no_shell) return;
    HostSearch& search = searches[shell];
    if (search.has_ended || (atomic_read(search.findings) & HostSearch::sticks_out) != 0) return;
    const NestedShell guest = shells[shell];
    const Corners<float> own = corners_of<float>(mesh.positions, mesh.triangles[i]);
    const Contact contact = find_contact(own, search.host, guest.tolerance);
    if (contact == Contact::piercing) return atomic_or(search.findings, HostSearch::sticks_out);
    if (contact == Contact::apart && mix_bits(i) % guest.triangles >= samples) return;
    const Corners<double> p = own.widened();
    const Vec3f points[4] = {cast<float>((p.a + p.b + p.c) / 3.0), own.a, own.b, own.c};
    TRILUME_NO_UNROLL
    for (const Vec3f point : points) atomic_or(search.findings, probe(point, guest, search.host));
  }

  /// Calls `visit(corners)` for the host's triangles whose boxes overlap `box`, until it is true.
  template <class Visit>
  TRILUME_INLINE void visit_host(std::int32_t host, const Box3f& box, const Visit& visit) const {
    visit_overlaps(mesh.bvh.nodes, box, [&](std::uint32_t item) {
      const BvhTriangle triangle = mesh.bvh.triangle(item);
      return mesh.places[triangle.index].shell == host && boxes_overlap(triangle.box(), box) &&
             visit(triangle.corners.widened());
    });
  }

  TRILUME_INLINE Contact find_contact(const Corners<float>& own, std::int32_t host,
                                      float tolerance) const {
    Contact closest = Contact::apart;
    visit_host(host, grown_box(box_of(own), tolerance), [&](const Corners<double>& other) {
      const Contact one_way = contact_with(other, own.widened(), tolerance);
      if (one_way == Contact::apart) return false;
      const Contact other_way = contact_with(own.widened(), other, tolerance);
      if (other_way == Contact::apart) return false;
      closest = one_way == Contact::piercing ? one_way : other_way;
      return closest == Contact::piercing;
    });
    return closest;
  }

  /// Returns the findings at one point of the guest. A point on the host's surface gives none, so a
  /// copy of the host is not within it.
  TRILUME_INLINE std::uint32_t probe(Vec3f point, const NestedShell& guest,
                                     std::int32_t host) const {
    const NestedShell around = shells[host];
    double squared_gap = INFINITY;
    visit_host(host, grown_box({point, point}, guest.tolerance), [&](const Corners<double>& other) {
      squared_gap =
          minimum(squared_gap, closest_on_triangle(cast<double>(point), other).squared_distance);
      return false;
    });
    const double gap = std::sqrt(squared_gap);
    const bool is_inside = encloses(around, host, point);
    if (gap > guest.tolerance)
      return is_inside ? HostSearch::reaches_inside : HostSearch::sticks_out;
    if (guest.tree != no_tree || around.tree != no_tree || gap <= rounding_in(guest.box)) return 0;
    return is_inside ? HostSearch::is_just_inside : HostSearch::is_just_outside;
  }

  TRILUME_INLINE bool encloses(const NestedShell& around, std::int32_t host, Vec3f point) const {
    // The winding number is about a half in the mouth of a hole, which a guest may reach.
    if (around.tree != no_tree) return mesh.forest.winding_number(around.tree, point) > 0.4f;
    const Box3f box = merged(around.box, point);
    const float way_out = -max_component(maximum(box.min - point, point - box.max));
    std::int32_t sum = 0;
    visit_way_out(mesh.bvh, box, point, 1.001f * way_out + rounding_in(box), [&](const Hit& hit) {
      const PatchPlace place = mesh.places[hit.triangle];
      if (place.shell == host) sum += place.sign * hit.crossing;
    });
    return sum != 0;
  }
};
TRILUME_KERNEL(TestNesting);

}  // namespace trilume
