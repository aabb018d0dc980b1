#pragma once

// assimp reads a COLLADA document's geometry, nodes, skins, lights and animations. It refuses or
// misreads many sound documents, so each is first rewritten in the few forms that it reads well.
// It never sees the materials, cameras and morph targets, which are read here.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/mesh/assimp/imported_scene.h"
#include "io/text/xml_file.h"

namespace trilume {

class ColladaDocument : public XmlFile {
 public:
  ColladaDocument(const Context& context, const std::filesystem::path& name, std::string text);

  /// Returns the element of this name that an id or a URL such as "#id" first meant, or none.
  pugi::xml_node find(std::string_view element, std::string_view url) const;
  /// Returns the `element`s of all the libraries of a name.
  std::vector<pugi::xml_node> library(const char* name, const char* element) const;
  /// Returns the source of a child `input`.
  pugi::xml_node source(pugi::xml_node parent, const char* semantic) const;
  /// Returns the first `width` numbers of each of a source's rows.
  std::vector<double> rows(pugi::xml_node source, std::size_t width) const;
  /// Returns a number such as 2.79 if Blender's own exporter wrote the document, and otherwise 0.
  double blender_version() const;

 private:
  std::map<std::pair<std::string, std::string>, pugi::xml_node> ids_;
};

/// Returns the elements of a name at any depth below `top`, or all of them for an empty name.
std::vector<pugi::xml_node> descendants(pugi::xml_node top, std::string_view name = {});
/// Returns the words of a source's array of names or ids.
std::vector<std::string> names_of_source(pugi::xml_node source);
void set_attribute(pugi::xml_node element, const char* name, const std::string& value);
/// Returns an element's name, or else its id.
std::string label_of(pugi::xml_node element);
/// Reads the number in an element, which may be absent or unreadable.
double number_in(pugi::xml_node element, double fallback);

/// A material as one instance of a geometry uses it.
struct MaterialBinding {
  pugi::xml_node material;
  /// The set of the mesh that each of the effect's names for texture coordinates means.
  std::map<std::string, std::int32_t> uv_sets;

  bool operator<(const MaterialBinding& other) const {
    return material != other.material ? material < other.material : uv_sets < other.uv_sets;
  }
};

/// What is set aside while a document is rewritten. assimp knows nodes and bindings by their
/// indices here.
struct ColladaNotes {
  struct Node {
    std::string name;
    pugi::xml_node camera;
    pugi::xml_node geometry;
    pugi::xml_node morph;
  };

  std::vector<Node> nodes;
  std::vector<MaterialBinding> bindings;
  std::vector<std::string> warnings;
  std::vector<std::string> omissions;
};

/// Rewrites the geometries, controllers, nodes and animations, and counts what that adds in `room`.
ColladaNotes rewrite_for_assimp(ColladaDocument& document, GrowingReservation& room);
/// Returns the text of the rewritten parts.
std::string text_for_assimp(const ColladaDocument& document, const ColladaNotes& notes);

/// Returns the primitives of a geometry, such as its `triangles`.
std::vector<pugi::xml_node> primitives_of(pugi::xml_node geometry);
void rewrite_geometry(const ColladaDocument& document, pugi::xml_node geometry);
/// Adds the vertex colours from which `ImportedMesh::file_indices` is filled.
void add_index_marker(const ColladaDocument& document, pugi::xml_node geometry);

/// Fills the scene's materials and pictures, and returns the index of each binding's material, or
/// -1.
std::vector<std::int32_t> read_materials(const ColladaDocument& document,
                                         const std::vector<MaterialBinding>& bindings,
                                         ImportedScene& scene);

}  // namespace trilume
