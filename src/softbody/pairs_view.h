#pragma once

// Contact between points that no bond joins. Points are numbered over all bodies here.

#include "softbody/body_view.h"

namespace trilume::softbody {

/// In spacings: points of one body that start closer are taken to have material between them.
constexpr float close_at_rest = 4;

/// Whether a point is at its body's surface or at a crack, or may have flowed there.
TRILUME_INLINE bool can_touch(float depth_in_spacings, std::uint32_t bonds, bool has_melted) {
  constexpr std::uint32_t bonds_inside = 26;
  return has_melted || depth_in_spacings < 1.25f || bonds < bonds_inside;
}

/// What other bodies know of a body, at the start of a block of steps.
struct Partner {
  /// Where its frame started and where it is, from those of the first body.
  Vec3f home;
  Vec3f offset;
  Vec3f velocity;
  float spacing;
  float density;
  float wave_modulus;
  float friction;
  bool self_contact;
  bool is_whole;
  bool has_melted;
  /// Whether every two points within reach of each other are bonded.
  bool has_all_bonds;
  std::uint32_t first;
  ListsView bonds;
};

/// A point and another that it may press on.
struct Touch {
  std::uint32_t other;
  /// Toward the point.
  Vec3f normal;
  /// Negative when they overlap.
  float gap;
  /// Of the point's frame, relative to the other's.
  Vec3f frame_velocity;
  float friction;
  /// Those of the spring, and of the damper that goes with it.
  float stiffness;
  float viscosity;

  /// Springs along the line between points would let one surface's points slip through the gaps of
  /// the other's, and lock there. So the overlap is measured along `out`, the way that parts the
  /// surfaces, and fades toward the rim of the range. At first touch the two measures agree.
  TRILUME_INLINE void between_surfaces(Vec3f apart, float range, Vec3f out) {
    const float along = fused_dot(apart, out) / range;
    const Vec3f across = fused_add(apart / range, out, -along);
    const float top = std::sqrt(maximum(1 - fused_dot(across, across), 1e-6f));
    const Vec3f slope = fused_add(out * top, across, 2 - along / top);
    const float steepness = length(slope);
    normal = slope / steepness;
    gap = range * top * (along - top) / steepness;
    stiffness *= steepness * steepness;
  }
};

struct PairsView {
  Span<const Partner> partners;
  Span<Rest> rest;
  Span<const Start> start;
  Span<const Traits> traits;
  /// The points that may come within range before the lists are made again.
  ListsView near;
  /// Out of the material when the lists were made; zero where that is unclear.
  Span<const Vec3f> normals;
  Motion motion;
  /// Since `partners` were noted.
  float elapsed;

  TRILUME_INLINE bool has_any(Index i) const { return !near.items.empty() && near.sizes[i] > 0; }

  /// Leaves out those with a gap of more than `margin`.
  template <class Visit>
  TRILUME_INLINE void visit_touches(Index i, float margin, const Visit& visit) const {
    if (!has_any(i)) return;
    const Partner& own = partners[traits[i].body];
    const Rest point = rest[i];
    const Vec3f u = motion.u[i].value;
    for (const std::uint32_t j : near.of(i)) {
      const Partner& other = partners[traits[j].body];
      const Vec3f drift = own.velocity - other.velocity;
      const Vec3f apart = fused_add(own.offset - other.offset, drift, elapsed) +
                          (point.position - rest[j].position) + (u - motion.u[j].value);
      const float spacing = maximum(own.spacing, other.spacing);
      const float squared = fused_dot(apart, apart);
      if (!(squared < (spacing + margin) * (spacing + margin)) || squared == 0) continue;
      // Points that start within range only resist coming closer still.
      const float at_start =
          length(own.home - other.home + (start[i].position - start[j].position));
      const float range = minimum(spacing, at_start);
      const float distance = std::sqrt(squared);
      if (distance - range >= margin) continue;

      const float scale = other.spacing / own.spacing;
      const float volume = minimum(rest[j].fill * (scale * scale * scale) / point.fill, 1.0f);
      const float spring =
          0.5f * minimum(own.wave_modulus, other.wave_modulus) / (spacing * spacing);
      Touch touch{.other = j,
                  .normal = apart / distance,
                  .gap = distance - range,
                  .frame_velocity = drift,
                  .friction = minimum(own.friction, other.friction),
                  .stiffness = volume * spring,
                  .viscosity = 0.3f * volume * std::sqrt(spring) *
                               std::sqrt(minimum(own.density, other.density))};
      // The two faces of one thin wall are back to back, and must not be taken for an overlap.
      const bool may_face = &own != &other || at_start > close_at_rest * spacing;
      if (touch.gap < 0 && may_face && fused_dot(normals[i], normals[j]) < -0.3f)
        touch.between_surfaces(apart, range, normalized(normals[j] - normals[i]));
      visit(touch);
    }
  }

  TRILUME_INLINE Vec3f force(Index i) const {
    Vec3f sum{};
    visit_touches(i, 0, [&](const Touch& touch) {
      const Vec3f velocity = motion.v[i].value - motion.v[touch.other].value + touch.frame_velocity;
      const float parting = fused_dot(velocity, touch.normal);
      const float spring = -touch.stiffness * touch.gap;
      const float push = spring + maximum(minimum(-touch.viscosity * parting, spring), -spring);
      const Vec3f sliding = fused_add(velocity, touch.normal, -parting);
      const float speed = length(sliding);
      const float most = touch.friction * push;
      const float rub = touch.viscosity * speed > most ? most / speed : touch.viscosity;
      sum += touch.normal * push - sliding * rub;
    });
    return sum;
  }
};

}  // namespace trilume::softbody
