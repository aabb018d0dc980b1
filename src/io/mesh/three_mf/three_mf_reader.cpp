// The 3D Manufacturing Format, with its production and materials extensions. assimp is not used for
// it, because it drops the unit, and the objects that slicers keep in parts of their own.

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/format_frame.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/three_mf/three_mf_mesh.h"
#include "io/text/nesting.h"

namespace trilume {
namespace {

class ThreeMfReader {
 public:
  ThreeMfReader(Context& context, const InputFile& file)
      : context_(context), package_(context, file), meshes_(context, package_, model_.materials) {}

  Model read() {
    const ThreeMfPart& root = package_.root();
    package_.remove_slicer_modifiers(root);
    model_.up = usual_up(MeshFormat::three_mf);
    model_.meters_per_unit = root.meters_per_unit();
    model_.copyright =
        root.root().find_child_by_attribute("metadata", "name", "Copyright").child_value();
    const pugi::xml_node build = child_named(root.root(), "build");
    const Index nodes = count_nodes(root, build, 0);
    const Reservation room = HostMemory(context_).reserve(nodes, sizeof(ModelNode) + 64);
    model_.nodes.reserve(nodes);
    model_.scenes.push_back({.nodes = add_nodes(root, build)});
    if (model_.meshes.empty()) root.refuse(build, "the build places no mesh");
    package_.give_warnings();
    return std::move(model_);
  }

 private:
  struct Object {
    const ThreeMfPart& part;
    pugi::xml_node element;
  };

  static bool is_reference(pugi::xml_node element) {
    const std::string_view name = local_name(element.name());
    return name == "item" || name == "component";
  }

  /// Finds what a build item or a component places.
  Object target_of(const ThreeMfPart& part, pugi::xml_node reference) {
    const pugi::xml_attribute path = attribute_named(reference, "path");
    const ThreeMfPart& home = path.empty() ? part : package_.part(path.value());
    return {home, home.resource(&home == &part ? reference : pugi::xml_node(),
                                reference.attribute("objectid").value())};
  }

  /// Counts the nodes of a list of references, so that too many are refused before any is made.
  Index count_nodes(const ThreeMfPart& part, pugi::xml_node list, int depth) {
    if (list.empty()) return 0;
    if (depth > max_nesting) {
      part.refuse(list, fmt::format("components contain themselves, or nest more than {} deep",
                                    max_nesting));
    }
    // A list is counted once for each depth, so that the limit holds on every path to it.
    if (const auto known = counts_.find({list, depth}); known != counts_.end())
      return known->second;
    Index count = 0;
    for (const pugi::xml_node reference : list) {
      if (!is_reference(reference)) continue;
      const Object object = target_of(part, reference);
      count += 1 + count_nodes(object.part, child_named(object.element, "components"), depth + 1);
      if (count > max_model_instances) {
        part.refuse(reference,
                    fmt::format("the model has more than {} instances", max_model_instances));
      }
    }
    return counts_[{list, depth}] = count;
  }

  std::vector<std::int32_t> add_nodes(const ThreeMfPart& part, pugi::xml_node list) {
    std::vector<std::int32_t> indices;
    for (const pugi::xml_node reference : list) {
      if (!is_reference(reference)) continue;
      const Object object = target_of(part, reference);
      ModelNode node{.name = object.element.attribute("name").value(), .mesh = mesh_of(object)};
      if (const Matrix4 matrix = part.transform(reference); matrix != Matrix4())
        node.matrix = matrix;
      indices.push_back(static_cast<std::int32_t>(model_.nodes.size()));
      model_.nodes.emplace_back();
      node.children = add_nodes(object.part, child_named(object.element, "components"));
      model_.nodes[indices.back()] = std::move(node);
    }
    return indices;
  }

  std::int32_t mesh_of(const Object& object) {
    const auto [known, is_new] = mesh_indices_.emplace(object.element, -1);
    if (!is_new) return known->second;
    const MeshArrays arrays = meshes_.read(object.part, object.element);
    if (arrays.positions.empty()) return -1;
    add_mesh(model_, upload_mesh(context_, arrays)).name = object.element.attribute("name").value();
    return known->second = static_cast<std::int32_t>(model_.meshes.size() - 1);
  }

  Context& context_;
  Model model_;
  ThreeMfPackage package_;
  ThreeMfMeshes meshes_;
  std::map<std::pair<pugi::xml_node, int>, Index> counts_;
  std::map<pugi::xml_node, std::int32_t> mesh_indices_;
};

}  // namespace

Model read_3mf(Context& context, const InputFile& file) {
  return ThreeMfReader(context, file).read();
}

}  // namespace trilume
