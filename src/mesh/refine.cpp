#include "mesh/refine.h"

#include <algorithm>
#include <unordered_map>

#include "core/host_memory.h"
#include "core/math/vec2.h"
#include "core/require.h"
#include "mesh/picked_rows.h"

namespace trilume {
namespace {

auto halfway(auto a, auto b) { return a * 0.5f + b * 0.5f; }

/// The midpoint of two tangents keeps the first one's handedness.
Vec4f halfway(Vec4f a, Vec4f b) {
  return {halfway(a.x, b.x), halfway(a.y, b.y), halfway(a.z, b.z), a.w};
}

/// The values that corners refer to, which gain a midpoint for each edge that is split.
template <class T>
struct Table {
  std::vector<T> values;
  /// For each added value, the indices of the two that it lies between.
  std::vector<Vec2i> ends;
  std::unordered_map<std::uint64_t, std::int32_t> middles;

  std::int32_t between(std::int32_t a, std::int32_t b) {
    if (a == b || a < 0 || b < 0) return std::min(a, b);
    if (a > b) std::swap(a, b);
    const auto [place, is_new] = middles.try_emplace(
        static_cast<std::uint64_t>(a) << 32 | static_cast<std::uint64_t>(b), values.size());
    if (is_new) {
      values.push_back(halfway(values[a], values[b]));
      ends.push_back({a, b});
    }
    return place->second;
  }
};

struct Face {
  Vec3i positions, uvs, normals;
};

class Splitter {
 public:
  Splitter(Context& context, const Mesh& mesh, double longest)
      : positions{to_host(context, mesh.positions)},
        uvs{to_host(context, mesh.uvs)},
        normals{to_host(context, mesh.normals)},
        longest_(longest),
        room_(context) {}

  /// Whether an edge is split depends on that edge alone, so neighbours agree.
  void add(const Face& face) {
    const auto side_length = [&](int side) {
      return length(positions.values[face.positions[side]] -
                    positions.values[face.positions[(side + 1) % 3]]);
    };
    const int from = std::ranges::max({0, 1, 2}, {}, side_length);
    const int to = (from + 1) % 3;
    const Vec3f start = positions.values[face.positions[from]];
    const Vec3f end = positions.values[face.positions[to]];
    const Vec3f middle = halfway(start, end);
    const bool is_too_fine = length(middle - start) < length(end - start) / 4 ||
                             length(end - middle) < length(end - start) / 4;
    if (side_length(from) <= longest_ || is_too_fine) {
      require(std::ssize(faces) < max_mesh_elements,
              "refine: the mesh would have too many triangles");
      // Each face brings about half a position, with its entry in a hash table.
      room_.add(3 * sizeof(Face));
      faces.push_back(face);
      return;
    }
    const std::int32_t position = positions.between(face.positions[from], face.positions[to]);
    const std::int32_t uv = uvs.between(face.uvs[from], face.uvs[to]);
    const std::int32_t normal = normals.between(face.normals[from], face.normals[to]);
    for (const int corner : {to, from}) {
      Face half = face;
      half.positions.set(corner, position);
      half.uvs.set(corner, uv);
      half.normals.set(corner, normal);
      add(half);
    }
  }

  Table<Vec3f> positions;
  Table<Vec2f> uvs;
  Table<Vec3f> normals;
  std::vector<Face> faces;

 private:
  double longest_;
  GrowingReservation room_;
};

/// Adds the midpoints to an array that goes with a table, unless it is empty.
template <class T>
void add_midpoints(Context& context, const std::vector<Vec2i>& ends, Buffer<T>& array) {
  if (array.empty()) return;
  std::vector<T> values = to_host(context, array);
  for (const Vec2i end : ends) values.push_back(halfway(values[end.x], values[end.y]));
  array = to_device(context, values);
}

void extend_to_new_positions(Context& context, const std::vector<Vec2i>& ends, Mesh& mesh) {
  add_midpoints(context, ends, mesh.colors);
  add_midpoints(context, ends, mesh.alphas);
  for (Attribute& attribute : mesh.attributes) {
    std::vector<std::byte> bytes = to_host(context, attribute.values);
    const Index old = mesh.positions.size();
    const Index width = std::ssize(bytes) / old;
    bytes.resize((old + ends.size()) * width);
    for (Index k = 0; k < std::ssize(ends); ++k)
      std::copy_n(&bytes[ends[k].x * width], width, &bytes[(old + k) * width]);
    attribute.values = to_device(context, bytes);
  }
}

}  // namespace

Mesh split_long_edges(Context& context, const Mesh& mesh, double longest) {
  const std::vector<Vec3i> triangles = to_host(context, mesh.triangles);
  const std::vector<Vec3i> uvs = to_host(context, mesh.uv_triangles);
  const std::vector<Vec3i> normals = to_host(context, mesh.normal_triangles);
  constexpr Vec3i none{-1, -1, -1};
  Splitter splitter(context, mesh, longest);
  std::vector<Index> firsts{0};
  std::vector<std::uint32_t> sources;
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    splitter.add({triangles[t], uvs.empty() ? none : uvs[t], normals.empty() ? none : normals[t]});
    firsts.push_back(std::ssize(splitter.faces));
    sources.resize(splitter.faces.size(), static_cast<std::uint32_t>(t));
  }

  Mesh fine = to_device(context, mesh);
  for (Part& part : fine.parts) part.first_triangle = firsts[part.first_triangle];
  extend_to_new_positions(context, splitter.positions.ends, fine);
  add_midpoints(context, splitter.normals.ends, fine.tangents);
  for (Buffer<Vec2f>& set : fine.extra_uvs) add_midpoints(context, splitter.uvs.ends, set);
  pick_face_values(context, fine, to_device(context, sources));
  fine.positions = to_device(context, splitter.positions.values);
  fine.uvs = to_device(context, splitter.uvs.values);
  fine.normals = to_device(context, splitter.normals.values);
  const auto store = [&](Vec3i Face::* field, Buffer<Vec3i>& indices) {
    if (indices.empty()) return;
    std::vector<Vec3i> rows;
    rows.reserve(splitter.faces.size());
    for (const Face& face : splitter.faces) rows.push_back(face.*field);
    indices = to_device(context, rows);
  };
  store(&Face::positions, fine.triangles);
  store(&Face::uvs, fine.uv_triangles);
  store(&Face::normals, fine.normal_triangles);
  return fine;
}

}  // namespace trilume
