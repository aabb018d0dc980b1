#include "spatial/sign/rooms.h"

#include <algorithm>
#include <cmath>

namespace trilume {
namespace {

/// A sample of a shell's normals, taken at equal steps of its area.
class NormalSample {
 public:
  explicit NormalSample(double area) : step_(area / steps) {}

  void add(Vec3d area_vector) {
    const double area = length(area_vector);
    const double before = std::floor(covered_);
    covered_ += area / step_;
    const double weight = std::floor(covered_) - before;
    if (weight > 0) normals_.push_back({area_vector / area, weight});
  }

  /// Whether a tenth of the area faces one way, to within 10 degrees, as a floor or a wall does.
  bool has_flat_side() const {
    return std::ranges::any_of(normals_, [&](const Normal& one) {
      double alike = 0;
      for (const Normal& other : normals_)
        alike += dot(one.direction, other.direction) > 0.985 ? other.weight : 0;
      return alike > steps / 10;
    });
  }

 private:
  static constexpr double steps = 512;

  struct Normal {
    Vec3d direction;
    double weight;
  };

  double step_;
  double covered_ = 0.5;
  std::vector<Normal> normals_;
};

/// Returns whether each of the `listed` shells has a flat side.
std::vector<bool> find_flat_sides(Context& context, const Mesh& mesh, const Shells& found,
                                  const std::vector<std::size_t>& listed) {
  if (listed.empty()) return {};
  std::vector<NormalSample> samples;
  samples.reserve(listed.size());
  std::vector<NormalSample*> of_shells(found.shells.size());
  for (const std::size_t shell : listed)
    of_shells[shell] = &samples.emplace_back(found.shells[shell].area);
  const std::vector<Vec3f> positions = to_host(context, mesh.positions);
  const std::vector<Vec3i> triangles = to_host(context, mesh.triangles);
  const std::vector<std::uint32_t> patches = to_host(context, found.patches);
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    const auto [shell, sign] = found.places[patches[i]];
    if (shell == no_shell || of_shells[shell] == nullptr) continue;
    const Vec3i t = triangles[i];
    const Corners<float> corners{positions[t.x], positions[t.y], positions[t.z]};
    of_shells[shell]->add(corners.widened().area_vector() * (0.5 * sign));
  }
  std::vector<bool> result;
  result.reserve(samples.size());
  for (const NormalSample& sample : samples) result.push_back(sample.has_flat_side());
  return result;
}

}  // namespace

std::vector<bool> find_rooms(Context& context, const Mesh& mesh, const Shells& found,
                             const std::vector<std::int32_t>& hosts) {
  // A hemisphere's opening is a half.
  constexpr double dome_opening = 0.4;

  std::vector<bool> is_host(found.shells.size());
  std::vector<bool> is_furnished(found.shells.size());
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    if (hosts[i] == no_shell) continue;
    is_host[hosts[i]] = true;
    // A guest that faces inward may be an inner part of a model that is inside out as a whole.
    if (found.shells[i].facing != Facing::inward) is_furnished[hosts[i]] = true;
  }
  std::vector<bool> is_room(found.shells.size());
  // An unfurnished shell may be the scan of an object, with no base. A flat side tells a room from
  // that.
  std::vector<std::size_t> doubtful;
  for (std::size_t i = 0; i < found.shells.size(); ++i) {
    const Shell& shell = found.shells[i];
    if (!shell.is_wide_open() || !(shell.is_double_sided || shell.facing == Facing::inward))
      continue;
    if (is_furnished[i] || shell.opening > dome_opening) {
      is_room[i] = true;
    } else if (is_host[i] || shell.is_double_sided || shell.opening > 2 * Shell::wide_opening) {
      doubtful.push_back(i);
    }
  }
  const std::vector<bool> has_flat_side = find_flat_sides(context, mesh, found, doubtful);
  for (std::size_t k = 0; k < doubtful.size(); ++k) is_room[doubtful[k]] = has_flat_side[k];
  return is_room;
}

}  // namespace trilume
