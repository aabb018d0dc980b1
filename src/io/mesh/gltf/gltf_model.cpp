#include "io/mesh/gltf/gltf_model.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <deque>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "trilume/core/error.h"

#include "core/function_ref.h"
#include "core/text.h"
#include "core/warning_list.h"
#include "io/text/nesting.h"
#include "io/text/scalars.h"
#include "io/text/whole_text.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* specular_glossiness = "KHR_materials_pbrSpecularGlossiness";
constexpr const char* texture_transform = "KHR_texture_transform";

const Json no_items = Json::array();
const tinygltf::Value no_value;

[[noreturn]] void fail(const InputFile& file, const std::string& cause) {
  throw ParseError(file.name(), 0, cause);
}

/// Returns the JSON chunk of a GLB file, and checks the file's declared lengths.
std::string_view json_chunk(const InputFile& file, std::string_view bytes) {
  constexpr std::size_t start = 20;
  if (bytes.size() < start) fail(file, "the file ends within its GLB header");
  const auto word = [&](std::size_t offset) -> std::size_t {
    return load_as<std::uint32_t>(&bytes[offset]);
  };
  if (word(4) != 2)
    fail(file, fmt::format("byte 4: this is GLB version {}, and only 2 can be read", word(4)));
  const std::size_t json_end = start + word(12);
  const bool has_data = json_end + 8 <= std::min(bytes.size(), word(8));
  const std::size_t declared =
      std::max(word(8), has_data ? json_end + 8 + word(json_end) : json_end);
  if (declared > bytes.size()) {
    fail(file, fmt::format("the header declares {} bytes, but the file ends at byte {}", declared,
                           bytes.size()));
  }
  return bytes.substr(start, word(12));
}

void check_transform(const InputFile& file, const Json& node) {
  for (const auto& [key, size] :
       {std::pair{"translation", 3U}, {"scale", 3U}, {"rotation", 4U}, {"matrix", 16U}}) {
    if (node.contains(key) && node[key].get<std::vector<double>>().size() != size) {
      fail(file, fmt::format("a node's {} must have {} numbers", key, size));
    }
  }
}

/// Parses and validates the JSON first, because tinygltf trusts some indices, and passes over
/// values of the wrong type.
Json check_json(const InputFile& file, std::string_view text) {
  require_shallow_json(file.name(), text);
  Json root;
  try {
    root = Json::parse(text);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte == 0 ? 0 : error.byte - 1);
    throw ParseError(
        file.name(), 1 + std::ranges::count(before, '\n'),
        fmt::format("the JSON is malformed at {}", before.size() == text.size()
                                                       ? "its end"
                                                       : excerpt(text.substr(before.size(), 20))));
  }
  const auto list = [](const Json& object, const char* key) -> const Json& {
    return object.contains(key) ? object[key] : no_items;
  };
  if (!root.value("/asset/version"_json_pointer, std::string()).starts_with('2'))
    fail(file, "only glTF version 2 can be read");
  for (const Json& name : list(root, "extensionsRequired")) {
    if (name != "KHR_mesh_quantization" && name != "KHR_materials_unlit" &&
        name != specular_glossiness && name != texture_transform) {
      fail(file, fmt::format("the file requires the extension {}, which is not supported",
                             excerpt(name.get<std::string>())));
    }
  }
  const auto require_index = [&](const Json& index, const char* into) {
    if (index.is_number_unsigned() && index < list(root, into).size()) return;
    fail(file, fmt::format("{} is not an index into the {} {}", excerpt(index.dump()),
                           list(root, into).size(), into));
  };
  for (const Json& node : list(root, "nodes")) {
    check_transform(file, node);
    if (node.contains("mesh")) require_index(node["mesh"], "meshes");
    for (const Json& child : list(node, "children")) require_index(child, "nodes");
  }
  for (const Json& accessor : list(root, "accessors")) {
    if (accessor.contains("bufferView")) require_index(accessor["bufferView"], "bufferViews");
  }
  for (const Json& view : list(root, "bufferViews")) {
    require_index(view.at("buffer"), "buffers");
    const double end = view.value("byteOffset", 0.0) + view.at("byteLength").get<double>();
    if (end > root["buffers"][view["buffer"].get<std::size_t>()].at("byteLength").get<double>()) {
      fail(file, "a buffer view reaches past the end of its buffer");
    }
  }
  for (const Json& mesh : list(root, "meshes")) {
    for (const Json& primitive : list(mesh, "primitives")) {
      for (const Json& accessor : primitive.at("attributes")) require_index(accessor, "accessors");
      for (const Json& target : list(primitive, "targets")) {
        for (const Json& accessor : target) require_index(accessor, "accessors");
      }
      if (!primitive.contains("indices")) continue;
      require_index(primitive["indices"], "accessors");
      if (!root["accessors"][primitive["indices"].get<std::size_t>()].contains("bufferView")) {
        fail(file, "a primitive's indices have no buffer view");
      }
    }
  }
  return root;
}

bool keep_encoded(tinygltf::Image* image, int, std::string*, std::string*, int, int,
                  const unsigned char* bytes, int size, void*) {
  if (image->uri.empty() && size > 0) image->image.assign(bytes, bytes + size);
  return true;
}

/// Later versions of tinygltf have one more callback.
template <class Callbacks>
void add_size_callback([[maybe_unused]] Callbacks& files) {
  if constexpr (requires { files.GetFileSizeInBytes; }) {
    files.GetFileSizeInBytes = [](std::size_t* size, std::string*, const std::string& path, void*) {
      std::error_code error;
      *size = fs::file_size(path, error);
      return !error;
    };
  }
}

/// tinygltf asks for the buffers' files in order, and then for the images'. Whatever name it gives,
/// it gets the next of `waiting`, and nothing once those are used up.
tinygltf::FsCallbacks callbacks_that_read(std::deque<fs::path>& waiting) {
  tinygltf::FsCallbacks files{};
  files.user_data = &waiting;
  files.ExpandFilePath = [](const std::string&, void* data) {
    const auto& paths = *static_cast<std::deque<fs::path>*>(data);
    return paths.empty() ? std::string() : paths.front().native();
  };
  files.FileExists = [](const std::string& path, void*) { return !path.empty(); };
  files.ReadWholeFile = [](std::vector<unsigned char>* bytes, std::string* error,
                           const std::string& path, void* data) {
    static_cast<std::deque<fs::path>*>(data)->pop_front();
    return tinygltf::ReadWholeFile(bytes, error, path, nullptr);
  };
  files.WriteWholeFile = tinygltf::WriteWholeFile;
  add_size_callback(files);
  return files;
}

/// Returns the files of the buffers that are not embedded, in order, with an empty path for one
/// that is missing. Throws ParseError.
std::deque<fs::path> find_buffers(const Context& context, const InputFile& file, const Json& root,
                                  AssetFinder& assets) {
  std::deque<fs::path> paths;
  if (!root.contains("buffers")) return paths;
  WarningList warnings;
  for (const Json& buffer : root["buffers"]) {
    const std::string uri = buffer.value("uri", "");
    if (uri.empty() || tinygltf::IsDataURI(uri)) continue;
    const Asset& asset = assets.find_uri(uri);
    if (asset.refused) fail(file, describe_refusal("buffer", uri));
    if (asset.is_guess) warnings.add("guess", at_line(file.name(), 0, describe_guess(uri, asset)));
    paths.push_back(asset.found ? asset.path : "");
  }
  warnings.give(context, file.name(), "buffers");
  return paths;
}

/// Counts the bytes of tinygltf's structures, which are far larger than their JSON.
std::size_t count_model_bytes(const Json& value, std::size_t bytes_each = 0) {
  std::size_t bytes = bytes_each;
  if (value.is_array()) {
    for (const Json& item : value) {
      bytes += count_model_bytes(item, bytes_each);
      if (item.is_object()) bytes += sizeof(tinygltf::Accessor);
    }
  } else if (value.is_object()) {
    for (const auto& [key, field] : value.items()) {
      const bool is_free_form = key == "extras" || key == "extensions";
      bytes += count_model_bytes(field, is_free_form ? 2 * sizeof(tinygltf::Value) : bytes_each);
      if (key == "materials")
        bytes += field.size() * (sizeof(tinygltf::Material) + sizeof(Material));
    }
  }
  return bytes;
}

/// Counts what tinygltf copies: each buffer, and each image in one, however many share their bytes.
std::size_t count_copied_bytes(const InputFile& file, const Json& root,
                               const std::deque<fs::path>& buffer_files) {
  const auto length_of = [](const Json& object, std::size_t most) {
    const double length = object.value("byteLength", 0.0);
    return static_cast<std::size_t>(std::clamp(length, 0.0, static_cast<double>(most)));
  };
  const auto list = [&](const char* key) -> const Json& {
    return root.contains(key) ? root[key] : no_items;
  };
  std::size_t bytes = 0;
  std::size_t largest = file.size();
  for (const fs::path& path : buffer_files) {
    std::error_code error;
    const std::size_t size = fs::file_size(path, error);
    bytes += error ? 0 : size;
    largest = std::max(largest, error ? 0 : size);
  }
  for (const Json& buffer : list("buffers")) {
    const auto uri = buffer.find("uri");
    if (uri == buffer.end() || *uri == Json("")) bytes += length_of(buffer, file.size());
  }
  const Json& views = list("bufferViews");
  for (const Json& image : list("images")) {
    const auto view = image.find("bufferView");
    // A material makes a second copy.
    if (view != image.end() && view->is_number_unsigned() && *view < views.size())
      bytes += 2 * length_of(views.at(view->get<std::size_t>()), largest);
  }
  return bytes;
}

TextureMapping mapping_of(const tinygltf::Model& model, int texture) {
  const int sampler = texture < std::ssize(model.textures) ? model.textures[texture].sampler : -1;
  if (sampler < 0 || sampler >= std::ssize(model.samplers)) return {};
  const auto wrap = [](int mode) {
    return mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE     ? TextureWrap::clamp
           : mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? TextureWrap::mirror
                                                           : TextureWrap::repeat;
  };
  return {.wrap_u = wrap(model.samplers[sampler].wrapS),
          .wrap_v = wrap(model.samplers[sampler].wrapT)};
}

/// Reads the fields of one of a material's extensions, or of an object within it.
class ExtensionFields {
 public:
  ExtensionFields(const tinygltf::Value& object, int material, const InputFile& file)
      : object_(object), material_(material), file_(file) {}

  bool has(const char* key) const { return object_.Has(key); }

  ExtensionFields within(const char* key) const {
    return {has(key) ? object_.Get(key) : no_value, material_, file_};
  }

  // These leave the value as it is when the field is not there.

  void read(const char* key, double& value) const {
    if (!has(key)) return;
    if (!object_.Get(key).IsNumber()) refuse(key, "a number");
    value = object_.Get(key).GetNumberAsDouble();
  }

  void read(const char* key, int& value) const {
    if (!has(key)) return;
    if (!object_.Get(key).IsInt() || object_.Get(key).GetNumberAsInt() < 0) refuse(key, "an index");
    value = object_.Get(key).GetNumberAsInt();
  }

  template <std::size_t size>
  void read(const char* key, std::array<double, size>& values) const {
    if (!has(key)) return;
    const tinygltf::Value& list = object_.Get(key);
    for (int i = 0; i < std::ssize(values); ++i) {
      if (list.ArrayLen() != size || !list.Get(i).IsNumber())
        refuse(key, fmt::format("{} numbers", size));
      values[i] = list.Get(i).GetNumberAsDouble();
    }
  }

 private:
  [[noreturn]] void refuse(const char* key, const std::string& wanted) const {
    fail(file_, fmt::format("material {}: {} must be {}", material_, key, wanted));
  }

  const tinygltf::Value& object_;
  int material_;
  const InputFile& file_;
};

struct BaseColor {
  /// The colour, as linear RGBA.
  std::array<double, 4> factor{1, 1, 1, 1};
  int texture = -1;
  GltfUvs uvs;
};

void read_transform(const ExtensionFields& transform, GltfUvs& uvs) {
  transform.read("texCoord", uvs.set);
  transform.read("scale", uvs.scale);
  transform.read("rotation", uvs.rotation);
  transform.read("offset", uvs.offset);
}

/// The diffuse colour of a specular-glossiness material takes the place of the usual one.
BaseColor base_color_of(const tinygltf::Model& model, int material, const InputFile& file) {
  const tinygltf::Material& source = model.materials[material];
  BaseColor base;
  if (const auto found = source.extensions.find(specular_glossiness);
      found != source.extensions.end()) {
    const ExtensionFields fields(found->second, material, file);
    fields.read("diffuseFactor", base.factor);
    const ExtensionFields texture = fields.within("diffuseTexture");
    texture.read("index", base.texture);
    texture.read("texCoord", base.uvs.set);
    read_transform(texture.within("extensions").within(texture_transform), base.uvs);
    return base;
  }
  const tinygltf::PbrMetallicRoughness& surface = source.pbrMetallicRoughness;
  if (surface.baseColorFactor.size() == 4)
    std::ranges::copy(surface.baseColorFactor, base.factor.begin());
  const tinygltf::TextureInfo& texture = surface.baseColorTexture;
  base.texture = texture.index;
  base.uvs.set = texture.texCoord;
  if (const auto found = texture.extensions.find(texture_transform);
      found != texture.extensions.end())
    read_transform({found->second, material, file}, base.uvs);
  return base;
}

/// Sets the texture of a material whose image is not embedded, or says why it has none.
void find_image_file(const tinygltf::Model& model, int texture, const std::string& uri,
                     AssetFinder& assets, Material& material,
                     FunctionRef<void(const std::string&, const std::string&)> warn) {
  const Asset& asset = assets.find_uri(uri);
  material.texture = asset.path;
  if (asset.is_guess) warn("guess", describe_guess(uri, asset));
  if (asset.found) return;
  if (asset.refused) return warn("refused", describe_refusal("texture", uri));
  if (texture < std::ssize(model.textures) && model.textures[texture].source < 0 &&
      !model.textures[texture].extensions.empty()) {
    const std::string& extension = model.textures[texture].extensions.begin()->first;
    return warn(extension,
                fmt::format("the texture of {} needs the extension {}, which is not supported",
                            excerpt(material.name), excerpt(extension)));
  }
  warn("missing", fmt::format("cannot find the texture of {}", excerpt(material.name)));
}

}  // namespace

tinygltf::Model load_gltf_model(const Context& context, const InputFile& file, AssetFinder& assets,
                                Reservation& room) {
  if (file.size() > INT_MAX) fail(file, "glTF files of more than 2 GiB cannot be read");
  const HostMemory memory(context);
  const Reservation file_room = memory.reserve(file.size());
  const std::string bytes = file.read_up_to(0, file.size());
  const bool binary = bytes.starts_with("glTF");
  const std::string_view text = binary ? json_chunk(file, bytes) : bytes;
  // While it is parsed, base64 is held in the lexer, the tree and tinygltf's own strings.
  const Reservation parser_room =
      reserve_for_parser(memory, text, {.per_byte = 4, .per_word = 48, .per_container = 64});
  std::deque<fs::path> buffers;
  try {
    const Json root = check_json(file, text);
    buffers = find_buffers(context, file, root, assets);
    room = memory.reserve(count_copied_bytes(file, root, buffers) + count_model_bytes(root) +
                          text.size());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail(file, "this is not valid glTF:" + printable(message.substr(message.find(']') + 1)));
  }

  tinygltf::TinyGLTF loader;
  loader.SetImageLoader(keep_encoded, nullptr);
  loader.SetFsCallbacks(callbacks_that_read(buffers));

  tinygltf::Model model;
  std::string error;
  std::string warning;
  const auto size = static_cast<unsigned>(bytes.size());
  bool loaded = false;
  try {
    loaded = binary ? loader.LoadBinaryFromMemory(
                          &model, &error, &warning,
                          reinterpret_cast<const unsigned char*>(bytes.data()), size)
                    : loader.LoadASCIIFromString(&model, &error, &warning, bytes.data(), size, "");
  } catch (const std::logic_error&) {
    error = "a buffer is empty or malformed";
  }
  if (!loaded)
    fail(file, "cannot load it as glTF: " +
                   printable(error.substr(0, std::min<std::size_t>(error.find('\n'), 200))));
  return model;
}

std::vector<Material> gltf_materials(const Context& context, const tinygltf::Model& model,
                                     const InputFile& file, AssetFinder& assets) {
  WarningList warnings;
  const auto warn = [&](const std::string& cause, const std::string& message) {
    warnings.add(cause, at_line(file.name(), 0, message));
  };
  std::vector<std::shared_ptr<const std::string>> embedded(model.images.size());
  std::vector<Material> materials;
  for (const tinygltf::Material& source : model.materials) {
    Material& material = materials.emplace_back();
    material.name =
        source.name.empty() ? fmt::format("material{}", materials.size() - 1) : source.name;
    material.defined = true;
    material.multiply_colors = true;
    material.texture_alpha = source.alphaMode == "BLEND"  ? TextureAlpha::blend
                             : source.alphaMode == "MASK" ? TextureAlpha::cut_out
                                                          : TextureAlpha::ignore;
    material.alpha_cutoff = static_cast<float>(std::clamp(source.alphaCutoff, 0.0, 1.0));
    const BaseColor base = base_color_of(model, static_cast<int>(materials.size() - 1), file);
    material.color = linear_to_srgb(base.factor.data());
    if (source.alphaMode != "OPAQUE")
      material.opacity = static_cast<float>(std::clamp(base.factor[3], 0.0, 1.0));
    const int texture = base.texture;
    if (texture < 0) continue;
    material.texture_mapping = mapping_of(model, texture);
    const int index = texture < std::ssize(model.textures) ? model.textures[texture].source : -1;
    const tinygltf::Image* image =
        index >= 0 && index < std::ssize(model.images) ? &model.images[index] : nullptr;
    if (image != nullptr && !image->image.empty()) {
      if (!embedded[index])
        embedded[index] = std::make_shared<std::string>(image->image.begin(), image->image.end());
      material.embedded_texture = embedded[index];
      continue;
    }
    find_image_file(model, texture, image == nullptr ? "" : image->uri, assets, material, warn);
  }
  warnings.give(context, file.name(), "textures");
  return materials;
}

Vec2f GltfUvs::place(const double* uv) const {
  double u = uv[0] * scale[0];
  double v = uv[1] * scale[1];
  if (rotation != 0) {
    const double turned_u = std::cos(rotation) * u + std::sin(rotation) * v;
    v = std::cos(rotation) * v - std::sin(rotation) * u;
    u = turned_u;
  }
  return {static_cast<float>(u + offset[0]), static_cast<float>(1 - (v + offset[1]))};
}

GltfUvs gltf_uvs(const tinygltf::Model& model, int material, const InputFile& file) {
  return material < 0 ? GltfUvs{} : base_color_of(model, material, file).uvs;
}

Vec3f linear_to_srgb(const double* rgb) {
  const auto encode = [](double x) {
    x = x > 0 ? std::min(x, 1.0) : 0;
    return static_cast<float>(x <= 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055);
  };
  return {encode(rgb[0]), encode(rgb[1]), encode(rgb[2])};
}

}  // namespace trilume
