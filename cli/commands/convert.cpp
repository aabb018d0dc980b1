#include <fmt/format.h>

#include "trilume/mesh/transform.h"
#include "trilume/mesh/weld.h"

#include "core/text.h"
#include "io/mesh/mesh_writer.h"
#include "support/batch.h"
#include "support/job.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

Matrix4 parse_scale(const std::string& text) {
  const double factor = is_number(text) ? parse_number(text) : 0;
  return Matrix4::scaling(is_number(text) ? Vec3d{factor, factor, factor} : parse_vector(text));
}

Matrix4 parse_matrix(const std::string& text) {
  const std::vector<double> numbers = parse_numbers(text);
  if (numbers.size() != 12 && numbers.size() != 16) {
    throw UsageError(
        fmt::format("a matrix has 16 numbers, or 12 without its last row, not {}", numbers.size()));
  }
  Matrix4 matrix;
  for (std::size_t i = 0; i < numbers.size(); ++i) matrix.rows[i / 4][i % 4] = numbers[i];
  return matrix;
}

class ConvertCommand final : public Command {
 public:
  Description describe() override {
    Description description{
        .name = "convert",
        .summary = "Change a mesh's format; scale, rotate, translate and weld it, in that order",
        .examples = {"convert scan.obj -o scan_metres.ply --scale 0.001",
                     "convert y_up.glb -o z_up.obj --rotate 90,0,0 --translate 0,0,-1.5",
                     "convert left.stl -o right.obj --scale -1,1,1 --weld",
                     "convert --each list.txt --out-dir ply/ --format ply --shard 0/8"},
        .reads_meshes = true,
        .options = {
            {"IN", "FILE", "OBJ, PLY, STL, glTF, CSV or XYZ; - for standard input",
             [this](Text t) { input_ = t; }},
            {"-o,--output", "FILE", "OBJ, PLY, STL, CSV or XYZ; - for standard output",
             [this](Text t) { output_ = t; }},
            {"--format", "NAME",
             "The output's format (default: by its name; with --each, the input's)",
             [this](Text t) { save_.format = parse_format(t); }},
            {"--ascii", "", "Write PLY and STL as text", [this](Text) { save_.ascii = true; }},
            {"--scale", "S", "One factor, or x,y,z; mirroring keeps faces outward",
             [this](Text t) { scale_ = parse_scale(t); }},
            {"--rotate", "X,Y,Z", "Degrees about x, then y, then z",
             [this](Text t) { rotate_ = Matrix4::rotation(parse_vector(t)); }},
            {"--translate", "X,Y,Z", "An offset",
             [this](Text t) { translate_ = Matrix4::translation(parse_vector(t)); }},
            {"--matrix", "NUMBERS",
             "An affine 4x4, row by row, with the translation in the last column",
             [this](Text t) { matrix_ = parse_matrix(t); }},
            {"--weld", "", "Merge positions of equal value", [this](Text) { weld_ = true; }}}};
    batch_.add_options(description.options);
    return description;
  }

  void run(Job& job) override {
    const bool each = batch_.is_wanted(input_.has_value(), "IN");
    if (each == output_.has_value()) {
      throw UsageError(each ? "--each takes --out-dir and --format, not -o"
                            : "give an output, as in -o model.ply");
    }
    if (save_.format == MeshFormat::gltf)
      throw UsageError("--format: glTF can be read, but not written");
    // Refuses a bad matrix before the long read.
    Context host;
    Mesh nothing;
    as_usage([&] { transform(host, matrix(), nothing); });
    each ? convert_each(job) : convert_one(job, input_.value_or(""), output_.value_or(""));
  }

 private:
  static constexpr double seconds_per_gigabyte = 5;

  Matrix4 matrix() const { return matrix_ * translate_ * rotate_ * scale_; }

  /// Returns how many positions were merged.
  Index convert(Job& job, Mesh& mesh, OutputFile& file) const {
    transform(job.context(), matrix(), mesh);
    job.end_stage("transform");
    const Index welded = weld_ ? weld(job.context(), mesh) : 0;
    if (weld_) job.end_stage("weld");
    write_mesh(job.context(), mesh, file, save_);
    job.end_stage("write");
    return welded;
  }

  void convert_one(Job& job, const std::filesystem::path& input,
                   const std::filesystem::path& output) const {
    job.set_inputs({input});
    OutputFile& file = job.open_output(output);
    output_format(file, save_);
    job.start(seconds_per_gigabyte);
    Mesh mesh = job.load(input);
    const Index welded = convert(job, mesh, file);
    job.result() = {{"output", output.native()},
                    {"positions", mesh.positions.size()},
                    {"triangles", mesh.triangles.size()},
                    {"welded", welded}};
    job.report(fmt::format("Wrote {}: {}, {}{}", printable(output.native()),
                           counted(mesh.positions.size(), "position"),
                           counted(mesh.triangles.size(), "triangle"),
                           weld_ ? fmt::format(" ({} merged)", counted(welded, "position")) : ""));
  }

  void convert_each(Job& job) const {
    const auto extension_for = [&](const std::filesystem::path& input) {
      const MeshFormat format =
          save_.format.value_or(format_from_extension(input).value_or(MeshFormat::obj));
      return extension_of(format == MeshFormat::gltf ? MeshFormat::obj : format);
    };
    batch_.run(job, {.settings = {{"command", "convert"},
                                  {"matrix", matrix().rows},
                                  {"weld", weld_},
                                  {"ascii", save_.ascii}},
                     .seconds_per_gigabyte = seconds_per_gigabyte,
                     .extension_for = extension_for,
                     .process = [&](Mesh& mesh, OutputFile& file) { convert(job, mesh, file); }});
  }

  std::optional<std::filesystem::path> input_;
  std::optional<std::filesystem::path> output_;
  MeshSaveOptions save_;
  Matrix4 scale_, rotate_, translate_, matrix_;
  bool weld_ = false;
  Batch batch_;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace trilume::cli
