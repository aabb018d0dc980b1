#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/context.h"

namespace trilume::bench {

struct Setup {
  Context cpu;
  std::optional<Context> gpu;
  /// Where generated files go.
  std::filesystem::path folder;
  bool with_peers = true;

  /// Returns a context for each device, the GPU's first.
  std::vector<Context*> contexts();
};

void run_import(Setup& setup);
void run_import_sweep(Setup& setup);
void run_formats(Setup& setup);
void run_many_files(Setup& setup);
void run_scaling(Setup& setup);
void run_transform(Setup& setup);
void run_rays(Setup& setup);
void run_uneven_rays(Setup& setup);
void run_points(Setup& setup);
void run_small_calls(Setup& setup);
void run_render(Setup& setup);
void run_dataset(Setup& setup);
void run_images(Setup& setup);
void run_matrices(Setup& setup);
void run_tracker(Setup& setup);
void run_photons(Setup& setup);
void run_many_photons(Setup& setup);
void run_soft_bodies(Setup& setup);
void run_soft_ball(Setup& setup);
void run_ar(Setup& setup);

/// What a fresh process does for the cold import figure.
void import_once(Device device, const std::filesystem::path& path);

double elapsed_ms(const std::function<void()>& work);
double median(std::vector<double> values);

/// The median wall-clock time of `work` and all that it queues, after one run that is not counted.
/// Slow work is repeated less often.
double median_ms(Context& context, const std::function<void()>& work);

/// The median time of a fresh process of a program that lies beside this one, from start to exit.
double process_ms(
    const std::vector<std::string>& arguments, const std::function<void()>& prepare = [] {});

/// Throws unless a result is right: the time of a wrong one means nothing.
void check(bool is_right, std::string_view what);

/// Prints a Markdown table's heading, and its rows. Cells are separated by " | ".
void print_table(std::string_view title, std::string_view columns);
void print_row(std::string_view cells);

}  // namespace trilume::bench
