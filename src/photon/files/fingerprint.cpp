// The hash by which a shard's record knows its run.

#include <map>

#include <fmt/format.h>

#include "trilume/photon/options.h"

#include "core/parallel/parallel.h"
#include "photon/files/fingerprint_kernels.h"
#include "photon/files/shard_record.h"
#include "photon/geometry/detector_state.h"

namespace trilume::photon {
namespace {

/// Calls `visit(value, row)` for each option that goes into the fingerprint.
template <class Visit>
void for_each_hashed(const Options& options, const Visit& visit) {
  for_each_option(options, OptionUse::manifest, [&]<class T>(const T& member, const Option& row) {
    if constexpr (!std::is_same_v<T, Shard>) visit(static_cast<double>(member), row);
  });
}

class Hash {
 public:
  explicit Hash(Context& context) : context_(context) {}

  template <class... Things>
  void add(const Things&... things) {
    (add_one(things), ...);
  }
  std::uint64_t value() const { return value_; }

 private:
  void add_bits(std::uint64_t bits) { value_ = mix_bits(value_ + 0x9E3779B97F4A7C15ULL) ^ bits; }

  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  void add_one(Number number) {
    add_bits(bit_cast<std::uint64_t>(static_cast<double>(number) + 0.0));
  }
  void add_one(Vec3d v) { add(v.x, v.y, v.z); }
  void add_one(const Instance& instance) {
    add(instance.mesh);
    for (const auto& row : instance.transform.rows) add(row[0], row[1], row[2], row[3]);
  }

  template <class Host>
    requires std::ranges::range<Host>
  void add_one(const Host& things) {
    add(things.size());
    for (const auto& thing : things) add(thing);
  }

  /// Hashes a `Buffer` or `View` of elements that have no padding.
  template <class Array, class Element = typename Array::Element>
  void add_one(const Array& array) {
    const Span<const std::uint32_t> words(reinterpret_cast<const std::uint32_t*>(array.data()),
                                          static_cast<Index>(array.size_bytes() / 4));
    add(words.size());
    add_bits(reduce(context_, words.size(), HashWords{words}));
  }

  /// Hashes a distribution in float32, as kernels have it, because its last digits in float64
  /// depend on the machine's mathematical library.
  void add_one(const Distribution& drawn) {
    add(drawn.x().front());
    for (std::size_t k = 0; k < drawn.x().size(); ++k)
      add(static_cast<float>(drawn.x()[k] - drawn.x().front()),
          static_cast<float>(drawn.cumulative()[k]));
  }

  void add_one(const Isotropic& s) { add(s.positions, s.photons, s.wavelength, s.time, s.event); }
  void add_one(const Beam& s) {
    add(s.position, s.direction, s.polarization.value_or(Vec3d{}), s.radius, s.photons,
        s.wavelength, s.time, s.event);
  }
  void add_one(const GivenPhotons& given) {
    const PhotonView& p = given.photons;
    add(given.copies, p.position, p.direction, p.wavelength, p.polarization, p.time, p.weight,
        p.flags, p.event, p.photon, p.step);
  }
  void add_one(const ParticleSteps& s) {
    add(s.start, s.end, s.beta, s.energy, s.time, s.charge, s.event, s.material, s.min_wavelength,
        s.max_wavelength);
  }
  void add_one(const Source& source) {
    std::visit([&](const auto& kind) { add(source.index(), kind); }, source);
  }

  /// An option that is newer than the record's format counts only where it differs from its
  /// default, so that older shards still match.
  void add_one(const Options& options) {
    std::map<std::string_view, double> defaults;
    for_each_hashed(Options{},
                    [&](double value, const Option& row) { defaults[row.name] = value; });
    for_each_hashed(options, [&](double value, const Option& row) {
      if (row.is_always_stored) {
        add(value);
      } else if (value != defaults[row.name]) {
        add(row.name, value);
      }
    });
  }

  Context& context_;
  std::uint64_t value_ = 0;
};

}  // namespace

std::string fingerprint(Context& context, const Detector& detector,
                        const std::vector<Source>& sources, const Options& options) {
  const auto& [geometry, optics, channels, solids] = detector.state();
  Hash hash(context);
  hash.add(optics.curves.points, optics.media, optics.absorbers, optics.coatings,
           optics.dichroic_rows, channels.curves.points, channels.records, solids.facets,
           solids.placed_solids, solids.starts, solids.scene.instances());
  for (const std::shared_ptr<const Mesh>& mesh : solids.scene.meshes()) hash.add(mesh->origin);
  hash.add(sources, options);
  return fmt::format("{:016x}", mix_bits(hash.value()));
}

}  // namespace trilume::photon
