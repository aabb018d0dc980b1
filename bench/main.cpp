#include <algorithm>
#include <array>
#include <iostream>

#include <fmt/format.h>

#include "harness.h"

namespace trilume::bench {
namespace {

struct Benchmark {
  std::string_view name;
  void (*run)(Setup&);
};
constexpr auto benchmarks = std::to_array<Benchmark>({{"import", run_import},
                                                      {"sweep", run_import_sweep},
                                                      {"formats", run_formats},
                                                      {"files", run_many_files},
                                                      {"scaling", run_scaling},
                                                      {"transform", run_transform},
                                                      {"rays", run_rays},
                                                      {"uneven", run_uneven_rays},
                                                      {"points", run_points},
                                                      {"calls", run_small_calls},
                                                      {"render", run_render},
                                                      {"dataset", run_dataset},
                                                      {"images", run_images},
                                                      {"matrices", run_matrices},
                                                      {"tracker", run_tracker},
                                                      {"photons", run_photons},
                                                      {"many-photons", run_many_photons},
                                                      {"block", run_soft_bodies},
                                                      {"ball", run_soft_ball},
                                                      {"ar", run_ar}});

void print_usage() {
  std::cerr << "usage: trilume_bench [--no-peers] [NAME...]\nNames:";
  for (const Benchmark& benchmark : benchmarks) std::cerr << ' ' << benchmark.name;
  std::cerr << "\nWith none, all run. Files go in $TMPDIR/trilume-bench: up to 12 GB, of which 1.3 "
               "GB are kept.\n";
}

int run(std::vector<std::string_view> arguments) {
  if (arguments.size() == 3 && arguments[0] == "--import-once") {
    import_once(Device::parse(arguments[1]), arguments[2]);
    return 0;
  }
  Setup setup{.folder = std::filesystem::temp_directory_path() / "trilume-bench",
              .with_peers = std::erase(arguments, "--no-peers") == 0};
  for (const std::string_view name : arguments) {
    if (std::ranges::count(benchmarks, name, &Benchmark::name) > 0) continue;
    print_usage();
    return 2;
  }
  std::filesystem::create_directories(setup.folder);
  if (const Device device = best_device(); device.is_cuda()) setup.gpu.emplace(device);
  for (const DeviceInfo& info : list_devices().devices) {
    std::cout << fmt::format("{}: {}, {} processors\n", info.device.name(), info.model,
                             info.processors);
  }
  for (const Benchmark& benchmark : benchmarks) {
    if (!arguments.empty() && std::ranges::count(arguments, benchmark.name) == 0) continue;
    benchmark.run(setup);
    for (Context* context : setup.contexts()) context->release_cached_memory();
  }
  return 0;
}

}  // namespace
}  // namespace trilume::bench

int main(int count, char** arguments) {
  try {
    return trilume::bench::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
