#include "io/mesh/obj/obj_parts.h"

#include <charconv>

#include <fmt/format.h>

#include "core/text.h"

namespace trilume {
namespace {

/// Each line break within a statement follows a backslash, and the two read as one space.
std::string join_lines(std::string_view text) {
  std::string joined;
  for (std::size_t end = text.find_first_of("\r\n"); end != std::string_view::npos;
       end = text.find_first_of("\r\n")) {
    joined.append(trimmed(text.substr(0, text.rfind('\\', end)))).append(" ");
    text = text.substr(std::min(text.size(), text.find_first_not_of("\r\n \t", end)));
  }
  return joined.append(text);
}

/// Drops a last run that has none of the `count` elements, and all if none has a material.
std::vector<ElementRun> finished_runs(std::vector<ElementRun> runs, Index count) {
  if (runs.back().first == count) runs.pop_back();
  if (runs.size() == 1 && runs[0].material < 0) runs.clear();
  return runs;
}

}  // namespace

std::int32_t ObjParts::Names::index_of(const std::string& name, GrowingReservation& room) {
  if (name.empty()) return -1;
  const auto [entry, is_new] = indices.try_emplace(name, static_cast<std::int32_t>(indices.size()));
  if (is_new) {
    room.add(bytes_each + 3 * name.size());
    in_order.push_back(name);
  }
  return entry->second;
}

void ObjParts::add(ObjKeyword keyword, std::string_view text, Index line,
                   const NextElements& next) {
  const std::string name(name_in(join_lines(text)));
  close_part(next.triangle);
  if (keyword == ObjKeyword::object) current_.object = objects_.index_of(name, room_);
  if (keyword == ObjKeyword::group) current_.group = groups_.index_of(name, room_);
  if (keyword == ObjKeyword::material) {
    current_.material = materials_.index_of(name, room_);
    start_run(segment_runs_, next.segment);
    start_run(point_runs_, next.point);
  }
  if (keyword == ObjKeyword::smoothing) current_.smoothing_group = smoothing_group(name, line);
  if (keyword == ObjKeyword::library && !name.empty()) {
    room_.add(2 * sizeof(NameAtLine) + name.size());
    libraries_.push_back({name, line});
  }
}

std::uint32_t ObjParts::smoothing_group(const std::string& text, Index line) {
  const std::string word = lower_case(trimmed(std::string_view(text).substr(0, text.find('#'))));
  if (word.empty() || word == "off") return 0;
  if (word == "on") return 1;
  std::uint32_t group = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, group);
  if (error == std::errc{} && stop == end) return group;
  if (first_bad_smoothing_.line == 0) first_bad_smoothing_ = {text, line};
  return 0;
}

void ObjParts::close_part(Index next_triangle) {
  if (next_triangle == current_.first_triangle) return;
  Part as_previous = current_;
  if (!parts_.empty()) as_previous.first_triangle = parts_.back().first_triangle;
  if (parts_.empty() || as_previous != parts_.back()) {
    room_.add(2 * sizeof(Part));
    parts_.push_back(current_);
  }
  current_.first_triangle = next_triangle;
}

void ObjParts::start_run(std::vector<ElementRun>& runs, Index first) {
  if (runs.back().first == first) {
    runs.pop_back();
  } else {
    room_.add(2 * sizeof(ElementRun));
  }
  if (runs.empty() || runs.back().material != current_.material)
    runs.push_back({first, current_.material});
}

void ObjParts::finish(Context& context, const std::filesystem::path& obj_path, Mesh& mesh) {
  close_part(mesh.triangles.size());
  if (parts_.size() > 1 || (!parts_.empty() && parts_[0] != Part{})) mesh.parts = std::move(parts_);
  mesh.segment_materials = finished_runs(std::move(segment_runs_), mesh.segments.size());
  mesh.point_materials = finished_runs(std::move(point_runs_), mesh.points.size());
  mesh.objects = std::move(objects_.in_order);
  mesh.groups = std::move(groups_.in_order);
  for (const std::string& name : materials_.in_order) mesh.materials.push_back({.name = name});
  if (first_bad_smoothing_.line != 0) {
    context.warn(fmt::format("{}:{}: the smoothing group {} is not a number; it is read as off",
                             printable(obj_path.native()), first_bad_smoothing_.line,
                             excerpt(first_bad_smoothing_.name)));
  }
}

}  // namespace trilume
