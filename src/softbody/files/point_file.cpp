#include <algorithm>

#include "io/table/record_writer.h"
#include "mesh/origin.h"
#include "softbody/files/frame_files.h"

namespace trilume::softbody {
namespace {

RecordFormat format_of(const OutputFile& file) {
  const std::string extension = file.extension();
  if (extension == ".npy") return RecordFormat::npy;
  if (extension == ".csv" || (extension.empty() && file.is_stream())) return RecordFormat::csv;
  throw FileError(file.name(), "the name must end in .npy or .csv");
}

}  // namespace

void require_point_format(const OutputFile& file) { format_of(file); }

void write_point_records(Context& context, const std::vector<Points>& bodies, OutputFile& file) {
  const RecordFormat format = format_of(file);
  const bool is_far =
      std::ranges::any_of(bodies, [](const Points& points) { return points.origin != Vec3d{}; });
  Index total = 0;
  for (const Points& points : bodies) total += points.size();

  for (std::int32_t body = 0; body < std::ssize(bodies); ++body) {
    const Points& points = bodies[body];
    const std::vector<std::int32_t> numbers(points.size(), body);
    std::vector<Vec3d> far_position;
    std::vector<Vec3d> far_rest;
    const auto places = [&](const char* name, const Buffer<Vec3f>& near, std::vector<Vec3d>& far) {
      if (!is_far) return RecordField::of<float>(name, near);
      far.reserve(near.size());
      for (const Vec3f p : to_host(context, near)) far.push_back(file_position(points.origin, p));
      return RecordField::of<double>(name, host_view(far));
    };
    const Records records{
        .shape = {points.size()},
        .fields = {RecordField::of<std::int32_t>("body", host_view(numbers)),
                   places("position", points.position, far_position),
                   RecordField::of<float>("velocity", points.velocity),
                   RecordField::of<float>("strain", points.strain),
                   RecordField::of<float>("stress", points.stress),
                   RecordField::of<float>("von_mises", points.von_mises),
                   RecordField::of<float>("plastic_strain", points.plastic_strain),
                   RecordField::of<float>("temperature", points.temperature),
                   RecordField::of<std::int32_t>("piece", points.piece),
                   places("rest", points.rest, far_rest),
                   RecordField::of<float>("force", points.force),
                   RecordField::of<float>("volume", points.volume)}};
    if (body == 0) file.write(record_header(format, records.fields, {total}));
    format_records(context, records, format, [&](std::string_view bytes) { file.write(bytes); });
  }
  file.commit();
}

}  // namespace trilume::softbody
