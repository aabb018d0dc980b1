#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/pipeline/options.h"

#include "support/batch_flags.h"

namespace trilume::cli {
namespace {

std::string format_line(std::string_view name, std::string_view value) {
  return fmt::format("{:<11}{}\n", name, value);
}

/// Writes a value for people to read. Long lists of names are cut short.
std::string format_value(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.dump();
  if (value[0].is_array()) return format_value(value[0]) + " to " + format_value(value[1]);
  if (value[0].is_number())
    return fmt::format("{}", fmt::join(value.get<std::vector<double>>(), ","));
  return format_names(value.get<std::vector<std::string>>());
}

/// Gives a line for each thing that the model has.
std::string format_model(const ModelInfo& model) {
  Json fields = as_json<Json>(model);
  for (Json& animation : fields["animations"]) {
    const std::string name = animation["name"];
    animation = fmt::format("{} ({} s)", name.empty() ? "unnamed" : name,
                            format_value(animation["duration"]));
  }
  std::string text;
  for (const auto& [name, value] : fields.items()) {
    if (value.empty() || value == 0) continue;
    text += name == "meters_per_unit"
                ? format_line("unit", format_value(value) + " m")
                : format_line(name == "morph_targets" ? "morphs" : name, format_value(value));
  }
  return text;
}

/// Describes a count of faults, as in "3 non-manifold edges".
std::string format_fault(std::string noun, Index count) {
  noun.pop_back();
  noun[noun.rfind('_')] = ' ';
  std::ranges::replace(noun, '_', '-');
  return counted(count, noun);
}

/// Joins the faults in one line, and leaves out the extras that the mesh does not have.
std::string format_info(const Json& info) {
  const Json of_empty_mesh = as_json<Json>(MeshInfo{});
  std::string text;
  std::vector<std::string> faults;
  bool is_extra = false;
  for (const auto& [name, value] : info.items()) {
    if (name == "model") continue;
    if (name.ends_with("_edges") || name.ends_with("_faces")) {
      if (value > 0) faults.push_back(format_fault(name, value));
      continue;
    }
    if (name == "sign_rule") {
      if (info["triangles"] == 0) continue;
      if (faults.empty()) faults = {"no faults"};
      text += format_line("check", format_names(faults));
    }
    if (!is_extra || of_empty_mesh[name] != value) text += format_line(name, format_value(value));
    is_extra |= name == "closed";
  }
  return text;
}

class InfoCommand final : public Command {
 public:
  InfoCommand() {
    description = {.name = "info",
                   .summary = "Count, measure and check a model or a list of points",
                   .examples = {"info model.obj", "info scan.ply --json", "info - < model.stl",
                                "info --each models/ --out-dir reports/"},
                   .reads_meshes = true,
                   .options = {{"MESH", "FILE",
                                "A model, mesh or point list in any format; - for standard input",
                                take_path(input_)}}};
    batch_.add_to(description.options);
  }

  void run(Job& job) override {
    if (batch_.is_wanted(!input_.empty(), "MESH"))
      return batch_.run(job, [](const auto&... batch) { return info_each(batch...); });
    const MeshInfo info = job.run(
        [&](const JobContext& where) { return mesh_info(where, input_, job.load_options()); });
    job.result() = as_json<Json>(info);
    job.answer(format_info(job.result()) + (info.model ? format_model(*info.model) : "") +
               format_line("device", job.context().device().name()));
  }

 private:
  std::filesystem::path input_;
  BatchFlags batch_;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace trilume::cli
