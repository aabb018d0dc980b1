#include "io/mesh/gltf/write/vertices.h"

#include <algorithm>
#include <numeric>

#include "trilume/mesh/normals.h"

#include "core/cpu/threads.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/corners.h"
#include "mesh/duplicates.h"

namespace trilume::gltf_writing {
namespace {

constexpr Index max_sharing_primitives = 16;

template <class T>
Buffer<T> filled(Context& context, Index count, T value) {
  Buffer<T> values(context, count);
  std::fill_n(values.data(), count, value);
  return values;
}

View<const std::int32_t> on_cpu(Span<const std::int32_t> keys) {
  return {keys.data(), keys.size(), Device::cpu()};
}

/// Returns, for each corner, a number that is equal only for triangles of one colour.
Buffer<std::int32_t> face_color_keys(Context& context, Span<const Vec4f> colors) {
  Buffer<Vec3f> opaque(context, colors.size());
  std::ranges::transform(colors, opaque.data(), [](Vec4f c) { return Vec3f{c.x, c.y, c.z}; });
  const Buffer<std::uint32_t> firsts = first_equal_points(context, opaque);
  Buffer<std::int32_t> keys(context, 3 * colors.size());
  for (Index i = 0; i < colors.size(); ++i) {
    const Index first = firsts.data()[i];
    std::fill_n(keys.data() + 3 * i, 3,
                static_cast<std::int32_t>(colors[first].w == colors[i].w ? first : i));
  }
  return keys;
}

struct UsedRange {
  Index first;
  Index end;
  std::size_t primitive;
};

UsedRange used_range(const Vertices& vertices, const Primitive& primitive, std::size_t number) {
  const std::int32_t* indices = vertices.indices(primitive);
  if (indices == nullptr) return {0, vertices.count(), number};
  std::int32_t least = indices[0];
  std::int32_t most = least;
  for (const std::int32_t index : Span(indices, primitive.corners())) {
    least = std::min(least, index);
    most = std::max(most, index);
  }
  return {least, most + Index{1}, number};
}

/// Lists the vertices of a primitive in their order of first use. `places` is negative for all of
/// them, and becomes -2.
VertexSet own_vertices(Context& context, Span<const std::int32_t> corners,
                       Span<std::int32_t> places) {
  VertexSet set{.indices = Buffer<std::int32_t>(context, corners.size())};
  for (Index i = 0; i < corners.size(); ++i) {
    std::int32_t& place = places[corners[i]];
    if (place < 0) place = static_cast<std::int32_t>(set.count++);
    set.indices.data()[i] = place;
  }
  set.listed = Buffer<std::int32_t>(context, set.count);
  for (Index i = 0; i < corners.size(); ++i) set.listed.data()[set.indices.data()[i]] = corners[i];
  for (const std::int32_t vertex : Span<const std::int32_t>(set.listed)) places[vertex] = -2;
  return set;
}

}  // namespace

Vertices::Vertices(Context& context, const ModelMesh& source,
                   const std::vector<Primitive>& primitives)
    : mesh_(*source.mesh),
      count_(mesh_.positions.size()),
      normals_(mesh_.normals),
      uv_keys_(index_fields(mesh_.uv_triangles)),
      normal_keys_(index_fields(mesh_.normal_triangles)) {
  choose_normals(context, source, primitives);
  if (!shares_indices(primitives)) split_seams(context);
}

const std::int32_t* Vertices::indices(const Primitive& primitive) const {
  if (positions_.empty()) return position_indices(mesh_, primitive);
  const std::int32_t* all = primitive.mode == PrimitiveMode::triangles
                                ? index_fields(triangle_indices_).data()
                            : primitive.mode == PrimitiveMode::lines ? segment_indices_.data()
                                                                     : point_indices_.data();
  return all + primitive.first * primitive.corners_each();
}

Vec3f Vertices::face_normal(Index vertex) const {
  if (triangle(vertex) < 0) return {};
  const Vec3i corners = mesh_.triangles.data()[triangle(vertex)];
  return cast<float>(normalized(corners_of<double>(mesh_.positions, corners).area_vector()));
}

void Vertices::choose_normals(Context& context, const ModelMesh& source,
                              const std::vector<Primitive>& primitives) {
  if (needs_smooth_normals(source) && !mesh_.triangles.empty()) {
    made_normals_ = corner_normals(context, mesh_);
    made_normal_keys_ = first_equal_points(context, made_normals_);
    normals_ = made_normals_;
    normal_keys_ = index_fields(std::as_const(made_normal_keys_));
    return;
  }
  const Span<const std::int32_t> given = normal_keys_;
  const bool all_usable = std::ranges::all_of(normals_, [](Vec3f n) { return is_usable(n); });
  for (const Primitive& primitive : primitives) {
    if (primitive.mode != PrimitiveMode::triangles || !primitive.has.normals) continue;
    for (Index i = 3 * primitive.first; i < 3 * primitive.end; ++i) {
      if (given[i] >= 0 && (all_usable || is_usable(normals_[given[i]]))) continue;
      if (made_normal_keys_.empty()) {
        made_normal_keys_ = Buffer<std::uint32_t>(context, given.size());
        std::ranges::copy(given, index_fields(made_normal_keys_).data());
        normal_keys_ = index_fields(std::as_const(made_normal_keys_));
      }
      made_normal_keys_.data()[i] = static_cast<std::uint32_t>(-2 - i / 3);
    }
  }
}

bool Vertices::shares_indices(const std::vector<Primitive>& primitives) const {
  if (mesh_.colors.empty() && !mesh_.face_colors.empty()) return false;
  return std::ranges::all_of(primitives, [&](const Primitive& primitive) {
    const auto are_the_positions = [&](Span<const std::int32_t> keys) {
      const std::int32_t* positions = position_indices(mesh_, primitive);
      return std::equal(positions, positions + primitive.corners(), &keys[3 * primitive.first]);
    };
    return primitive.mode != PrimitiveMode::triangles ||
           ((!primitive.has.uvs || are_the_positions(uv_keys_)) &&
            (!primitive.has.normals || are_the_positions(normal_keys_)));
  });
}

Buffer<std::uint32_t> Vertices::first_equal_vertices(Context& context) const {
  Buffer<std::uint32_t> firsts =
      first_equal_keys(context, mesh_.positions.size(), index_fields(mesh_.triangles),
                       on_cpu(uv_keys_), on_cpu(normal_keys_));
  if (!mesh_.colors.empty() || mesh_.face_colors.empty()) return firsts;
  return first_equal_keys(context, firsts.size(), index_fields(std::as_const(firsts)),
                          face_color_keys(context, mesh_.face_colors), {});
}

void Vertices::split_seams(Context& context) {
  const Span<const std::int32_t> corners = index_fields(mesh_.triangles);
  Buffer<std::uint32_t> firsts = first_equal_vertices(context);

  // This is a counting sort of the distinct corners by their positions.
  Buffer<std::uint32_t> starts = filled<std::uint32_t>(context, mesh_.positions.size(), 0);
  const Span<std::uint32_t> next = starts;
  const Span<std::uint32_t> vertex_at = firsts;
  for (Index i = 0; i < corners.size(); ++i) next[corners[i]] += vertex_at[i] == i ? 1 : 0;
  count_ = 0;
  for (std::uint32_t& start : next)
    count_ += std::max(std::exchange(start, static_cast<std::uint32_t>(count_)), 1U);
  require(count_ <= max_mesh_elements, "a mesh needs {} vertices in glTF, and the limit is {}",
          count_, max_mesh_elements);

  const bool has_seams = count_ > next.size();
  if (has_seams) {
    positions_ = Buffer<std::int32_t>(context, count_);
    for (Index i = 0; i < next.size(); ++i) {
      const Index end = i + 1 < next.size() ? next[i + 1] : count_;
      std::fill(positions_.data() + next[i], positions_.data() + end, static_cast<std::int32_t>(i));
    }
    const auto renumbered = [&](Span<const std::int32_t> given) {
      Buffer<std::int32_t> result(context, given.size());
      std::ranges::transform(given, result.data(),
                             [&](std::int32_t i) { return static_cast<std::int32_t>(next[i]); });
      return result;
    };
    segment_indices_ = renumbered(index_fields(mesh_.segments));
    point_indices_ = renumbered(mesh_.points);
  }
  corners_ = filled<std::uint32_t>(context, count_, 0);
  for (Index i = 0; i < corners.size(); ++i) {
    const bool is_new = vertex_at[i] == i;
    vertex_at[i] = is_new ? next[corners[i]]++ : vertex_at[vertex_at[i]];
    if (is_new) corners_.data()[vertex_at[i]] = static_cast<std::uint32_t>(i + 1);
  }
  if (has_seams) triangle_indices_ = std::move(firsts);
}

VertexSets share_vertices(Context& context, const Vertices& vertices,
                          const std::vector<Primitive>& primitives) {
  VertexSets result{.of_primitive = std::vector<std::size_t>(primitives.size())};
  std::vector<UsedRange> ranges{{0, vertices.count(), 0}};
  if (primitives.size() != 1) {
    ranges.resize(primitives.size());
    parallel_for(context, std::ssize(ranges), 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) ranges[i] = used_range(vertices, primitives[i], i);
    });
    std::ranges::stable_sort(ranges, {}, &UsedRange::first);
  }
  Buffer<std::int32_t> places;
  for (auto from = ranges.begin(), to = from; from != ranges.end(); from = to) {
    for (Index reach = from->end; to != ranges.end() && to->first < reach; ++to)
      reach = std::max(reach, to->end);
    const Index first = from == ranges.begin() ? 0 : from->first;
    const Index end = to == ranges.end() ? vertices.count() : to->first;
    const Primitive& leader = primitives[from->primitive];
    const bool is_shared =
        to - from <= max_sharing_primitives && std::all_of(from, to, [&](const UsedRange& range) {
          const Primitive& other = primitives[range.primitive];
          return other.piece == leader.piece && other.has == leader.has;
        });
    if (is_shared) {
      result.sets.push_back({.first = first, .count = end - first});
    } else if (places.empty()) {
      places = filled<std::int32_t>(context, vertices.count(), -1);
    }
    for (auto range = from; range != to; ++range) {
      const Primitive& primitive = primitives[range->primitive];
      if (!is_shared) {
        result.sets.push_back(
            own_vertices(context, {vertices.indices(primitive), primitive.corners()}, places));
      }
      result.of_primitive[range->primitive] = result.sets.size() - 1;
    }
    if (!is_shared && std::count(places.data() + first, places.data() + end, -1) > 0)
      result.drops_positions = true;
  }
  return result;
}

}  // namespace trilume::gltf_writing
