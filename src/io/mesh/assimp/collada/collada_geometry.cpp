#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>

#include "io/mesh/assimp/collada/collada_document.h"

namespace trilume {
namespace {

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

Index count_words(std::string_view text) {
  Index count = 0;
  char before = ' ';
  for (const char c : text) count += is_space(std::exchange(before, c)) && !is_space(c) ? 1 : 0;
  return count;
}

/// assimp believes the counts of a source, and reads past the end of its numbers.
void require_whole_source(const ColladaDocument& document, pugi::xml_node source) {
  const pugi::xml_node array = source.child("float_array");
  const pugi::xml_node accessor = source.child("technique_common").child("accessor");
  if (array.empty() || accessor.empty()) return;
  const Index numbers = count_words(array.child_value());
  set_attribute(array, "count", std::to_string(numbers));
  // Ids may repeat between geometries, and some writers misspell this one.
  set_attribute(array, "id", fmt::format("array{}", array.offset_debug()));
  set_attribute(accessor, "source", fmt::format("#array{}", array.offset_debug()));
  const Index stride = accessor.attribute("stride").as_int(1);
  const Index offset = accessor.attribute("offset").as_int();
  if ((stride < 1 && numbers > 0) || offset < 0)
    document.refuse(accessor, "the stride or the offset is too small");
  const Index rows = numbers > offset ? (numbers - offset) / stride : 0;
  set_attribute(accessor, "count", std::to_string(rows));
}

/// Returns how many indices each corner of a primitive has.
Index corner_width(pugi::xml_node primitive) {
  Index width = 1;
  for (const pugi::xml_node input : primitive.children("input"))
    width = std::max<Index>(width, Index{input.attribute("offset").as_uint()} + 1);
  return width;
}

/// A polygon's corners, each with its indices as text and its position.
struct RingCorner {
  std::string indices;
  Vec3d position;
};
using Ring = std::vector<RingCorner>;

Ring ring_of(const ColladaDocument& document, pugi::xml_node list, pugi::xml_node primitive,
             const std::vector<double>& positions) {
  const std::vector<double> indices = document.numbers(list, list.child_value());
  const std::size_t width = corner_width(primitive);
  const std::size_t offset = primitive.find_child_by_attribute("input", "semantic", "VERTEX")
                                 .attribute("offset")
                                 .as_uint();
  const std::size_t count = positions.size() / 3;
  Ring ring;
  for (std::size_t at = 0; at + width <= indices.size(); at += width) {
    if (indices[at + offset] < 0 || indices[at + offset] >= static_cast<double>(count))
      document.refuse(list, "an index is out of range");
    const double* p = &positions[3 * static_cast<std::size_t>(indices[at + offset])];
    RingCorner& corner = ring.emplace_back(RingCorner{"", {p[0], p[1], p[2]}});
    for (std::size_t k = 0; k < width; ++k) corner.indices += fmt::format("{} ", indices[at + k]);
  }
  return ring;
}

Vec3d area_vector(const Ring& ring) {
  Vec3d sum{};
  for (std::size_t i = 2; i < ring.size(); ++i)
    sum += cross(ring[i - 1].position - ring[0].position, ring[i].position - ring[0].position);
  return sum;
}

/// Whether the segment from a to b crosses a side of a ring, seen along `normal`.
bool crosses(const Ring& ring, Vec3d a, Vec3d b, Vec3d normal) {
  const auto side = [&](Vec3d p, Vec3d q, Vec3d r) { return dot(cross(q - p, r - p), normal); };
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Vec3d c = ring[i].position;
    const Vec3d d = ring[(i + 1) % ring.size()].position;
    if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0) return true;
  }
  return false;
}

/// Whether a point lies within the angle that a ring has at one of its corners.
bool faces(const Ring& ring, std::size_t corner, Vec3d point, Vec3d normal) {
  const Vec3d at = ring[corner].position;
  const Vec3d in = at - ring[(corner + ring.size() - 1) % ring.size()].position;
  const Vec3d out = ring[(corner + 1) % ring.size()].position - at;
  const bool is_left_of_in = dot(cross(in, point - at), normal) > 0;
  const bool is_left_of_out = dot(cross(out, point - at), normal) > 0;
  return dot(cross(in, out), normal) > 0 ? is_left_of_in && is_left_of_out
                                         : is_left_of_in || is_left_of_out;
}

/// Joins holes to an outline by slits. The hole that reaches farthest along an axis goes first,
/// from its farthest corner, so that no other hole is in the way (Eberly, "Triangulation by Ear
/// Clipping").
void join_holes(Ring& outline, std::vector<Ring> holes) {
  const Vec3d normal = area_vector(outline);
  const Vec3d axis =
      cross(normal, std::fabs(normal.x) > std::fabs(normal.y) ? Vec3d{0, 1, 0} : Vec3d{1, 0, 0});
  const auto reach = [&](const RingCorner& corner) { return dot(corner.position, axis); };
  for (Ring& hole : holes) {
    if (dot(area_vector(hole), normal) > 0) std::ranges::reverse(hole);
    std::ranges::rotate(hole, std::ranges::max_element(hole, {}, reach));
  }
  std::ranges::stable_sort(holes, std::greater(), [&](const Ring& hole) { return reach(hole[0]); });
  for (Ring& hole : holes) {
    const Vec3d from = hole[0].position;
    std::vector<std::pair<double, std::size_t>> candidates;
    for (std::size_t i = 0; i < outline.size(); ++i) {
      if (reach(outline[i]) >= reach(hole[0]) && faces(outline, i, from, normal))
        candidates.emplace_back(length(outline[i].position - from), i);
    }
    std::ranges::sort(candidates);
    const auto visible = std::ranges::find_if(candidates, [&](const auto& candidate) {
      return !crosses(outline, from, outline[candidate.second].position, normal);
    });
    const std::size_t corner = visible == candidates.end() ? 0 : visible->second;
    hole.insert(hole.end(), {hole[0], outline[corner]});
    outline.insert(outline.begin() + static_cast<Index>(corner) + 1, hole.begin(), hole.end());
  }
}

/// assimp refuses a polygon with holes, so it becomes one with slits.
void cut_slits(const ColladaDocument& document, pugi::xml_node primitive,
               const std::vector<double>& positions) {
  constexpr std::size_t most_corners = 4096;
  for (pugi::xml_node polygon : descendants(primitive, "ph")) {
    Ring outline = ring_of(document, polygon.child("p"), primitive, positions);
    std::vector<Ring> holes;
    std::size_t corners = outline.size();
    for (const pugi::xml_node hole : polygon.children("h")) {
      Ring ring = ring_of(document, hole, primitive, positions);
      corners += ring.size();
      if (ring.size() > 2) holes.push_back(std::move(ring));
    }
    if (corners > most_corners)
      document.refuse(polygon, "a polygon with holes may have at most 4,096 corners");
    if (outline.size() > 2) join_holes(outline, std::move(holes));
    std::string text;
    for (const RingCorner& corner : outline) text += corner.indices;
    polygon.remove_children();
    polygon.set_name("p");
    polygon.text().set(text.c_str());
  }
}

/// Numbers a primitive's sets of texture coordinates and colours from 0, since assimp has room for
/// only the first eight numbers.
void renumber_sets(pugi::xml_node primitive) {
  std::map<std::string_view, int> counts;
  for (pugi::xml_node input : primitive.children("input")) {
    const std::string_view semantic = input.attribute("semantic").value();
    if (semantic != "TEXCOORD" && semantic != "COLOR") continue;
    set_attribute(input, "file_set", input.attribute("set").value());
    set_attribute(input, "set", std::to_string(counts[semantic]++));
  }
}

/// assimp takes a corner's width from the inputs that it knows, so those past them need a stand-in.
void keep_corner_width(pugi::xml_node primitive) {
  pugi::xml_node vertex = primitive.find_child_by_attribute("input", "semantic", "VERTEX");
  if (vertex.empty()) return;
  set_attribute(primitive.insert_copy_before(vertex, vertex), "offset",
                std::to_string(corner_width(primitive) - 1));
}

/// Writers often get the count wrong, or split the indices between several lists.
void recount(pugi::xml_node primitive) {
  const std::string_view kind = primitive.name();
  if (kind != "triangles" && kind != "lines" && kind != "polylist") {
    const auto lists = primitive.children("p");
    set_attribute(primitive, "count", std::to_string(std::distance(lists.begin(), lists.end())));
    return;
  }
  const pugi::xml_node first = primitive.child("p");
  if (!first.next_sibling("p").empty()) {
    std::string text = first.child_value();
    for (pugi::xml_node next; !(next = first.next_sibling("p")).empty();) {
      text.append(" ").append(next.child_value());
      primitive.remove_child(next);
    }
    first.text().set(text.c_str());
  }
  const Index count = kind == "polylist" ? count_words(primitive.child_value("vcount"))
                                         : count_words(first.child_value()) /
                                               corner_width(primitive) / (kind == "lines" ? 2 : 3);
  set_attribute(primitive, "count", std::to_string(count));
}

pugi::xml_node position_source(const ColladaDocument& document, pugi::xml_node geometry) {
  return document.source(geometry.child("mesh").child("vertices"), "POSITION");
}

}  // namespace

std::vector<pugi::xml_node> primitives_of(pugi::xml_node geometry) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips"});
  std::vector<pugi::xml_node> primitives;
  for (const pugi::xml_node child : geometry.child("mesh")) {
    if (std::ranges::count(kinds, child.name()) > 0) primitives.push_back(child);
  }
  return primitives;
}

void rewrite_geometry(const ColladaDocument& document, pugi::xml_node geometry) {
  pugi::xml_node mesh = geometry.child("mesh");
  for (const pugi::xml_node source : mesh.children("source"))
    require_whole_source(document, source);
  while (mesh.remove_child("extra") || mesh.child("vertices").remove_child("extra")) {
  }
  std::vector<double> positions;
  for (pugi::xml_node primitive : primitives_of(geometry)) {
    while (primitive.remove_child("extra")) {
    }
    if (!primitive.child("ph").empty()) {
      if (positions.empty()) positions = document.rows(position_source(document, geometry), 3);
      cut_slits(document, primitive, positions);
    }
    renumber_sets(primitive);
    keep_corner_width(primitive);
    recount(primitive);
    if (primitive.attribute("count").as_llong() == 0) mesh.remove_child(primitive);
  }
}

void add_index_marker(const ColladaDocument& document, pugi::xml_node geometry) {
  const std::size_t count = document.rows(position_source(document, geometry), 3).size() / 3;
  std::string numbers;
  for (std::size_t i = 0; i < count; ++i) {
    fmt::format_to(std::back_inserter(numbers), "{} {} 0 {} ", i % (1U << index_marker_bits),
                   i >> index_marker_bits, index_marker_alpha);
  }
  const Index id = geometry.offset_debug();
  const std::string source = fmt::format(
      R"(<source id="marker{0}"><float_array id="markers{0}" count="{1}">{2}</float_array>)"
      R"(<technique_common><accessor source="#markers{0}" count="{3}" stride="4">)"
      R"(<param name="R" type="float"/><param name="G" type="float"/><param name="B" type="float"/>)"
      R"(<param name="A" type="float"/></accessor></technique_common></source>)",
      id, 4 * count, numbers, count);
  pugi::xml_document added;
  added.load_string(source.c_str());
  geometry.child("mesh").prepend_copy(added.first_child());
  const pugi::xml_node input = geometry.child("mesh").child("vertices").append_child("input");
  set_attribute(input, "semantic", "COLOR");
  set_attribute(input, "source", fmt::format("#marker{}", id));
  set_attribute(input, "set", "7");
}

}  // namespace trilume
