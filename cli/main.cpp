#include <algorithm>
#include <csignal>
#include <new>

#include <CLI/CLI.hpp>

#include "trilume/core/version.h"

#include "core/text.h"
#include "support/command.h"
#include "support/interruption.h"

namespace trilume::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

std::string format_examples(const std::vector<std::string>& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += "\n  trilume " + example;
  return text;
}

void add_option(CLI::App& app, const Flag& option, const std::string& group) {
  const auto take = [option](const std::string& value) {
    try {
      option.take(value);
    } catch (const UsageError& error) {
      throw UsageError(option.names.substr(option.names.find(',') + 1) + ": " + error.what());
    }
  };
  CLI::Option* added = nullptr;
  if (option.value.empty()) {
    added = app.add_flag_callback(option.names, [take] { take(""); }, option.help);
  } else {
    const auto take_all = [take](const CLI::results_t& values) {
      std::ranges::for_each(values, take);
      return true;
    };
    added = app.add_option(option.names, take_all, option.help)->type_name(option.value);
    if (option.repeats) added->expected(1, -1)->allow_extra_args();
  }
  added->required(option.required)->group(group);
}

/// Lists the arguments in reverse, as CLI11 wants them. The numbers of a matrix may be separate
/// arguments.
std::vector<std::string> collect_arguments(int count, char** values) {
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) {
    const bool in_matrix = arguments.size() >= 2 && arguments.end()[-2] == "--matrix";
    if (in_matrix && is_number(values[i])) {
      arguments.back() += std::string(",") + values[i];
    } else {
      arguments.emplace_back(values[i]);
    }
  }
  std::ranges::reverse(arguments);
  return arguments;
}

int run(Job& job, int count, char** values) {
  CLI::App app("Trilume takes a mesh file or a video to an answer without leaving the GPU.",
               "trilume");
  app.set_version_flag("--version", "trilume " + std::string(version()));
  app.require_subcommand(0, 1);
  const std::array commands{make_render_command(),  make_raycast_command(), make_distance_command(),
                            make_photons_command(), make_merge_command(),   make_simulate_command(),
                            make_filter_command(),  make_track_command(),   make_ar_command(),
                            make_info_command(),    make_convert_command(), make_devices_command()};
  std::vector<std::string> examples;
  for (const auto& command : commands) {
    const Command::Description& description = command->description;
    CLI::App& parser = *app.add_subcommand(description.name, description.summary);
    for (const Flag& option : description.options) add_option(parser, option, "Options");
    if (description.reads_meshes) {
      for (const Flag& option : job.mesh_options()) add_option(parser, option, "Options");
    }
    for (const Flag& option : job.common_options()) add_option(parser, option, "Common options");
    parser.footer(format_examples(description.examples));
    parser.final_callback([&] { command->run(job); });
    examples.push_back(description.examples[0]);
  }
  app.footer(format_examples(examples) + "\n\nEach command has its own --help.");

  const auto refuse = [&](const std::string& cause) {
    const auto chosen = app.get_subcommands();
    const std::string name = chosen.empty() ? "trilume" : "trilume " + chosen[0]->get_name();
    job.report_failure(name + ": " + printable(cause) + " (see " + name + " --help)");
    return usage_status;
  };
  try {
    app.parse(collect_arguments(count, values));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && count > 1 && values[1][0] != '-')
      return refuse("there is no command " + excerpt(values[1]));
    return refuse(error.what());
  } catch (const UsageError& error) {
    return refuse(error.what());
  }
  if (!app.get_subcommands().empty()) return job.has_bad_models() ? failure_status : 0;
  std::cerr << app.help();
  return usage_status;
}

/// The job, with any files that it has not committed, is gone on return.
int run_and_report(int count, char** values) {
  Job job;
  std::string failure;
  try {
    return run(job, count, values);
  } catch (const std::bad_alloc&) {
    failure = "out of memory on the host";
  } catch (const std::exception& error) {
    failure = printable(error.what());
  }
  try {
    job.report_failure(is_interrupted() ? "interrupted" : failure);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return failure_status;
}

}  // namespace
}  // namespace trilume::cli

int main(int count, char** values) {
  // A closed pipe or a size limit then fails the write, which gets a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = trilume::cli::run_and_report(count, values);
  trilume::cli::end_if_interrupted();
  return status;
}
