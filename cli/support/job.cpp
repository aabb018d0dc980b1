#include "support/job.h"

#include <algorithm>
#include <cmath>
#include <iostream>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/mesh_file.h"
#include "trilume/io/options.h"

#include "core/text.h"
#include "io/file/output_file.h"
#include "support/interruption.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

namespace fs = std::filesystem;

/// Gives no device for `auto`.
std::optional<Device> parse_device(const std::string& name) {
  if (name == "auto") return std::nullopt;
  try {
    return Device::parse(name);
  } catch (const ArgumentError&) {
    refuse(name, "auto, cpu, cuda or cuda:N");
  }
}

int parse_threads(const std::string& text) {
  constexpr int most_threads = 65536;
  const int threads = parse_integer(text);
  if (threads >= 0 && threads <= most_threads) return threads;
  refuse(text, fmt::format("from 0 to {}", most_threads));
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) {
    throw FileError("standard output", "cannot write: " + system_cause());
  }
}

}  // namespace

std::vector<Flag> Job::common_options() {
  return {
      {"--device", "NAME",
       "auto, cpu, cuda or cuda:N (default auto: whichever should finish first)",
       [this](Text text) { device_ = parse_device(text); }},
      {"--threads", "N", "CPU threads (default: all that this process may use)",
       [this](Text text) { threads_ = parse_threads(text); }},
      {"--memory-limit", "BYTES",
       "Fail rather than hold more on the device or on the host, as in 4GB",
       [this](Text text) { memory_limit_ = parse_bytes(text); }},
      {"-q,--quiet", "", "Print no progress, warnings or summary", [this](Text) { quiet_ = true; }},
      {"--json", "", "Print the result as one JSON object", [this](Text) { json_ = true; }},
  };
}

std::vector<Flag> Job::mesh_options() {
  std::vector<Flag> flags;
  given_.add(flags, load_options_);
  return flags;
}

void Job::set_inputs(const std::vector<fs::path>& inputs) {
  refuse_if(std::ranges::count(inputs, "-") > 1, "standard input can be read only once");
  guard_.add_inputs(inputs);
}

std::string Job::name_output(const fs::path& path) {
  refuse_if(path.empty(), "an output's name is empty");
  if (!is_standard_output(path)) return printable(path.native());
  refuse_if(json_ || std::exchange(writes_standard_output_, true),
            "standard output can take only one thing: one output, or --json");
  return "standard output";
}

void Job::claim_output(const fs::path& path) {
  name_output(path);
  guard_.add_output(path);
}

void Job::claim_outputs(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    if (!path.empty()) claim_output(path);
  }
}

void Job::start(double seconds) {
  const int cores = threads_ == 0 ? available_threads() : std::min(threads_, available_threads());
  const WarningCallback on_warning = [this](const std::string& message) { warn(message); };
  ContextOptions options{.device = device_ ? *device_ : best_device(seconds / cores, on_warning),
                         .threads = threads_,
                         .memory_limit = memory_limit_,
                         .on_warning = on_warning,
                         .on_progress = [this](const Progress& progress) {
                           if (!quiet_ && (shown_stage_.empty() || progress.stage == shown_stage_))
                             progress_.show(progress);
                           return !is_interrupted();
                         }};
  try {
    context_.emplace(options);
  } catch (const Error& error) {
    if (device_ || options.device.is_cpu()) throw;
    warn(fmt::format("using the CPU, because the GPU cannot start: {}", error.what()));
    options.device = Device::cpu();
    context_.emplace(options);
  }
  end_stage("start");
}

JobContext Job::job_context() {
  JobContext where([this](double cpu_seconds) -> Context& {
    start(cpu_seconds);
    return context();
  });
  where.on_stage = [this](std::string_view stage) { end_stage(stage); };
  where.on_temporary_files = defer_interruptions;
  where.on_model = [this](const fs::path&, const std::string& error) {
    if (error.empty()) return;
    progress_.clear();
    std::cerr << error + '\n';
    has_bad_models_ = true;
  };
  return where;
}

Context& Job::context() {
  if (!context_) throw std::logic_error("the job has not been started");
  return *context_;
}

Mesh Job::load(const fs::path& path) {
  Mesh mesh = load_mesh(context(), path, load_options_);
  guard_.add_companions(companions_of(path, mesh));
  end_stage("read");
  return mesh;
}

void Job::end_stage(std::string_view name) {
  if (context_) context_->synchronize();
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double, std::milli> time = now - std::exchange(stage_start_, now);
  milliseconds_[name] = std::round(1000 * (milliseconds_.value(name, 0.0) + time.count())) / 1000;
}

void Job::warn(const std::string& message) {
  warnings_.push_back(message);
  progress_.clear();
  if (!quiet_) std::cerr << "warning: " + message + '\n';
}

void Job::print_json() {
  if (context_) result_["device"] = context_->device().name();
  if (!result_.contains("device")) result_["device"] = nullptr;
  result_["warnings"] = warnings_;
  result_["ms"] = milliseconds_;
  print(json_line(result_));
}

void Job::answer(const std::string& text) {
  progress_.clear();
  json_ ? print_json() : print(text);
}

void Job::report(const std::string& done) {
  std::string text = fmt::format("{}\nOn {}:", done, context().device().name());
  for (const auto& [stage, time] : milliseconds_.items()) {
    text += fmt::format(" {} {:.1f} ms,", stage, time.get<double>());
  }
  text.back() = '\n';
  answer(quiet_ || writes_standard_output_ ? "" : text);
}

void Job::report_failure(const std::string& message) {
  progress_.clear();
  std::cerr << message + '\n';
  result_ = {{"error", message}};
  if (json_ && std::cout) print_json();
}

}  // namespace trilume::cli
