// Time and memory must grow about as the file does, whatever is in it.

#include <numbers>

#include <fmt/format.h>

#include "trilume/io/mesh_file.h"
#include "trilume/mesh/vertex_buffer.h"

#include "harness.h"
#include "io/file/output_file.h"
#include "io/text/text_rows.h"
#include "scan.h"

namespace trilume::bench {
namespace {

namespace fs = std::filesystem;

/// Times one run for each case, because the large files are slow, and then removes the file.
void measure(Setup& setup, const std::string& name, const fs::path& path, Index triangles,
             Index vertices) {
  const auto megabytes = static_cast<double>(file_size(path)) / 1e6;
  std::string cells = fmt::format("{} | {:.0f}", name, megabytes);
  for (Context* context : setup.contexts()) {
    context->reset_peak_memory();
    const double ms = elapsed_ms([&] {
      const Mesh mesh = load_mesh(*context, path);
      check(mesh.triangles.size() == triangles && count_vertices(*context, mesh) == vertices, name);
    });
    cells += fmt::format(" | {:.0f} | {:.0f}", ms,
                         static_cast<double>(context->memory_usage().peak_bytes) / 1e6);
  }
  print_row(cells);
  remove(path);
}

class HardFile {
 public:
  explicit HardFile(Setup& setup) : setup_(setup), file_(setup.folder / "hard.obj") {}

  HardFile& add(Index rows, const std::function<std::string(Index)>& row) {
    write_rows(
        setup_.cpu, file_, rows, [&](std::string& text, Index i) { text += row(i); }, [](Index) {});
    return *this;
  }
  HardFile& repeat(Index times, const std::string& text) {
    return add(times, [&](Index) { return text; });
  }
  void run(const std::string& name, Index triangles, Index vertices) {
    file_.commit();
    measure(setup_, name, file_.name(), triangles, vertices);
  }

 private:
  Setup& setup_;
  OutputFile file_;
};

}  // namespace

void run_scaling(Setup& setup) {
  std::string columns = "File | MB";
  for (const Context* context : setup.contexts())
    columns += fmt::format(" | {0} ms | {0} peak MB", context->device().name());
  print_table("Large and awkward OBJ files, read and indexed once", columns);
  for (const double share : {0.082, 0.78, 7.4}) {
    const Scan scan = make_scan(setup.cpu, setup.folder, share);
    measure(setup, "\"scan\", resized", scan.path, scan.triangles, scan.vertices);
  }
  for (const Index corners : {200'000, 2'000'000}) {
    const auto point = [&](Index i) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(corners);
      const double radius = 1 + 0.3 * std::sin(7 * angle) + 0.01 * static_cast<double>(i % 2);
      return fmt::format("v {:.7f} {:.7f} 0\n", radius * std::cos(angle), radius * std::sin(angle));
    };
    HardFile(setup)
        .add(corners, point)
        .repeat(1, "f")
        .add(corners, [](Index i) { return fmt::format(" {}", i + 1); })
        .run(fmt::format("One toothed polygon of {} corners", corners), corners - 2, corners);
  }
  for (const Index digits : {6'000'000, 60'000'000}) {
    HardFile(setup)
        .repeat(1, "v 0 0 0\nf 1 1 1\nv 0 0 0.")
        .repeat(digits / 10, "1234567890")
        .run(fmt::format("One number of {} digits", digits), 1, 1);
  }
  for (const Index faces : {1'000'000, 10'000'000}) {
    HardFile(setup)
        .repeat(1, "v 0 0 0\nvt 0 0\n")
        .repeat(faces, "f 1/1 1/1 1/1\n")
        .run(fmt::format("One corner, {} times", 3 * faces), faces, 1);
  }
}

}  // namespace trilume::bench
