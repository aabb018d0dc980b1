#include <thread>

#include <fmt/format.h>

#include "trilume/io/mesh_file.h"
#include "trilume/mesh/vertex_buffer.h"

#include "harness.h"
#include "peers.h"
#include "scan.h"
#include "upload_floor.h"

namespace trilume::bench {
namespace {

double import_ms(Context& context, const Scan& scan) {
  return median_ms(context, [&] {
    const VertexBuffer buffer = make_vertex_buffer(context, load_mesh(context, scan.path));
    check(buffer.vertices.size() == scan.vertices && buffer.indices.size() == 3 * scan.triangles,
          "the vertex buffer's size");
  });
}

double cold_ms(const Context& context, const Scan& scan) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe").filename();
  return process_ms({self, "--import-once", context.device().name(), scan.path});
}

/// Keeps every core busy while it lives.
std::vector<std::jthread> start_load() {
  std::vector<std::jthread> threads(available_threads());
  for (std::jthread& thread : threads) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  return threads;
}

void check_same_buffers(Context& a, Context& b, const Scan& scan) {
  const auto contents = [&](Context& context) {
    const VertexBuffer buffer = make_vertex_buffer(context, load_mesh(context, scan.path));
    const View<const char> bytes(reinterpret_cast<const char*>(buffer.vertices.data()),
                                 static_cast<Index>(buffer.vertices.size_bytes()),
                                 context.device());
    return std::pair{to_host(context, bytes), to_host(context, buffer.indices)};
  };
  check(contents(a) == contents(b), "the devices' vertex buffers differ");
}

double megabytes(const Scan& scan) { return static_cast<double>(file_size(scan.path)) / 1e6; }

}  // namespace

void import_once(Device device, const std::filesystem::path& path) {
  Context context(device);
  check(!make_vertex_buffer(context, load_mesh(context, path)).vertices.empty(), "no vertices");
  context.synchronize();
}

void run_import(Setup& setup) {
  const Scan scan = make_scan(setup.cpu, setup.folder);
  print_table(
      fmt::format("Import of \"scan\" ({:.0f} MB), to an indexed vertex buffer", megabytes(scan)),
      "Route | ms | Of which parsing | Every core busy | Fresh process | Peak memory / file");
  for (Context* context : setup.contexts()) {
    context->reset_peak_memory();
    const double warm = import_ms(*context, scan);
    const double peak = static_cast<double>(context->memory_usage().peak_bytes) / 1e6;
    const double floor = floor_ms(*context, scan.path);
    const double parsing = median_ms(*context, [&] { load_mesh(*context, scan.path); });
    std::vector<std::jthread> load = start_load();
    const double busy = import_ms(*context, scan);
    load.clear();
    print_row(fmt::format("Trilume, {} | {:.1f} | {:.1f} | {:.0f} | {:.0f} | {:.2f}",
                          context->device().name(), warm, parsing, busy, cold_ms(*context, scan),
                          peak / megabytes(scan)));
    if (context->device().is_cpu()) continue;
    print_row(fmt::format(
        "Floor: raw bytes to the GPU (Trilume takes {:.2f} times this) | {:.1f} | | | |",
        warm / floor, floor));
  }
  if (setup.gpu) check_same_buffers(*setup.gpu, setup.cpu, scan);
  if (!setup.with_peers) return;
  const PeerImport peer = import_with_peers(scan.path);
  check(peer.vertices == scan.vertices, "the peers' vertex count");
  const std::vector<std::jthread> load = start_load();
  const PeerImport busy = import_with_peers(scan.path);
  print_row(fmt::format("tinyobjloader, then meshoptimizer | {:.0f} | {:.0f} | {:.0f} | |",
                        peer.parse_ms + peer.index_ms, peer.parse_ms,
                        busy.parse_ms + busy.index_ms));
}

void run_import_sweep(Setup& setup) {
  std::string columns = "Share of \"scan\" | MB";
  for (const Context* context : setup.contexts()) {
    columns += fmt::format(" | {0} ms | {0}, fresh process", context->device().name());
  }
  print_table("Import by size", columns);
  for (const double share : {1e-5, 1e-4, 3e-4, 1e-3, 0.01, 0.1, 0.25, 0.5, 0.75, 1.0}) {
    const Scan scan = make_scan(setup.cpu, setup.folder, share);
    std::string cells = fmt::format("{:g}% | {:.4g}", 100 * share, megabytes(scan));
    for (Context* context : setup.contexts()) {
      cells +=
          fmt::format(" | {:.3g} | {:.0f}", import_ms(*context, scan), cold_ms(*context, scan));
    }
    print_row(cells);
    if (share < 1) remove(scan.path);
  }
}

}  // namespace trilume::bench
