#include <fmt/format.h>

#include "core/text.h"
#include "support/command.h"

namespace trilume::cli {
namespace {

std::string describe_device(const DeviceInfo& info) {
  std::string text = fmt::format(
      "{:<8}{}, {}, {}", info.device.name(), info.model, describe_bytes(info.memory_bytes),
      counted(info.processors, info.device.is_cpu() ? "thread" : "multiprocessor"));
  if (info.device.is_cuda()) text += ", compute capability " + info.compute_capability;
  if (!info.problem.empty()) text += "; unusable: " + info.problem;
  return text + '\n';
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

class DevicesCommand final : public Command {
 public:
  DevicesCommand() {
    description = {
        .name = "devices",
        .summary = "List the back ends and devices, and why one is missing",
        .examples = {"devices", "devices --device cuda    # fails unless a GPU can be used"}};
  }

  void run(Job& job) override {
    job.start(INFINITY);
    const DeviceList list = list_devices();
    job.end_stage("list");

    std::string text = fmt::format("Back ends built in: cpu{}\n", list.cuda_built ? ", cuda" : "");
    Json& result = job.result();
    result["backends"] = list.cuda_built ? Json{"cpu", "cuda"} : Json{"cpu"};
    for (const DeviceInfo& info : list.devices) {
      text += describe_device(info);
      result["devices"].push_back({{"name", info.device.name()},
                                   {"model", info.model},
                                   {"memory_bytes", info.memory_bytes},
                                   {"processors", info.processors},
                                   {"compute_capability", text_or_null(info.compute_capability)},
                                   {"problem", text_or_null(info.problem)}});
    }
    if (!list.cuda_problem.empty())
      text += fmt::format("{:<8}none: {}\n", "cuda", list.cuda_problem);
    result["cuda_problem"] = text_or_null(list.cuda_problem);
    job.answer(text);
  }
};

}  // namespace

std::unique_ptr<Command> make_devices_command() { return std::make_unique<DevicesCommand>(); }

}  // namespace trilume::cli
