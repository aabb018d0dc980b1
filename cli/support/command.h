#pragma once

// Commands describe themselves in plain types, so that only main.cpp compiles CLI11.

#include <memory>

#include "support/flags.h"
#include "support/job.h"

namespace trilume::cli {

/// A command's constructor fills in its description, whose flags store their values in the command.
class Command {
 public:
  virtual ~Command() = default;
  virtual void run(Job& job) = 0;

  struct Description {
    std::string name;
    std::string summary;
    std::vector<std::string> examples;
    /// Whether it takes the options of `Job::mesh_options`.
    bool reads_meshes = false;
    std::vector<Flag> options;
  };
  Description description;

 protected:
  GivenFlags given_;
};

std::unique_ptr<Command> make_devices_command();
std::unique_ptr<Command> make_info_command();
std::unique_ptr<Command> make_convert_command();
std::unique_ptr<Command> make_render_command();
std::unique_ptr<Command> make_raycast_command();
std::unique_ptr<Command> make_distance_command();
std::unique_ptr<Command> make_photons_command();
std::unique_ptr<Command> make_merge_command();
std::unique_ptr<Command> make_simulate_command();
std::unique_ptr<Command> make_filter_command();
std::unique_ptr<Command> make_track_command();
std::unique_ptr<Command> make_ar_command();

}  // namespace trilume::cli
