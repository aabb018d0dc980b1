#include "io/ply/ply_forms.h"

#include <sstream>

#include "support/picture_files.h"

namespace trilume {
namespace {

std::string encode_value(const std::string& type, double value, bool big_endian) {
  std::string bytes = type == "float"    ? bytes_of(static_cast<float>(value))
                      : type == "double" ? bytes_of(value)
                                         : bytes_of(static_cast<std::int64_t>(value));
  if (type.ends_with("char")) bytes.resize(1);
  if (type.ends_with("short")) bytes.resize(2);
  if (type.ends_with("int")) bytes.resize(4);
  if (big_endian) std::ranges::reverse(bytes);
  return bytes;
}

struct DeclaredElement {
  int rows = 0;
  /// The type of each property's length, which is empty unless it is a list, and that of its
  /// values.
  std::vector<std::pair<std::string, std::string>> types;
};

std::string encode_rows(const std::vector<DeclaredElement>& elements, const std::string& rows,
                        bool big_endian) {
  std::istringstream words(rows);
  std::string bytes;
  const auto take = [&](const std::string& type) {
    std::string word;
    words >> word;
    bytes += encode_value(type, std::stod(word), big_endian);
    return std::stod(word);
  };
  for (const DeclaredElement& element : elements) {
    for (int row = 0; row < element.rows; ++row) {
      for (const auto& [length_type, type] : element.types) {
        for (int k = length_type.empty() ? 1 : static_cast<int>(take(length_type)); k > 0; --k)
          take(type);
      }
    }
  }
  return bytes;
}

}  // namespace

std::vector<std::string> PlyFormsTest::encodings(const std::string& header,
                                                 const std::string& rows) {
  std::string declarations;
  std::vector<DeclaredElement> elements;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line, ';');) {
    std::string first;
    std::string second;
    std::string third;
    std::istringstream(line) >> first >> second >> third;
    const bool is_property = first != "element" && first != "comment";
    if (first == "element") elements.push_back({std::stoi(third)});
    if (is_property)
      elements.back().types.emplace_back(first == "list" ? second : "",
                                         first == "list" ? third : first);
    declarations += (is_property ? "property " : "") + line + '\n';
  }
  const std::string rest = " 1.0\n" + declarations + "end_header\n";
  return {"ply\nformat ascii" + rest + rows,
          "ply\nformat binary_little_endian" + rest + encode_rows(elements, rows, false),
          "ply\nformat binary_big_endian" + rest + encode_rows(elements, rows, true)};
}

Mesh PlyFormsTest::through(const Mesh& mesh, const std::string& name, bool ascii) {
  warnings().clear();
  const std::filesystem::path path = folder.path() / name;
  std::filesystem::create_directories(path.parent_path());
  save_mesh(context(), mesh, path, {.ascii = ascii});
  return load_mesh(context(), path, {.precision = MeshPrecision::exact});
}

std::filesystem::path PlyFormsTest::write_picture(const std::string& name,
                                                  const std::vector<std::uint16_t>& rgba) {
  return folder.write(
      name, PngPicture{.width = 1, .height = 1, .color_type = 6, .values = rgba}.encode());
}

}  // namespace trilume
