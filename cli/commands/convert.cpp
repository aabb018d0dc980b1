#include "trilume/pipeline/options.h"

#include "core/text.h"
#include "support/batch_flags.h"

namespace trilume::cli {
namespace {

struct ConvertParsers {
  /// This vector alone may be written as one number.
  const Vec3d* scale;

  void operator()(Text text, Vec3d& vector) const {
    const bool is_factor = &vector == scale && is_number(text);
    vector = is_factor ? Vec3d{1, 1, 1} * parse_number(text) : parse_vector(text);
  }

  void operator()(Text text, Matrix4& matrix) const {
    const std::vector<double> numbers = parse_numbers(text);
    refuse_if(
        numbers.size() != 12 && numbers.size() != 16,
        fmt::format("a matrix has 16 numbers, or 12 without its last row, not {}", numbers.size()));
    for (std::size_t i = 0; i < numbers.size(); ++i) matrix.rows[i / 4][i % 4] = numbers[i];
  }
};

std::string describe_up(const Conversion& done) {
  if (done.upright_turn == 0) return "";
  return fmt::format("; this format has another up, so --rotate={},0,0 would keep it upright",
                     done.upright_turn);
}

class ConvertCommand final : public Command {
 public:
  ConvertCommand() {
    description = {
        .name = "convert",
        .summary = "Change a model's format; scale, rotate, translate, weld and simplify it",
        .examples = {"convert scan.obj -o scan_metres.ply --scale 0.001",
                     "convert y_up.glb -o z_up.obj --rotate 90,0,0 --translate 0,0,-1.5",
                     "convert figure.fbx -o figure.glb --simplify 20000",
                     "convert left.stl -o right.obj --scale -1,1,1 --weld",
                     "convert --each list.txt --out-dir ply/ --format ply --shard 0/8"},
        .reads_meshes = true,
        .options = {
            {"IN", "FILE", "A model, mesh or point list in any format; - for standard input",
             take_path(input_)},
            {"-o,--output", "FILE",
             "GLB, glTF, OBJ, PLY, STL, PCD, PTS, CSV or XYZ; - for standard output",
             take_path(output_)}}};
    given_.add(description.options, request_.save);
    given_.add(description.options, request_, ConvertParsers{&request_.scale});
    batch_.add_to(description.options);
  }

  void run(Job& job) override {
    const bool each = batch_.is_wanted(!input_.empty(), "IN");
    refuse_if(each != output_.empty(), each ? "--each takes --out-dir and --format, not -o"
                                            : "give an output, as in -o model.ply");
    if (!each) return convert_one(job);
    batch_.run(job, [&](const auto&... batch) { return convert_each(batch..., request_); });
  }

 private:
  void convert_one(Job& job) const {
    job.name_output(output_);
    const Conversion done = job.run([&](const JobContext& where) {
      return convert(where, input_, output_, request_, job.load_options());
    });
    job.result() = {{"output", output_.native()},
                    {"positions", done.positions},
                    {"triangles", done.triangles},
                    {"welded", done.welded}};
    job.report(fmt::format(
        "Wrote {}: {}, {}{}{}", printable(output_.native()), counted(done.positions, "position"),
        counted(done.triangles, "triangle"),
        request_.weld ? fmt::format(" ({} merged)", counted(done.welded, "position")) : "",
        describe_up(done)));
  }

  std::filesystem::path input_;
  std::filesystem::path output_;
  ConvertJob request_;
  BatchFlags batch_;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace trilume::cli
