// Turns materials and surfaces into the records that kernels read.

#include <algorithm>

#include "core/require.h"
#include "core/text.h"
#include "core/warning_gatherer.h"
#include "photon/geometry/detector_state.h"
#include "photon/optics/checks.h"

namespace trilume::photon {
namespace {

/// The group index n - x dn/dx, at the wavelength x. The slope at a point is that of the parabola
/// through it and its two neighbours, and is interpolated between points. Beyond the table, and
/// across a step, it is 0.
Table group_index_of(const Table& index) {
  const auto& [x, n] = index;
  if (x.size() < 2) return index;
  Table group({x.front()}, {n.front()});
  for (std::size_t k = 0; k < x.size(); ++k) {
    const double before = k > 0 ? x[k] - x[k - 1] : 0;
    const double after = k + 1 < x.size() ? x[k + 1] - x[k] : 0;
    const double slope_before = before > 0 ? (n[k] - n[k - 1]) / before : 0;
    const double slope_after = after > 0 ? (n[k + 1] - n[k]) / after : 0;
    const double slope = before > 0 && after > 0
                             ? (slope_before * after + slope_after * before) / (before + after)
                             : slope_before + slope_after;
    group.x.push_back(x[k]);
    group.y.push_back(n[k] - x[k] * slope);
  }
  // The last point itself still has its slope.
  group.x.push_back(x.back() * (1 + 1e-6));
  group.y.push_back(n.back());
  return group;
}

class OpticsBuilder {
 public:
  explicit OpticsBuilder(Context& context) : context_(context) {}

  void add(const std::string& name, const Material& material) {
    const std::string fault = find_fault(material);
    require(fault.empty(), "detector: material {}: {}", excerpt(name), fault);
    require(material.components.size() <= UINT16_MAX,
            "detector: material {} has too many components", excerpt(name));
    const Scintillation light = material.scintillation.value_or(Scintillation{});
    media_.push_back(
        {.index = curves_.add(material.refractive_index),
         .group_index = curves_.add(material.group_index.empty()
                                        ? derived_group_index(name, material.refractive_index)
                                        : material.group_index),
         .absorption_length = curves_.add(material.absorption_length, infinite_length),
         .scattering_length = curves_.add(material.scattering_length, infinite_length),
         .spectrum = curves_.add_inverse(light.spectrum),
         .delay = curves_.add_inverse(light.delay),
         .light_yield = static_cast<float>(light.light_yield),
         .birks = static_cast<float>(light.birks),
         .first_absorber = static_cast<std::uint32_t>(absorbers_.size()),
         .absorbers = static_cast<std::uint16_t>(material.components.size()),
         .sums_absorbers = material.absorption_length.empty()});
    for (const Component& part : material.components)
      absorbers_.push_back({curves_.add(part.absorption_length), reemission_of(part)});
  }

  void add(const std::string& name, const Surface& surface) {
    const std::string fault = find_fault(surface);
    require(fault.empty(), "detector: surface {}: {}", excerpt(name), fault);
    coatings_.push_back(std::visit([&](const auto& model) { return coating_of(model); }, surface));
    coatings_.back().model = static_cast<SurfaceModel>(surface.index());
  }

  OpticsStore upload() const {
    return {curves_.upload(context_), to_device(context_, media_), to_device(context_, absorbers_),
            to_device(context_, coatings_), to_device(context_, rows_)};
  }

 private:
  /// The group index, clamped from below. Noise in a table, or an absorption band, would otherwise
  /// let light travel faster than in a vacuum.
  Table derived_group_index(const std::string& name, const Table& index) {
    Table group = group_index_of(index);
    std::optional<double> first_raised;
    for (std::size_t k = 0; k < group.y.size(); ++k) {
      const double least = std::min(1.0, index(group.x[k]));
      if (group.y[k] < least * (1 - 1e-3) && !first_raised) first_raised = group.x[k];
      group.y[k] = std::max(group.y[k], least);
    }
    if (first_raised) {
      context_.warn(fmt::format(
          "material {}: refractive_index rises so fast at {} nm that its group index would be "
          "below 1, so 1 is used there; give group_index to choose",
          excerpt(name), *first_raised));
    }
    return group;
  }

  template <class Emitter>
  Reemission reemission_of(const Emitter& emitter) {
    return {curves_.add(emitter.reemit), curves_.add_inverse(emitter.spectrum.value_or(0.0)),
            curves_.add_inverse(emitter.delay)};
  }

  Coating coating_of(const PlainSurface& plain) {
    return {.detect = curves_.add(plain.detect),
            .absorb = curves_.add(plain.absorb),
            .diffuse = curves_.add(plain.diffuse),
            .specular = curves_.add(plain.specular)};
  }

  Coating coating_of(const ThinFilm& film) {
    return {.thickness = static_cast<float>(film.thickness_nm),
            .opaque = film.opaque,
            .detects_per_incident = film.detect_per == ThinFilm::DetectPer::incident,
            .detect = curves_.add(film.detect),
            .diffuse = curves_.add(film.diffuse),
            .index = curves_.add(film.refractive_index),
            .extinction = curves_.add(film.extinction)};
  }

  Coating coating_of(const WavelengthShifter& shifter) {
    return {.absorb = curves_.add(shifter.absorb),
            .diffuse = curves_.add(shifter.diffuse),
            .specular = curves_.add(shifter.specular),
            .reemission = reemission_of(shifter)};
  }

  Coating coating_of(const Dichroic& dichroic) {
    require(dichroic.rows.size() <= UINT16_MAX, "detector: a dichroic surface has too many rows");
    const auto first = static_cast<std::uint32_t>(rows_.size());
    for (const auto& [degrees, reflect, transmit] : dichroic.rows)
      rows_.push_back({curves_.add(degrees), curves_.add(reflect), curves_.add(transmit)});
    return {.first_row = first, .rows = static_cast<std::uint16_t>(dichroic.rows.size())};
  }

  Coating coating_of(const AngularSurface& angular) {
    return {.diffuse = curves_.add(angular.diffuse),
            .specular = curves_.add(angular.specular),
            .transmit = curves_.add(angular.transmit)};
  }

  Context& context_;
  CurveStore curves_;
  std::vector<Medium> media_;
  std::vector<Absorber> absorbers_;
  std::vector<Coating> coatings_;
  std::vector<DichroicRow> rows_;
};

}  // namespace

OpticsStore store_optics(Context& context, const Geometry& geometry) {
  require(geometry.materials.size() < UINT16_MAX && geometry.surfaces.size() < UINT16_MAX,
          "detector: the limit is {} materials and as many surfaces", UINT16_MAX - 1);
  OpticsBuilder builder(context);
  gather_warnings(context, [&] {
    for (const auto& [name, material] : geometry.materials) builder.add(name, material);
  });
  for (const auto& [name, surface] : geometry.surfaces) builder.add(name, surface);
  return builder.upload();
}

}  // namespace trilume::photon
