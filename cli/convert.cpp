#include <fmt/core.h>

#include "trilume/mesh/transform.h"
#include "trilume/mesh/weld.h"

#include "core/text.h"
#include "io/mesh_writer.h"
#include "job.h"
#include "values.h"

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
    using Text = const std::string&;
    return {.name = "convert",
            .summary = "Rewrite a mesh; scale, rotate, translate and weld it, in that order",
            .examples = {"convert scan.obj -o scan_metres.obj --scale 0.001",
                         "convert y_up.obj -o z_up.obj --rotate 90,0,0 --translate 0,0,-1.5",
                         "convert left.obj -o right.obj --scale -1,1,1 --weld"},
            .options = {
                {"IN", "FILE", "An OBJ file, or - for standard input",
                 [this](Text t) { input_ = t; }, true},
                {"-o,--output", "FILE", "An OBJ file, or - for standard output",
                 [this](Text t) { output_ = t; }, true},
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
  }

  void run(Job& job) override {
    job.set_inputs({input_});
    OutputFile& file = job.open_output(output_);
    require_mesh_format(file);
    job.start(6);
    Context& context = job.context();
    const Matrix4 matrix = matrix_ * translate_ * rotate_ * scale_;
    Mesh mesh;
    transform(context, matrix, mesh);  // refuses a bad matrix before the long read

    mesh = job.load(input_);
    transform(context, matrix, mesh);
    job.end_stage("transform");
    const Index welded = weld_ ? weld(context, mesh) : 0;
    if (weld_) job.end_stage("weld");
    write_mesh(context, mesh, file);
    job.end_stage("write");

    job.result() = {{"output", output_.native()},
                    {"positions", mesh.positions.size()},
                    {"triangles", mesh.triangles.size()},
                    {"welded", welded}};
    job.report(fmt::format("Wrote {}: {}, {}{}", printable(output_.native()),
                           counted(mesh.positions.size(), "position"),
                           counted(mesh.triangles.size(), "triangle"),
                           weld_ ? fmt::format(" ({} merged)", counted(welded, "position")) : ""));
  }

 private:
  std::filesystem::path input_;
  std::filesystem::path output_;
  Matrix4 scale_, rotate_, translate_, matrix_;
  bool weld_ = false;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace trilume::cli
