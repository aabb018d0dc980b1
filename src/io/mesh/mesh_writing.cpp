#include "io/mesh/mesh_writing.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/host_memory.h"
#include "core/math/srgb.h"
#include "core/span.h"
#include "core/text.h"
#include "io/mesh/mesh_reading.h"
#include "mesh/splats.h"

namespace trilume {
namespace {

/// Converts indices by corner to one for each position, with -1 for a position that has none. The
/// list is empty when the values are in order already, and missing when some position has two
/// different ones.
template <class T>
std::optional<std::vector<std::int32_t>> rows_by_position(const Mesh& mesh, const Buffer<T>& values,
                                                          const Buffer<Vec3i>& indices) {
  const Index count = mesh.positions.size();
  const bool in_order =
      count > 0 && values.size() == count && indices.size() == mesh.triangles.size() &&
      std::equal(indices.data(), indices.data() + indices.size(), mesh.triangles.data());
  if (in_order) return std::vector<std::int32_t>();
  if (indices.empty()) return std::nullopt;
  std::vector<std::int32_t> rows(count, -1);
  for (Index corner = 0; corner < 3 * indices.size(); ++corner) {
    const int c = static_cast<int>(corner % 3);
    std::int32_t& row = rows[mesh.triangles.data()[corner / 3][c]];
    const std::int32_t index = indices.data()[corner / 3][c];
    if (index < 0) continue;
    if (row >= 0 && !(values.data()[row] == values.data()[index])) return std::nullopt;
    row = index;
  }
  return rows;
}

template <class T>
bool are_equal(Span<const T> a, const Buffer<T>& b) {
  return std::ranges::equal(a, Span<const T>(b));
}

/// Returns the scale of the point list that the colours came from, if a reader would find it again.
float color_scale_of(const Mesh& mesh) {
  const float scale = mesh.exact.color_scale;
  const auto shows_scale = [&](Vec3f color) {
    return max_component(color) * scale > (scale > 255 ? 255.0f : 2.0f);
  };
  return scale > 1 && std::ranges::any_of(Span<const Vec3f>(mesh.colors), shows_scale) ? scale : 1;
}

/// Returns the number with the fewest decimals that gives `color` when it is divided by `scale`.
float scaled_color(float color, float scale) {
  if (scale == 1) return color;
  for (const double power : {1.0, 1e1, 1e2, 1e3, 1e4}) {
    const auto rounded = static_cast<float>(round_to_power(double{color} * scale, power));
    if (rounded / scale == color) return rounded;
  }
  return color * scale;
}

/// Whether all of the text is a number that is read as `value`.
bool reads_as(std::string_view text, double value) {
  double read = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), read);
  return error == std::errc{} && stop == text.data() + text.size() && read == value;
}

/// Returns what `value` lacks of the number, which without a text is its shortest decimal. `long
/// double` holds any 64-bit integer.
double remainder_of(std::string_view text, double value) {
  if (!std::isnormal(value)) return 0;
  NumberText shortest;
  if (text.empty())
    text = {shortest.data(),
            std::to_chars(shortest.data(), shortest.data() + shortest.size(), value).ptr};
  long double whole = value;
  std::from_chars(text.data(), text.data() + text.size(), whole);
  return static_cast<double>(whole - value);
}

}  // namespace

std::string as_header_word(const std::string& name, std::string_view format,
                           WarningList& warnings) {
  std::string word = name.empty() ? "_" : name;
  std::ranges::replace_if(word, [](unsigned char c) { return c <= ' '; }, '_');
  // In PCD, one starts a comment and the other means padding.
  if (format == "PCD" && (word.starts_with('#') || word == "_")) word.insert(0, 1, '_');
  if (word != name)
    warnings.add("name", fmt::format("{} cannot hold the name {}, so it is written as {}", format,
                                     excerpt(name), excerpt(word)));
  return word;
}

bool are_bytes(Span<const float> values) {
  return std::ranges::all_of(values,
                             [](float x) { return static_cast<float>(to_byte(x)) / 255 == x; });
}

VertexTable::VertexTable(Context& context, const Mesh& mesh, const BakedColors& baked, Style style,
                         bool with_uvs)
    : mesh_(mesh), style_(style) {
  const bool is_list = style == Style::list;
  using Names = std::initializer_list<const char*>;
  const auto add = [&](Names names, ScalarType type) {
    for (const char* name : names) fields_.push_back({name, type});
  };
  const auto add_vectors = [&](Names names, const SavedVectors& values,
                               std::optional<std::vector<std::int32_t>> rows) {
    if (!rows) return false;
    vectors_.push_back(
        {values, std::move(*rows), is_list ? ScalarType::float64 : values.type(context)});
    add(names, vectors_.back().type);
    return true;
  };
  add_vectors({"x", "y", "z"}, SavedVectors::positions(mesh), std::vector<std::int32_t>());
  const Names short_names{"nx", "ny", "nz"};
  const Names long_names{"normal_x", "normal_y", "normal_z"};
  has_normals_ =
      add_vectors(style == Style::pcd ? long_names : short_names, SavedVectors::normals(mesh),
                  rows_by_position(mesh, mesh.normals, mesh.normal_triangles));
  has_uvs_ = with_uvs && add_vectors({is_list ? "texture_u" : "s", is_list ? "texture_v" : "t"},
                                     SavedVectors::uvs(mesh),
                                     rows_by_position(mesh, mesh.uvs, mesh.uv_triangles));
  add_colors(context, baked);
  for (const Attribute& attribute : mesh.attributes) {
    fields_.push_back({attribute.name, attribute.type});
    const auto kept = mesh.exact.attributes.find(attribute.name);
    const bool is_long = kept != mesh.exact.attributes.end() &&
                         attribute.type == ScalarType::float64 &&
                         kept->second.size() == mesh.positions.size();
    texts_.push_back(is_long ? kept->second.data() : nullptr);
    if (texts_.back() == nullptr || is_list) continue;
    split_attributes_.push_back(attribute.name);
    fields_.push_back({attribute.name + "_remainder", ScalarType::float64});
  }
}

void VertexTable::add_colors(Context& context, const BakedColors& baked) {
  if (baked.colors.empty()) return;
  // What a reader will derive from the attributes is not written twice.
  Context host = make_host_context(context, context.threads());
  if (style_ == Style::ply && baked.alphas.empty() &&
      are_equal(baked.colors, splat_colors(host, mesh_)))
    return;
  colors_ = baked.colors;
  if (const Attribute* alpha = find_alpha(mesh_)) {
    keeps_alphas_ = baked.alphas.empty() || are_equal(baked.alphas, opacities_in(host, *alpha));
  } else if (std::ranges::any_of(baked.alphas, [](float opacity) { return opacity != 1; })) {
    alphas_ = baked.alphas;
  }
  if (style_ == Style::pcd)
    return fields_.push_back({alphas_.empty() ? "rgb" : "rgba", ScalarType::uint32});
  byte_colors_ =
      style_ == Style::ply && are_bytes({&colors_[0].x, 3 * colors_.size()}) && are_bytes(alphas_);
  color_scale_ = style_ == Style::list ? color_scale_of(mesh_) : 1;
  const ScalarType type = byte_colors_ ? ScalarType::uint8 : ScalarType::float32;
  for (const char* name : {"red", "green", "blue"}) fields_.push_back({name, type});
  if (!alphas_.empty()) fields_.push_back({"alpha", type});
}

std::uint32_t VertexTable::packed_color(Index row) const {
  std::uint32_t packed = alphas_.empty() ? UINT8_MAX : to_byte(alphas_[row]);
  for (int channel = 0; channel < 3; ++channel)
    packed = packed << 8 | to_byte(colors_[row][channel]);
  return packed;
}

template <bool Binary, class Put>
void VertexTable::put_row(Index row, const Put& put) const {
  for (const Vectors& vectors : vectors_) {
    put_vector<Binary>(vectors.values, vectors.type, vectors.rows.empty() ? row : vectors.rows[row],
                       put);
  }
  const auto put_color = [&](float value) {
    byte_colors_ ? put(to_byte(value)) : put(scaled_color(value, color_scale_));
  };
  if (!colors_.empty() && style_ == Style::pcd) {
    put(packed_color(row));
  } else if (!colors_.empty()) {
    for (int channel = 0; channel < 3; ++channel) put_color(colors_[row][channel]);
    if (!alphas_.empty()) put_color(alphas_[row]);
  }
  for (std::size_t i = 0; i < texts_.size(); ++i) put_attribute(i, row, put);
}

template <class Put>
void VertexTable::put_attribute(std::size_t attribute, Index row, const Put& put) const {
  const Attribute& source = mesh_.attributes[attribute];
  if (texts_[attribute] == nullptr) return put_value(source, row, put);
  const auto value =
      load_as<double>(reinterpret_cast<const char*>(source.values.data()) + row * sizeof(double));
  const NumberText& padded = texts_[attribute][row];
  const std::string_view text(padded.begin(), std::ranges::find(padded, '\0'));
  const bool is_current = reads_as(text, value);
  if (is_current && style_ == Style::list) return put(text);
  put(value);
  if (style_ != Style::list) put(remainder_of(is_current ? text : "", value));
}

void VertexTable::write(SectionWriter& sections, char delimiter) const {
  const auto append_binary = [&](std::string& bytes, Index row) {
    put_row<true>(row, [&]<class T>(T value) {
      if constexpr (std::is_arithmetic_v<T>) append_bytes(bytes, value);
    });
  };
  if (delimiter == 0) return sections.write(mesh_.positions.size(), append_binary);
  sections.write(mesh_.positions.size(), [&](std::string& text, Index row) {
    put_row<false>(row, [&]<class T>(T value) {
      if constexpr (std::is_arithmetic_v<T>) {
        append_number(text, value);
      } else {
        text += value;
      }
      text += delimiter;
    });
    text.back() = '\n';
  });
}

void VertexTable::warn_of_remainders(const OutputFile& file, WarningList& warnings) const {
  for (const std::string& name : split_attributes_) {
    warnings.add("digits",
                 at_line(file.name(), 0,
                         fmt::format("a double cannot hold all the digits of {}, so it is rounded, "
                                     "and {} has the rest; CSV keeps it whole",
                                     excerpt(name), excerpt(name + "_remainder"))));
  }
}

const Attribute* find_intensity(const Mesh& mesh) {
  const auto found = std::ranges::find_if(mesh.attributes, [](const Attribute& attribute) {
    return lower_case(attribute.name) == "intensity";
  });
  return found == mesh.attributes.end() ? nullptr : &*found;
}

void warn_of_losses(const Context& context, const Mesh& mesh, const OutputFile& file,
                    FormatFeatures holds) {
  std::vector<std::string> lost;
  if (!holds.triangles && !mesh.triangles.empty()) lost.emplace_back("faces");
  if (!holds.normals && !mesh.normals.empty()) lost.emplace_back("normals");
  if (!holds.uvs && !mesh.uvs.empty()) lost.emplace_back("texture coordinates");
  if (!mesh.extra_uvs.empty() && holds.uvs)
    lost.emplace_back("further sets of texture coordinates");
  if (!mesh.tangents.empty()) lost.emplace_back("tangents");
  if (!holds.colors && !mesh.colors.empty()) lost.emplace_back("colours");
  if (holds.rounds_colors && !mesh.colors.empty() &&
      !are_bytes({&mesh.colors.data()->x, 3 * mesh.colors.size()}))
    lost.emplace_back("colours' precision beyond 8 bits");
  const auto is_clear = [](float alpha) { return alpha < 1; };
  if (!holds.alphas && std::ranges::any_of(Span<const float>(mesh.alphas), is_clear))
    lost.emplace_back("vertex alpha");
  if (!holds.face_colors && !mesh.face_colors.empty()) lost.emplace_back("face colours");
  const auto lose_attributes = [&](std::string_view kind,
                                   const std::vector<Attribute>& attributes) {
    std::vector<std::string> names;
    for (const Attribute& attribute : attributes) {
      const bool is_kept = (holds.intensity && &attribute == find_intensity(mesh)) ||
                           (holds.alphas && !mesh.alphas.empty() && &attribute == find_alpha(mesh));
      if (!is_kept) names.push_back(excerpt(attribute.name));
    }
    if (!names.empty()) lost.push_back(fmt::format("{} ({})", kind, short_list(std::move(names))));
  };
  if (!holds.attributes) lose_attributes("attributes", mesh.attributes);
  if (!holds.face_attributes) lose_attributes("face attributes", mesh.face_attributes);
  if (!holds.segments && !mesh.segments.empty()) lost.emplace_back("lines");
  if (holds.triangles && !holds.parts && !mesh.triangles.empty() && !mesh.points.empty())
    lost.emplace_back("single points");
  if (!holds.parts && !holds.materials && !mesh.materials.empty())
    lost.emplace_back(holds.material_colors
                          ? "materials (other than their base colours and textures)"
                          : "materials");
  if (!holds.parts && (mesh.objects.size() > 1 || mesh.groups.size() > 1))
    lost.emplace_back("objects and groups");
  if (lost.empty()) return;
  context.warn(fmt::format("{}: this format does not keep the mesh's {}",
                           printable(file.name().native()), fmt::join(lost, ", ")));
}

}  // namespace trilume
