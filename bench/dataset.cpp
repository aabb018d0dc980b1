#include <cmath>

#include <fmt/format.h>

#include "trilume/core/matrix.h"
#include "trilume/io/mesh_file.h"

#include "harness.h"
#include "scenes.h"
#include "support/npz_reader.h"

namespace trilume::bench {
namespace {

namespace fs = std::filesystem;

constexpr int views = 24;
constexpr int view_side = 512;

/// Makes a model of about 50,000 triangles, stretched differently for each number.
HostMesh make_model(int number) {
  HostMesh mesh = bumpy_torus(224);
  for (Vec3f& p : mesh.positions) p.z *= 1 + static_cast<float>(number) / 100;
  return mesh;
}

/// The nearest t, by float64 brute force, and the unit normal there, turned toward the origin.
std::pair<double, Vec3d> nearest_hit(const HostMesh& mesh, Vec3d origin, Vec3d direction) {
  std::pair<double, Vec3d> nearest{INFINITY, {}};
  for (const Vec3i triangle : mesh.triangles) {
    const auto corner = [&](int k) { return cast<double>(mesh.positions[triangle[k]]) - origin; };
    const auto edge = [&](int k) { return dot(cross(corner(k), corner((k + 1) % 3)), direction); };
    if (edge(0) * edge(1) < 0 || edge(0) * edge(2) < 0) continue;
    const Vec3d normal = normalized(cross(corner(1) - corner(0), corner(2) - corner(0)));
    const double t = dot(normal, corner(0)) / dot(normal, direction);
    if (t < nearest.first) nearest = {t, dot(normal, direction) < 0 ? normal : -normal};
  }
  return nearest;
}

void check_views(const fs::path& path, const HostMesh& mesh) {
  auto arrays = read_npz(path);
  const auto depth = arrays["depth"].values<float>();
  const auto normals = arrays["normals"].values<Vec3f>();
  const auto k = arrays["K"].values<double>();
  const auto poses = arrays["world_to_camera"].values<Matrix4>();
  const Matrix4 normalization = arrays["normalization"].values<Matrix4>().at(0);
  check(
      depth.size() == std::size_t{views} * view_side * view_side && normals.size() == depth.size(),
      "the size of the maps");
  int hits = 0;
  int wrong = 0;
  for (std::size_t i = 0; i < depth.size(); i += 30'011) {
    const auto x = static_cast<int>(i % view_side);
    const auto y = static_cast<int>(i / view_side % view_side);
    const Matrix4 to_file = affine_inverse(poses[i / view_side / view_side] * normalization);
    const auto [t, normal] =
        nearest_hit(mesh, transform_point(to_file, {}),
                    transform_vector(to_file, {(x - k[2]) / k[0], (y - k[5]) / k[4], 1}));
    hits += std::isfinite(t) ? 1 : 0;
    const bool same_depth = t == depth[i] || std::fabs(t - depth[i]) < 1e-4;
    wrong += same_depth && length(normal - cast<double>(normals[i])) < 1e-3 ? 0 : 1;
  }
  // Rounding can move a ray that passes next to an edge into the neighbouring triangle.
  check(hits > 40 && wrong <= 1, "depths and normals");
}

}  // namespace

void run_dataset(Setup& setup) {
  print_table(fmt::format("{} depth and normal views of {}x{} for each OBJ model of {} triangles",
                          views, view_side, view_side, make_model(0).triangles.size()),
              "Device | Models | trilume render --each, a fresh process, s | Models a second | "
              "Output, MB a model");
  const fs::path folder = setup.folder / "dataset";
  const fs::path in = folder / "models";
  const fs::path out = folder / "views";
  for (const Context* context : setup.contexts()) {
    const int count = context->device().is_cuda() ? 80 : 6;
    remove_all(folder);
    create_directories(in);
    for (int i = 0; i < count; ++i)
      save_mesh(setup.cpu, *make_model(i).on(setup.cpu), in / fmt::format("{}.obj", i));
    const std::string device = context->device().name();
    const double ms =
        process_ms({"trilume", "render", "--each", in, "--out-dir", out, "--views",
                    std::to_string(views), "--size", fmt::format("{}x{}", view_side, view_side),
                    "--normalize", "--quiet", "--device", device},
                   [&] { remove_all(out); });
    const auto output = [&](int i) { return out / fmt::format("{}.npz", i); };
    double bytes = 0;
    for (int i = 0; i < count; ++i) bytes += static_cast<double>(file_size(output(i)));
    for (const int i : {0, count - 1}) check_views(output(i), make_model(i));
    print_row(fmt::format("{} | {} | {:.2f} | {:.1f} | {:.1f}", device, count, ms / 1e3,
                          1e3 * count / ms, bytes / 1e6 / count));
  }
  remove_all(folder);
}

}  // namespace trilume::bench
