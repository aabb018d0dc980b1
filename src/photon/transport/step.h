#pragma once

// One step of a photon: its flight to the next triangle or bulk interaction, and what happens
// there. The processes and their flags follow Chroma (Seibert and LaTorre 2011, "Fast Optical Monte
// Carlo Simulation With Surface-Based Geometries Using Chroma").

#include "trilume/photon/propagate.h"

#include "photon/geometry/facet.h"
#include "photon/optics/surface_models.h"
#include "photon/transport/photon.h"

namespace trilume::photon {

/// All that a step reads and writes besides its photon.
struct StepParams {
  OpticsView optics;
  GeometryView geometry;
  /// Absorption lowers a weight above this cutoff instead of ending the photon (implicit capture).
  /// It is infinite in an unweighted run.
  float weight_cutoff;
  FirstScatter first_scatter;
  Velocity velocity;
  /// Whether a diffuse reflection divides the weight by its own probability.
  bool undoes_diffuse;
  PhotonLog hits;
  /// The least `conflict_key` so far, which does not depend on the schedule.
  std::uint64_t* first_conflict;
};

/// Describes a photon that entered one medium and reached a placed solid that has another on that
/// side.
TRILUME_INLINE std::uint64_t conflict_key(std::uint32_t placed, std::uint16_t entered,
                                          std::uint16_t found) {
  return std::uint64_t{placed} << 32 | std::uint64_t{entered} << 16 | found;
}

class Step {
 public:
  /// Takes one step. The hit is the nearest along the photon's ray.
  TRILUME_INLINE static void take(const StepParams& params, const Hit& hit, Photon& photon) {
    const bool is_first = photon.steps++ == 0;
    photon.instance = photon.triangle = -1;
    if (!hit.found()) {
      photon.flags |= flag::no_hit;
      if (is_first && params.first_scatter == FirstScatter::force) photon.weight = 0;
      return;
    }
    Step step(params, hit, photon);
    if (step.travel_in_bulk(is_first ? params.first_scatter : FirstScatter::free))
      step.interact_at_boundary();
    if (!is_finite(photon.direction + photon.polarization))
      photon.flags |= flag::nan_abort | flag::no_hit;
  }

 private:
  TRILUME_INLINE Step(const StepParams& params, const Hit& hit, Photon& photon)
      : params_(params),
        hit_(hit),
        photon_(photon),
        facet_(params.geometry.facet(hit.instance, hit.triangle)),
        interaction_(facet_, params.geometry.placements[hit.instance].to_scene, hit,
                     photon.direction),
        medium_(hit.crossing > 0 ? facet_.inside : facet_.outside),
        random_(substream_for_step(photon.sequence, photon.steps)) {
    if (photon.medium != medium_ && photon.medium != no_id) {
      photon.met_other_medium = 1;
      atomic_min(*params.first_conflict, conflict_key(placed_index(), photon.medium, medium_));
    }
    photon.medium = medium_;
  }

  TRILUME_INLINE float value(Curve curve) const {
    return params_.optics.curves.at(curve, photon_.wavelength);
  }
  TRILUME_INLINE float coefficient(Curve length) const {
    return 1 / maximum(value(length), 1e-30f);
  }
  TRILUME_INLINE std::uint32_t placed_index() const {
    return params_.geometry.placed_index(hit_.instance, facet_);
  }
  TRILUME_INLINE bool is_weighted() const { return photon_.weight > params_.weight_cutoff; }
  TRILUME_INLINE PolarizedDirection heading() const {
    return {photon_.direction, photon_.polarization};
  }
  TRILUME_INLINE void turn(const PolarizedDirection& to) {
    photon_.direction = to.direction;
    photon_.polarization = to.polarization;
  }

  /// The absorption coefficient in 1/mm, and the part of it that leads to re-emission.
  struct Absorption {
    float all;
    float reemitted;
  };

  TRILUME_INLINE Absorption absorption_in(const Medium& medium) const {
    Absorption sum{0, 0};
    for (std::uint32_t k = 0; k < medium.absorbers; ++k) {
      const Absorber& absorber = params_.optics.absorbers[medium.first_absorber + k];
      const float own = coefficient(absorber.absorption_length);
      sum = {sum.all + own, std::fma(own, value(absorber.reemission.probability), sum.reemitted)};
    }
    if (medium.absorbers == 0 || medium.sums_absorbers == 0)
      sum.all = maximum(coefficient(medium.absorption_length), sum.reemitted);
    return sum;
  }

  /// Moves the photon through its medium, and returns whether it reaches the triangle. By the
  /// Beer-Lambert law it survives a distance d with the probability exp(-d / length), so the
  /// distances to absorption and to scattering are exponential, and the nearest event happens.
  TRILUME_INLINE bool travel_in_bulk(FirstScatter scatter) {
    const Medium& medium = params_.optics.media[medium_];
    const BitPair bits = sample_bits(random_);
    const Absorption absorption = absorption_in(medium);
    // Re-emission is sampled even in a weighted run, because a weight cannot change its wavelength.
    const float sampled_coefficient = is_weighted() ? absorption.reemitted : absorption.all;
    const float to_absorption = exponential_from_bits(bits.first) / sampled_coefficient;
    const float to_scatter =
        sample_scatter_distance(value(medium.scattering_length), bits.second, scatter);
    const float distance = minimum(hit_.t, minimum(to_absorption, to_scatter));

    const float index =
        value(params_.velocity == Velocity::group ? medium.group_index : medium.index);
    photon_.time += static_cast<double>(distance) * index * (1 / speed_of_light);
    if (sampled_coefficient != absorption.all)
      photon_.weight *= portable_exp((sampled_coefficient - absorption.all) * distance);
    if (to_absorption > hit_.t && to_scatter > hit_.t) return true;

    photon_.position =
        interaction_.on_the_way(photon_.position, photon_.direction, hit_.t, distance);
    if (to_scatter < to_absorption) {
      turn(sample_rayleigh(random_, photon_.polarization));
      photon_.flags |= flag::rayleigh_scatter;
    } else {
      absorb_in(medium, sampled_coefficient, sampled_coefficient == absorption.reemitted);
    }
    return false;
  }

  /// Samples the distance to the next scatter. Forbidding one multiplies the weight by exp(-depth),
  /// for the optical depth to the triangle. Forcing one multiplies it by 1 - exp(-depth), and
  /// samples the exponential truncated there.
  TRILUME_INLINE float sample_scatter_distance(float length, std::uint32_t bits,
                                               FirstScatter scatter) {
    if (scatter == FirstScatter::free) return length * exponential_from_bits(bits);
    const float depth = hit_.t / maximum(length, 1e-30f);
    if (scatter == FirstScatter::forbid) {
      photon_.weight *= portable_exp(-depth);
      return INFINITY;
    }
    const float probability = length < 1e30f ? one_minus_exp(depth) : 0;
    photon_.weight *= probability;
    const float u = uniform_from_bits(bits) * probability;
    return minimum(length * minus_log_complement(u, 1 - u), hit_.t);
  }

  /// Picks a component to re-emit the photon, in proportion to its coefficient, or else ends it.
  TRILUME_INLINE void absorb_in(const Medium& medium, float sampled_coefficient,
                                bool always_reemits) {
    const Reemission* chosen = nullptr;
    float left = medium.absorbers == 0 ? 0 : sample_uniform_2d(random_).x * sampled_coefficient;
    for (std::uint32_t k = 0; k < medium.absorbers && left > 0; ++k) {
      const Absorber& absorber = params_.optics.absorbers[medium.first_absorber + k];
      const float own =
          coefficient(absorber.absorption_length) * value(absorber.reemission.probability);
      left -= own;
      if (own > 0 && (left <= 0 || always_reemits)) chosen = &absorber.reemission;
    }
    photon_.flags |= chosen == nullptr ? flag::bulk_absorb : flag::bulk_reemit;
    if (chosen != nullptr) reemit(*chosen);
  }

  TRILUME_INLINE void reemit(const Reemission& reemission) {
    const Vec2f u = sample_uniform_2d(random_);
    photon_.wavelength = params_.optics.curves.at(reemission.spectrum, u.x);
    photon_.time += params_.optics.curves.at(reemission.delay, u.y);
    turn(sample_isotropic(random_));
  }

  enum class Outcome : std::uint8_t { detect, absorb, reemit, diffuse, specular, pass };

  /// Picks an outcome by the uniform sample `u`. The last possible one takes what rounding leaves.
  TRILUME_INLINE static Outcome select_outcome(const SurfaceProbabilities& probability, float u) {
    const float weights[] = {probability.detect,  probability.absorb,   probability.reemit,
                             probability.diffuse, probability.specular, probability.pass};
    Outcome chosen = Outcome::absorb;
    TRILUME_UNROLL
    for (int k = 0; k < 6; ++k) {
      if (u > 0 && weights[k] > 0) chosen = static_cast<Outcome>(k);
      u -= weights[k];
    }
    return chosen;
  }

  /// Samples what a surface does, and records any hit. A weighted photon scores its expected
  /// detection and survives with a lower weight, if the surface lets any light go on.
  TRILUME_INLINE Outcome sample_surface_outcome(SurfaceProbabilities& probability, float u) {
    if (probability.detect > 0) {
      const float lost = probability.detect + probability.absorb;
      probability.detect = minimum(
          probability.detect * params_.geometry.placed_solids[placed_index()].efficiency, lost);
      probability.absorb = lost - probability.detect;
    }
    const float kept =
        probability.reemit + probability.diffuse + probability.specular + probability.pass;
    const bool weighted = is_weighted();
    float scored = weighted ? photon_.weight * probability.detect : 0;
    if (weighted && kept > 0) {
      photon_.weight *= minimum(kept, 1.0f);
      probability.detect = probability.absorb = 0;
      u *= kept;
    }
    const Outcome outcome = select_outcome(probability, u);
    if (outcome == Outcome::detect && !weighted) scored = photon_.weight;
    if (scored > 0) {
      if (Photon* entry = params_.hits.add(photon_)) {
        entry->position = interaction_.point;
        entry->weight = scored;
        entry->flags = photon_.flags | flag::surface_detect;
      }
    }
    return outcome;
  }

  TRILUME_INLINE void interact_at_boundary() {
    photon_.instance = hit_.instance;
    photon_.triangle = hit_.triangle;
    const std::uint16_t far_medium = hit_.crossing > 0 ? facet_.outside : facet_.inside;
    const Medium* media = params_.optics.media;
    const Incidence at{interaction_.normal, interaction_.cosine, value(media[medium_].index),
                       value(media[far_medium].index)};
    const Vec2f u = sample_uniform_2d(random_);
    const Vec3f arriving = photon_.direction;

    Outcome outcome = Outcome::pass;
    SurfaceProbabilities probability;
    const Coating* coating = nullptr;
    if (facet_.surface != no_id) {
      coating = &params_.optics.coatings[facet_.surface];
      probability =
          surface_probabilities(params_.optics, *coating, at, heading(), photon_.wavelength);
      outcome = sample_surface_outcome(probability, u.x);
      if (outcome == Outcome::pass && coating->model != SurfaceModel::plain)
        photon_.flags |= flag::surface_transmit;
    }

    bool crosses = false;
    if (outcome == Outcome::detect || outcome == Outcome::absorb) {
      photon_.flags |= outcome == Outcome::detect ? flag::surface_detect : flag::surface_absorb;
      photon_.position = interaction_.point;
      return;
    }
    if (outcome == Outcome::diffuse) {
      turn(sample_lambertian(random_, at.normal));
      photon_.flags |= flag::reflect_diffuse;
      if (params_.undoes_diffuse) photon_.weight /= probability.diffuse;
    } else if (outcome == Outcome::reemit) {
      reemit(coating->reemission);
      photon_.flags |= flag::surface_reemit;
      crosses = fused_dot(photon_.direction, at.normal) < 0;
    } else {
      const bool is_bare = outcome == Outcome::pass &&
                           (coating == nullptr || coating->model != SurfaceModel::thin_film);
      crosses = reflect_or_refract(at, is_bare ? fresnel_amplitudes(at) : probability.amplitudes,
                                   is_bare, outcome == Outcome::pass, u.y);
    }
    photon_.position = crosses ? interaction_.far_side()
                               : interaction_.near_side(photon_.position, arriving, hit_.t);
    if (crosses) photon_.medium = far_medium;
  }

  /// Returns whether the photon crosses. At a bare boundary that is sampled here, from the Fresnel
  /// reflectance; otherwise `crosses` has decided it.
  TRILUME_INLINE bool reflect_or_refract(const Incidence& at, const BoundaryAmplitudes& amplitudes,
                                         bool is_bare, bool crosses, float u) {
    if (is_bare && at.index == at.far_index) return true;
    const JonesVector field(heading(), at.normal);
    if (is_bare) crosses = amplitudes.transmit.s > 0 && u > field.power(amplitudes.reflect);
    turn(field.scaled(crosses ? refracted(photon_.direction, at) : reflected(photon_.direction, at),
                      crosses ? amplitudes.transmit : amplitudes.reflect));
    if (!crosses) photon_.flags |= flag::reflect_specular;
    return crosses;
  }

  const StepParams& params_;
  const Hit& hit_;
  Photon& photon_;
  const Facet& facet_;
  SurfaceInteraction interaction_;
  std::uint16_t medium_;
  Random random_;
};

}  // namespace trilume::photon
