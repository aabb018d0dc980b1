#include <fmt/format.h>

#include "trilume/io/mesh_file.h"
#include "trilume/mesh/measure.h"

#include "harness.h"
#include "scan.h"
#include "scenes.h"
#include "upload_floor.h"

namespace trilume::bench {
namespace {

namespace fs = std::filesystem;

/// A torus of this many rings makes a file of about 1 GB.
struct Format {
  std::string_view name;
  std::string_view file;
  int rings;
  bool ascii = false;
};

void run_format(Setup& setup, const Format& format) {
  const fs::path path = setup.folder / format.file;
  const std::shared_ptr<const Mesh> original = bumpy_torus(format.rings).on(setup.cpu);
  save_mesh(setup.cpu, *original, path, {.ascii = format.ascii});
  std::string cells =
      fmt::format("{} | {:.0f}", format.name, static_cast<double>(file_size(path)) / 1e6);
  for (Context* context : setup.contexts()) {
    const double ms = median_ms(*context, [&] { load_mesh(*context, path); });
    const Mesh mesh = load_mesh(*context, path);
    check(bounds(*context, mesh) == bounds(setup.cpu, *original) &&
              (path.extension() == ".csv" ? mesh.positions.size() == original->positions.size()
                                          : area(*context, mesh) == area(setup.cpu, *original)),
          format.name);
    cells += fmt::format(" | {:.1f}", ms);
    if (context->device().is_cpu()) continue;
    const double floor = floor_ms(*context, path);
    cells += fmt::format(" | {:.1f} | {:.2f}", floor, ms / floor);
  }
  print_row(cells);
  remove(path);
}

}  // namespace

void run_formats(Setup& setup) {
  print_table("Other formats, to a mesh", setup.gpu
                                              ? "Format | MB | GPU ms | Floor ms | Ratio | CPU ms"
                                              : "Format | MB | CPU ms");
  for (const Format& format : {Format{"Binary PLY", "torus.ply", 7256},
                               {"Binary STL", "torus.stl", 4472},
                               {"CSV", "torus.csv", 7800},
                               {"PLY text", "torus.ply", 4870, true},
                               {"STL text", "torus.stl", 2300, true}}) {
    run_format(setup, format);
  }
}

void run_many_files(Setup& setup) {
  constexpr int count = 2000;
  const Scan scan = make_scan(setup.cpu, setup.folder, 0.000915);
  const fs::path folder = setup.folder / "many";
  create_directories(folder);
  std::vector<fs::path> paths;
  for (int i = 0; i < count; ++i) {
    copy_file(scan.path, paths.emplace_back(folder / fmt::format("{}.obj", i)),
              fs::copy_options::overwrite_existing);
  }
  print_table(fmt::format("{} OBJ files of {:.2f} MB, in files a second", count,
                          static_cast<double>(file_size(scan.path)) / 1e6),
              "Device | One by one | load_meshes | trilume info --each, a fresh process");
  for (Context* context : setup.contexts()) {
    const auto take = [&](const Mesh& mesh) {
      check(mesh.triangles.size() == scan.triangles, "a small file");
    };
    const double one_by_one = median_ms(*context, [&] {
      for (const fs::path& path : paths) take(load_mesh(*context, path));
    });
    const double together = median_ms(*context, [&] {
      load_meshes(*context, paths, [&](const LoadedMesh& loaded) { take(loaded.mesh); });
    });
    const fs::path reports = setup.folder / "reports";
    const double command = process_ms({"trilume", "info", "--each", folder, "--out-dir", reports,
                                       "--quiet", "--device", context->device().name()},
                                      [&] { remove_all(reports); });
    print_row(fmt::format("{} | {:.0f} | {:.0f} | {:.0f}", context->device().name(),
                          1e3 * count / one_by_one, 1e3 * count / together, 1e3 * count / command));
  }
  remove_all(folder);
}

}  // namespace trilume::bench
