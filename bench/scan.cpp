#include "scan.h"

#include <numbers>

#include <fmt/format.h>

#include "trilume/core/vec.h"

#include "io/file/output_file.h"
#include "io/text/text_rows.h"

namespace trilume::bench {
namespace {

constexpr Index normals_per_position = 5;

/// Hashes a key to a number from -1 to 1.
double jitter(Index key) { return static_cast<double>(mix_bits(key) >> 11) * 0x1p-52 - 1; }

/// The positions lie along one helix round the tube, with `ring` of them to a turn.
void write_scan(Context& context, OutputFile& file, Index count) {
  constexpr double turn = 2 * std::numbers::pi;
  const auto ring = static_cast<Index>(std::sqrt(static_cast<double>(count) / 2));
  const Index turns = count / ring;
  const auto uv = [&](Index i) {
    return Vec2<double>{static_cast<double>(i) / static_cast<double>(count),
                        static_cast<double>(i * turns % count) / static_cast<double>(count)};
  };
  const auto outward = [](double along, double around) {
    return Vec3d{std::cos(around) * std::cos(along), std::sin(around),
                 std::cos(around) * std::sin(along)};
  };
  const auto section = [&](Index rows, const auto& line) {
    write_rows(
        context, file, rows, [&](std::string& text, Index i) { text += line(i); }, [](Index) {});
  };

  section(8, [](Index) { return "# synthetic scan\n"; });
  file.write("g scan\ns 1\n");
  section(count, [&](Index i) {
    const double along = turn * uv(i).x;
    const double around = turn * uv(i).y;
    const double radius = 28 + 3 * std::sin(9 * along) * std::cos(5 * around) + 0.01 * jitter(i);
    const Vec3d p = outward(along, 0) * 70.0 + outward(along, around) * radius;
    return fmt::format("v {:.6f} {:.6f} {:.6f}\n", p.x, p.y, p.z);
  });
  section(count, [&](Index i) { return fmt::format("vt {:.6f} {:.6f}\n", uv(i).x, uv(i).y); });
  section(normals_per_position * count, [&](Index i) {
    const Vec2<double> at = uv(i / normals_per_position);
    const Vec3d n = outward(turn * at.x + 0.05 * jitter(count + 2 * i),
                            turn * at.y + 0.05 * jitter(count + 2 * i + 1));
    return fmt::format("vn {:.6f} {:.6f} {:.6f}\n", n.x, n.y, n.z);
  });
  section(count, [&](Index i) {
    const auto corner = [&](Index step, Index normal) {
      const Index p = (i + step) % count;
      return fmt::format("{0}/{0}/{1}", p + 1, normals_per_position * p + normal + 1);
    };
    return fmt::format("f {} {} {}\nf {} {} {}\n", corner(0, 0), corner(1, 1), corner(ring + 1, 2),
                       corner(0, 3), corner(ring + 1, 4), corner(ring, 0));
  });
}

}  // namespace

Scan make_scan(Context& context, const std::filesystem::path& folder, double share_of_full) {
  const auto count = static_cast<Index>(share_of_full * Scan::full_triangles / 2);
  Scan scan{folder / fmt::format("scan-{}.obj", 2 * count), 2 * count,
            normals_per_position * count};
  if (!std::filesystem::exists(scan.path)) {
    OutputFile file(scan.path);
    write_scan(context, file, count);
    file.commit();
  }
  return scan;
}

}  // namespace trilume::bench
