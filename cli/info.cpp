#include <fmt/core.h>
#include <fmt/ranges.h>

#include "trilume/mesh/measure.h"
#include "trilume/mesh/vertex_buffer.h"

#include "core/text.h"
#include "job.h"
#include "mesh/origin.h"

namespace trilume::cli {
namespace {

/// As the file has it: 0.1, not the 0.10000000149 that float32 holds.
Json file_point(const Mesh& mesh, Vec3f position) {
  return {file_coordinate(mesh.origin.x, position.x), file_coordinate(mesh.origin.y, position.y),
          file_coordinate(mesh.origin.z, position.z)};
}

/// Lists of names are cut short.
std::string format_value(const Json& value) {
  constexpr std::size_t most_names = 8;
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  if (value[0].is_array()) return format_value(value[0]) + " to " + format_value(value[1]);
  if (value[0].is_number())
    return fmt::format("{}", fmt::join(value.get<std::vector<double>>(), ","));
  std::string text;
  for (std::size_t i = 0; i < std::min(value.size(), most_names); ++i) {
    text += (i == 0 ? "" : ", ") + printable(value[i].get<std::string>());
  }
  return value.size() > most_names ? fmt::format("{}, ... ({} in all)", text, value.size()) : text;
}

class InfoCommand final : public Command {
 public:
  Description describe() override {
    return {.name = "info",
            .summary = "Count and measure a mesh",
            .examples = {"info model.obj", "info model.obj --json", "info - < model.obj"},
            .options = {{"MESH", "FILE", "An OBJ file, or - for standard input",
                         [this](const std::string& text) { input_ = text; }, true}}};
  }

  void run(Job& job) override {
    job.set_inputs({input_});
    job.start(10);
    Context& context = job.context();
    const Mesh mesh = job.load(input_);
    const Index vertices = count_vertices(context, mesh);
    job.end_stage("index");

    const Box3f box = bounds(context, mesh.positions);
    Json& result = job.result();
    result = {{"positions", mesh.positions.size()},
              {"triangles", mesh.triangles.size()},
              {"vertices", vertices},
              {"bbox", {file_point(mesh, box.min), file_point(mesh, box.max)}},
              {"area", area(context, mesh)},
              {"closed", is_closed(context, mesh)}};
    job.end_stage("measure");

    // The text leaves out the extras that the mesh does not have.
    const Json extras = describe_extras(mesh);
    const Json of_plain_mesh = describe_extras({});
    std::string text;
    result.update(extras);
    for (const auto& [name, value] : result.items()) {
      if (of_plain_mesh.contains(name) && of_plain_mesh[name] == value) continue;
      text += fmt::format("{:<11}{}\n", name, format_value(value));
    }
    job.answer(text + fmt::format("{:<11}{}\n", "device", context.device().name()));
  }

 private:
  static Json describe_extras(const Mesh& mesh) {
    Json materials = Json::array();
    for (const Material& material : mesh.materials) materials.push_back(material.name);
    return {
        {"uvs", mesh.uvs.size()},       {"normals", mesh.normals.size()},
        {"colors", mesh.colors.size()}, {"lines", mesh.lines.size()},
        {"points", mesh.points.size()}, {"origin", {mesh.origin.x, mesh.origin.y, mesh.origin.z}},
        {"objects", mesh.objects},      {"groups", mesh.groups},
        {"materials", materials}};
  }

  std::filesystem::path input_;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace trilume::cli
