#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/assimp/collada/collada_document.h"
#include "io/text/nesting.h"

namespace trilume {
namespace {

/// What an instance shows, once its controllers have been followed.
struct Shape {
  pugi::xml_node geometry;
  pugi::xml_node skin;
  pugi::xml_node morph;
};

bool is_mesh_instance(pugi::xml_node element) {
  const std::string_view kind = element.name();
  return kind == "instance_geometry" || kind == "instance_controller";
}

/// An absent or short matrix is the identity.
Matrix4 matrix_in(const ColladaDocument& document, pugi::xml_node element) {
  const std::vector<double> numbers = document.numbers(element, element.child_value());
  Matrix4 matrix;
  for (std::size_t i = 0; i < 12 && numbers.size() >= 12; ++i)
    matrix.rows[i / 4][i % 4] = numbers[i];
  return matrix;
}

class ColladaRewriter {
 public:
  ColladaRewriter(ColladaDocument& document, GrowingReservation& room)
      : document_(document), room_(room) {}

  ColladaNotes rewrite() {
    for (const pugi::xml_node geometry : document_.library("library_geometries", "geometry"))
      rewrite_geometry(document_, geometry);
    for (const pugi::xml_node material : document_.library("library_materials", "material"))
      materials_by_name_.emplace(label_of(material), material);
    for (const pugi::xml_node controller : document_.library("library_controllers", "controller")) {
      if (const pugi::xml_node morph = controller.child("morph"))
        morphs_.emplace(document_.find("geometry", morph.attribute("source").value()), morph);
    }
    // Unless a spot light states a penumbra, assimp makes up a wide one.
    for (const pugi::xml_node light : document_.library("library_lights", "light"))
      light.child("technique_common").child("spot").prepend_child("penumbra_angle").text() = "0";
    const std::vector<pugi::xml_node> nodes = gather_nodes();
    for (const pugi::xml_node node : nodes) count_expanded(node, 0);
    for (const pugi::xml_node node : nodes) rewrite_contents(node);
    rewrite_animations();
    // assimp takes a node for another whose id is its name, and a dot in an id for a member.
    for (pugi::xml_node node : nodes) {
      set_attribute(node, "id", std::to_string(numbers_[node]));
      node.remove_attribute("name");
      node.remove_attribute("sid");
    }
    return std::move(notes_);
  }

 private:
  /// What is skinned or morphed gets a node of its own, so that it joins no other mesh. That node
  /// also places the positions that no joint holds.
  void separate_deformed_instances(pugi::xml_node node) {
    std::vector<pugi::xml_node> instances;
    std::copy_if(node.begin(), node.end(), std::back_inserter(instances), is_mesh_instance);
    for (const pugi::xml_node instance : instances) {
      const Shape shape = shape_of(instance);
      if (shape.skin.empty() && shape.morph.empty()) continue;
      const std::string& placement = prepare_bind_shape(shape.skin, node);
      if (instances.size() < 2 && placement.empty()) continue;
      pugi::xml_node own = node.append_child("node");
      set_attribute(own, "name", label_of(node));
      if (!placement.empty()) own.append_child("matrix").text() = placement.c_str();
      own.append_move(instance);
    }
  }

  /// Returns the skin's bind shape matrix if some positions have no joint, and otherwise nothing.
  const std::string& prepare_bind_shape(pugi::xml_node skin, pugi::xml_node node) {
    const auto [known, is_new] = unheld_placements_.try_emplace(skin);
    if (!is_new || skin.empty()) return known->second;
    pugi::xml_node element = skin.child("bind_shape_matrix");
    const pugi::xml_node counts = skin.child("vertex_weights").child("vcount");
    if (std::ranges::count(document_.numbers(counts, counts.child_value()), 0) > 0)
      known->second = element.child_value();
    Matrix4 matrix = matrix_in(document_, element);
    for (; has_local_bind_shapes_ && !node.empty(); node = node.parent())
      matrix = matrix_in(document_, node.child("matrix")) * matrix;
    // Without this element, assimp takes a matrix of zeros.
    if (element.empty()) element = skin.prepend_child("bind_shape_matrix");
    std::string text;
    for (int i = 0; i < 12; ++i) text += fmt::format("{} ", matrix.rows[i / 4][i % 4]);
    element.text() = text.append("0 0 0 1").c_str();
    return known->second;
  }

  /// Numbers the nodes.
  std::vector<pugi::xml_node> gather_nodes() {
    for (const pugi::xml_node node : descendants(document_.root(), "node"))
      separate_deformed_instances(node);
    const std::vector<pugi::xml_node> nodes = descendants(document_.root(), "node");
    room_.add(nodes.size() * 512);
    for (const pugi::xml_node node : nodes) {
      numbers_[node] = notes_.nodes.size();
      notes_.nodes.push_back({.name = label_of(node)});
      for (const char* key : {"sid", "name"}) {
        if (!node.attribute(key).empty()) joints_.emplace(node.attribute(key).value(), node);
      }
    }
    return nodes;
  }

  /// Counts the nodes that a node becomes once each instance in it is a copy.
  Index count_expanded(pugi::xml_node node, int depth) {
    constexpr int most_depth = 512;
    const auto [known, is_new] = expanded_.emplace(node, 0);
    if (!is_new && known->second == 0) document_.refuse(node, "this node contains itself");
    if (!is_new) return known->second;
    if (depth > most_depth)
      document_.refuse(node, fmt::format("nodes nest more than {} deep", most_depth));
    Index count = 1;
    for (const pugi::xml_node child : node.children("node"))
      count += count_expanded(child, depth + 1);
    for (const pugi::xml_node instance : node.children("instance_node")) {
      if (const pugi::xml_node target = document_.find("node", instance.attribute("url").value()))
        count += count_expanded(target, depth + 1);
    }
    if (count > max_model_instances)
      document_.refuse(node,
                       fmt::format("this node holds more than {} instances", max_model_instances));
    return known->second = count;
  }

  void rewrite_contents(pugi::xml_node node) {
    ColladaNotes::Node& note = notes_.nodes[numbers_[node]];
    for (pugi::xml_node child : std::vector(node.begin(), node.end())) {
      const std::string_view kind = child.name();
      const std::string url = child.attribute("url").value();
      bool is_kept = true;
      if (is_mesh_instance(child)) {
        is_kept = rewrite_instance(child, note);
      } else if (kind == "instance_node") {
        const pugi::xml_node target = document_.find("node", url);
        is_kept = !target.empty();
        if (is_kept) set_attribute(child, "url", fmt::format("#{}", numbers_[target]));
        if (!is_kept) warn_of_missing(url);
      } else if (kind == "instance_camera") {
        note.camera = document_.find("camera", url);
        is_kept = false;
      } else if (kind == "skew") {
        document_.refuse(child, "a skew transform cannot be read; export matrices instead");
      }
      if (!is_kept) node.remove_child(child);
    }
  }

  void warn_of_missing(const std::string& url) {
    notes_.warnings.push_back(excerpt(url) +
                              " is skipped, since it is no mesh or node of this file");
  }

  Shape shape_of(pugi::xml_node instance) const {
    Shape shape;
    std::string url = instance.attribute("url").value();
    for (int depth = 0; (shape.geometry = document_.find("geometry", url)).empty(); ++depth) {
      const pugi::xml_node controller = document_.find("controller", url);
      if (controller.empty()) break;
      if (depth == max_nesting) document_.refuse(controller, "this controller controls itself");
      const bool is_skin = !controller.child("skin").empty();
      pugi::xml_node& found = is_skin ? shape.skin : shape.morph;
      found = controller.child(is_skin ? "skin" : "morph");
      url = found.attribute(found.attribute("file_source").empty() ? "source" : "file_source")
                .value();
    }
    // Blender writes a morph, and then places only the geometry under it.
    if (shape.morph.empty() && morphs_.contains(shape.geometry))
      shape.morph = morphs_.at(shape.geometry);
    return shape;
  }

  bool rewrite_instance(pugi::xml_node instance, ColladaNotes::Node& note) {
    const Shape shape = shape_of(instance);
    if (shape.geometry.child("mesh").empty()) {
      warn_of_missing(instance.attribute("url").value());
      return false;
    }
    if (note.geometry.empty()) note.geometry = shape.geometry;
    note.morph = shape.morph;
    if (!shape.morph.empty() && marked_.insert(shape.geometry).second)
      add_index_marker(document_, shape.geometry);
    const std::string geometry_url = fmt::format("#{}", shape.geometry.attribute("id").value());
    if (shape.skin.empty()) {
      set_attribute(instance, "url", geometry_url);
    } else {
      set_attribute(instance, "url",
                    fmt::format("#{}", shape.skin.parent().attribute("id").value()));
      rewrite_skin(shape.skin, instance, geometry_url);
    }
    rebind_materials(instance, shape);
    return true;
  }

  /// Names each joint by its node's number. A joint's name is scoped to the instance's skeletons.
  void rewrite_skin(pugi::xml_node skin, pugi::xml_node instance, const std::string& geometry_url) {
    if (!skin.attribute("file_source").empty()) return;
    set_attribute(skin, "file_source", skin.attribute("source").value());
    set_attribute(skin, "source", geometry_url);
    std::map<std::string, pugi::xml_node> scoped;
    for (const pugi::xml_node skeleton : instance.children("skeleton")) {
      const pugi::xml_node top = document_.find("node", trimmed(skeleton.child_value()));
      scoped.emplace(top.attribute("sid").value(), top);
      for (const pugi::xml_node node : descendants(top, "node"))
        scoped.emplace(node.attribute("sid").value(), node);
    }
    pugi::xml_node source = document_.source(skin.child("joints"), "JOINT");
    const std::vector<std::string> names = names_of_source(source);
    std::string numbers;
    for (const std::string& name : names) {
      pugi::xml_node node = scoped.contains(name) ? scoped[name] : document_.find("node", name);
      if (node.empty() && joints_.contains(name)) node = joints_[name];
      numbers += node.empty() ? fmt::format("#{} ", name) : fmt::format("{} ", numbers_[node]);
    }
    pugi::xml_node array = source.find_child(
        [](pugi::xml_node child) { return std::string_view(child.name()).ends_with("_array"); });
    array.set_name("Name_array");
    array.text().set(numbers.c_str());
    set_attribute(array, "count", std::to_string(names.size()));
    // assimp wants both lists of joints to be one source.
    set_attribute(
        skin.child("vertex_weights").find_child_by_attribute("input", "semantic", "JOINT"),
        "source", fmt::format("#{}", source.attribute("id").value()));
  }

  MaterialBinding binding_of(pugi::xml_node primitive,
                             const std::map<std::string, pugi::xml_node>& bound) {
    const std::string symbol = primitive.attribute("file_material").value();
    auto given = bound.find(symbol);
    if (given == bound.end() && bound.size() == 1 && !symbol.empty()) given = bound.begin();
    if (given == bound.end()) {
      const pugi::xml_node by_id = document_.find("material", symbol);
      return {by_id.empty() && materials_by_name_.contains(symbol) ? materials_by_name_[symbol]
                                                                   : by_id};
    }
    MaterialBinding binding{document_.find("material", given->second.attribute("target").value())};
    for (const pugi::xml_node link : given->second.children("bind_vertex_input")) {
      for (const pugi::xml_node input : primitive.children("input")) {
        if (input.attribute("semantic").value() == std::string_view("TEXCOORD") &&
            input.attribute("file_set").as_int() == link.attribute("input_set").as_int() &&
            input.attribute("set").as_int() > 0)
          binding.uv_sets.emplace(link.attribute("semantic").value(),
                                  input.attribute("set").as_int());
      }
    }
    return binding;
  }

  /// assimp takes the wrong vertices when two instances of a geometry share only some of their
  /// materials. So each distinct list of materials gets numbers that no other has.
  void rebind_materials(pugi::xml_node instance, const Shape& shape) {
    std::map<std::string, pugi::xml_node> bound;
    for (const pugi::xml_node material : descendants(instance, "instance_material"))
      bound.emplace(material.attribute("symbol").value(), material);
    std::vector<MaterialBinding> bindings;
    for (const pugi::xml_node primitive : primitives_of(shape.geometry)) {
      if (primitive.attribute("file_material").empty()) {
        set_attribute(primitive, "file_material", primitive.attribute("material").value());
        set_attribute(primitive, "material", fmt::format("part{}", bindings.size()));
      }
      bindings.push_back(binding_of(primitive, bound));
    }
    room_.add(bindings.size() * 512);
    const auto [list, is_new] =
        lists_.try_emplace({shape.morph.hash_value(), bindings}, notes_.bindings.size());
    if (is_new) notes_.bindings.insert(notes_.bindings.end(), bindings.begin(), bindings.end());
    instance.remove_children();
    pugi::xml_node table = instance.append_child("bind_material").append_child("technique_common");
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      const pugi::xml_node row = table.append_child("instance_material");
      set_attribute(row, "symbol", fmt::format("part{}", i));
      set_attribute(row, "target", fmt::format("#{}", list->second + i));
    }
  }

  /// Copies an animation's channels, at any depth, with a sampler for each.
  void copy_channels(pugi::xml_node from, pugi::xml_node to) {
    for (const pugi::xml_node channel : descendants(from, "channel")) {
      const std::string target = channel.attribute("target").value();
      const std::size_t slash = target.find('/');
      const pugi::xml_node node = document_.find("node", target.substr(0, slash));
      const pugi::xml_node sampler = document_.find("sampler", channel.attribute("source").value());
      if (node.empty() || sampler.empty() || slash == target.npos) {
        notes_.omissions.emplace_back("animations of anything but a node's transform");
        continue;
      }
      room_.add(2048);
      const std::string id = fmt::format("sampler{:09}", samplers_++);
      set_attribute(to.append_copy(sampler), "id", id);
      const pugi::xml_node copy = to.append_child("channel");
      set_attribute(copy, "source", "#" + id);
      set_attribute(copy, "target", fmt::format("{}{}", numbers_[node], target.substr(slash)));
    }
  }

  /// Each clip becomes an animation. Without clips, all channels play together.
  void rewrite_animations() {
    const std::vector<pugi::xml_node> animations =
        document_.library("library_animations", "animation");
    pugi::xml_node library = document_.root().append_child("library_animations");
    for (const pugi::xml_node clip :
         document_.library("library_animation_clips", "animation_clip")) {
      const pugi::xml_node flat = library.append_child("animation");
      set_attribute(flat, "name", label_of(clip));
      for (const pugi::xml_node use : clip.children("instance_animation"))
        copy_channels(document_.find("animation", use.attribute("url").value()), flat);
    }
    if (samplers_ == 0) {
      const pugi::xml_node flat = library.append_child("animation");
      for (const pugi::xml_node animation : animations) copy_channels(animation, flat);
    }
    pugi::xml_node sources = library.append_child("animation");
    for (const pugi::xml_node animation : animations) {
      for (const pugi::xml_node source : descendants(animation, "source"))
        sources.append_move(source);
      animation.parent().remove_child(animation);
    }
  }

  ColladaDocument& document_;
  GrowingReservation& room_;
  /// From version 2.80, Blender states a bind shape matrix in the coordinates of the mesh's parent,
  /// and not in those of the scene.
  bool has_local_bind_shapes_ = document_.blender_version() >= 2.8;
  ColladaNotes notes_;
  std::map<pugi::xml_node, std::string> unheld_placements_;
  std::map<pugi::xml_node, std::size_t> numbers_;
  std::map<std::string, pugi::xml_node> joints_;
  std::map<std::string, pugi::xml_node> materials_by_name_;
  std::map<pugi::xml_node, Index> expanded_;
  /// The first morph of each geometry.
  std::map<pugi::xml_node, pugi::xml_node> morphs_;
  std::set<pugi::xml_node> marked_;
  /// The first number of each list of materials, for each morph.
  std::map<std::pair<std::size_t, std::vector<MaterialBinding>>, std::size_t> lists_;
  Index samplers_ = 0;
};

struct TextWriter : pugi::xml_writer {
  std::string text;

  void write(const void* data, std::size_t size) override {
    text.append(static_cast<const char*>(data), size);
  }
  void add(pugi::xml_node element) { element.print(*this, "", pugi::format_raw); }
};

pugi::xml_node visual_scene_of(const ColladaDocument& document) {
  const pugi::xml_node instance = document.root().child("scene").child("instance_visual_scene");
  const pugi::xml_node named = document.find("visual_scene", instance.attribute("url").value());
  if (!named.empty()) return named;
  const std::vector<pugi::xml_node> all = document.library("library_visual_scenes", "visual_scene");
  if (all.empty()) document.refuse(document.root(), "the document has no visual scene");
  return all[0];
}

}  // namespace

ColladaNotes rewrite_for_assimp(ColladaDocument& document, GrowingReservation& room) {
  return ColladaRewriter(document, room).rewrite();
}

std::string text_for_assimp(const ColladaDocument& document, const ColladaNotes& notes) {
  TextWriter writer;
  writer.text = R"(<COLLADA version="1.4.1"><library_effects><effect id="none"/></library_effects>)"
                "<library_materials>";
  for (std::size_t i = 0; i < notes.bindings.size(); ++i)
    writer.text += fmt::format(R"(<material id="{}"><instance_effect url="#none"/></material>)", i);
  writer.text += "</library_materials><library_controllers>";
  for (const pugi::xml_node controller : document.library("library_controllers", "controller")) {
    if (!controller.child("skin").attribute("file_source").empty()) writer.add(controller);
  }
  writer.text += "</library_controllers>";
  for (const char* name :
       {"library_geometries", "library_lights", "library_animations", "library_nodes"}) {
    for (const pugi::xml_node library : document.root().children(name)) writer.add(library);
  }
  const pugi::xml_node scene = visual_scene_of(document);
  set_attribute(scene, "id", "scene");
  set_attribute(scene, "name", "scene");
  writer.text += "<library_visual_scenes>";
  writer.add(scene);
  writer.text += R"(</library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene>)"
                 "</COLLADA>";
  return std::move(writer.text);
}

}  // namespace trilume
