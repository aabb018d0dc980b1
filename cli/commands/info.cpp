#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/mesh/check.h"
#include "trilume/mesh/measure.h"
#include "trilume/mesh/vertex_buffer.h"
#include "trilume/spatial/options.h"

#include "core/text.h"
#include "mesh/origin.h"
#include "spatial/sign/sign_rule.h"
#include "support/batch.h"
#include "support/job.h"
#include "support/values.h"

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
  if (value.is_string()) return value.get<std::string>();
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

Json describe_extras(const Mesh& mesh) {
  const auto names = [](const auto& things) {
    Json list = Json::array();
    for (const auto& thing : things) list.push_back(thing.name);
    return list;
  };
  return {{"uvs", mesh.uvs.size()},
          {"normals", mesh.normals.size()},
          {"colors", mesh.colors.size()},
          {"segments", mesh.segments.size()},
          {"points", mesh.points.size()},
          {"origin", {mesh.origin.x, mesh.origin.y, mesh.origin.z}},
          {"objects", mesh.objects},
          {"groups", mesh.groups},
          {"materials", names(mesh.materials)},
          {"attributes", names(mesh.attributes)}};
}

Json describe_faults(const MeshCheck& found) {
  return {{"open_edges", found.open_edges},
          {"flipped_edges", found.flipped_edges},
          {"non_manifold_edges", found.non_manifold_edges},
          {"duplicate_faces", found.duplicate_faces},
          {"degenerate_faces", found.degenerate_faces}};
}

/// Such as "3 open edges, 1 duplicate face".
std::string format_faults(const Json& result) {
  const Json kinds = describe_faults({});
  std::vector<std::string> faults;
  for (const auto& kind : kinds.items()) {
    std::string noun = kind.key().substr(0, kind.key().size() - 1);
    noun[noun.rfind('_')] = ' ';
    std::ranges::replace(noun, '_', '-');
    if (const Index count = result[kind.key()]; count > 0) faults.push_back(counted(count, noun));
  }
  return faults.empty() ? "no faults" : fmt::format("{}", fmt::join(faults, ", "));
}

Json measure(Job& job, const Mesh& mesh) {
  Context& context = job.context();
  const Index vertices = count_vertices(context, mesh);
  job.end_stage("index");
  const Box3f box = bounds(context, mesh.positions);
  Json result = {{"positions", mesh.positions.size()},
                 {"triangles", mesh.triangles.size()},
                 {"vertices", vertices},
                 {"bbox", {file_point(mesh, box.min), file_point(mesh, box.max)}},
                 {"area", area(context, mesh)},
                 {"closed", is_closed(context, mesh)}};
  result.update(describe_extras(mesh));
  job.end_stage("measure");
  const MeshCheck found = check(context, mesh);
  result.update(describe_faults(found));
  result["sign_rule"] = choice_name(sign_rule_for(found));
  job.end_stage("check");
  return result;
}

/// Leaves out the extras that the mesh does not have.
std::string format_result(const Json& result) {
  const Json of_plain_mesh = describe_extras({});
  const Json faults = describe_faults({});
  std::string text;
  for (const auto& [name, value] : result.items()) {
    if (faults.contains(name)) continue;
    if (name == "sign_rule") {
      if (result["triangles"] == 0) continue;
      text += fmt::format("{:<11}{}\n", "check", format_faults(result));
    }
    if (of_plain_mesh.contains(name) && of_plain_mesh[name] == value) continue;
    text += fmt::format("{:<11}{}\n", name, format_value(value));
  }
  return text;
}

class InfoCommand final : public Command {
 public:
  Description describe() override {
    Description description{
        .name = "info",
        .summary = "Count, measure and check a mesh or a list of points",
        .examples = {"info model.obj", "info scan.ply --json", "info - < model.stl",
                     "info --each models/ --out-dir reports/"},
        .reads_meshes = true,
        .options = {{"MESH", "FILE", "OBJ, PLY, STL, glTF, CSV or XYZ; - for standard input",
                     [this](const std::string& text) { input_ = text; }}}};
    batch_.add_options(description.options);
    return description;
  }

  void run(Job& job) override {
    constexpr double seconds_per_gigabyte = 10;
    if (batch_.is_wanted(input_.has_value(), "MESH")) {
      batch_.run(job, {.settings = {{"command", "info"}},
                       .seconds_per_gigabyte = seconds_per_gigabyte,
                       .extension_for = [](const std::filesystem::path&) { return ".json"; },
                       .process =
                           [&](Mesh& mesh, OutputFile& file) {
                             file.write(json_line(measure(job, mesh)));
                             file.commit();
                           }});
      return;
    }
    job.set_inputs({input_.value_or("")});
    job.start(seconds_per_gigabyte);
    job.result() = measure(job, job.load(input_.value_or("")));
    job.answer(format_result(job.result()) +
               fmt::format("{:<11}{}\n", "device", job.context().device().name()));
  }

 private:
  std::optional<std::filesystem::path> input_;
  Batch batch_;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace trilume::cli
