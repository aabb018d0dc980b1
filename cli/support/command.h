#pragma once

// Commands describe themselves in these plain types, so that only main.cpp compiles CLI11.

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace trilume::cli {

class Job;

/// Thrown for a malformed command line, which gives exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One argument of the command line.
using Text = const std::string&;

struct Flag {
  /// The flag's names, such as "-o,--output". A name with no dash is a positional argument.
  std::string names;
  /// What the value looks like, such as "X,Y,Z". It is empty for a switch.
  std::string value;
  std::string help;
  /// It is called with each value, and throws UsageError for a bad one.
  std::function<void(const std::string&)> take;
  bool required = false;
  bool repeats = false;
};

class Command {
 public:
  virtual ~Command() = default;

  struct Description {
    std::string name;
    std::string summary;
    std::vector<std::string> examples;
    /// Whether it takes the options of `Job::mesh_options`.
    bool reads_meshes = false;
    std::vector<Flag> options;
  };
  /// The options store their values in this object.
  virtual Description describe() = 0;
  virtual void run(Job& job) = 0;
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
