#include "io/mesh/assimp/collada/collada_document.h"

#include <algorithm>
#include <charconv>

#include "core/text.h"

namespace trilume {

std::vector<pugi::xml_node> descendants(pugi::xml_node top, std::string_view name) {
  std::vector<pugi::xml_node> found;
  std::ignore = top.find_node([&](pugi::xml_node node) {
    if (node.type() == pugi::node_element && (name.empty() || node.name() == name))
      found.push_back(node);
    return false;
  });
  return found;
}

std::vector<std::string> names_of_source(pugi::xml_node source) {
  std::string text;
  for (const char* array : {"Name_array", "IDREF_array", "SIDREF_array"})
    text += source.child_value(array);
  std::ranges::replace_if(text, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  std::vector<std::string> names;
  for (std::string_view rest = trimmed(text); !rest.empty();) names.emplace_back(take_word(rest));
  return names;
}

void set_attribute(pugi::xml_node element, const char* name, const std::string& value) {
  pugi::xml_attribute attribute = element.attribute(name);
  (attribute.empty() ? element.append_attribute(name) : attribute).set_value(value.c_str());
}

std::string label_of(pugi::xml_node element) {
  const std::string name = element.attribute("name").value();
  return name.empty() ? element.attribute("id").value() : name;
}

double number_in(pugi::xml_node element, double fallback) {
  return xml_number(element.child_value()).value_or(fallback);
}

ColladaDocument::ColladaDocument(const Context& context, const std::filesystem::path& name,
                                 std::string text)
    : XmlFile(context, name, std::move(text)) {
  if (local_name(root().name()) != "COLLADA") refuse(root(), "this is not a COLLADA document");
  for (const pugi::xml_node element : descendants(root())) {
    if (const pugi::xml_attribute id = element.attribute("id"))
      ids_.try_emplace({element.name(), id.value()}, element);
  }
}

pugi::xml_node ColladaDocument::find(std::string_view element, std::string_view url) const {
  if (url.starts_with('#')) url.remove_prefix(1);
  const auto found = ids_.find({std::string(element), std::string(url)});
  return found == ids_.end() ? pugi::xml_node() : found->second;
}

std::vector<pugi::xml_node> ColladaDocument::library(const char* name, const char* element) const {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node library : root().children(name)) {
    for (const pugi::xml_node child : library.children(element)) found.push_back(child);
  }
  return found;
}

pugi::xml_node ColladaDocument::source(pugi::xml_node parent, const char* semantic) const {
  const pugi::xml_node input = parent.find_child_by_attribute("input", "semantic", semantic);
  return find("source", input.attribute("source").value());
}

std::vector<double> ColladaDocument::rows(pugi::xml_node source, std::size_t width) const {
  const pugi::xml_node accessor = source.child("technique_common").child("accessor");
  pugi::xml_node array = source.child("float_array");
  if (array.empty()) array = find("float_array", accessor.attribute("source").value());
  const std::vector<double> values = numbers(array, array.child_value());
  const std::size_t stride = std::max<std::size_t>(accessor.attribute("stride").as_uint(), width);
  std::vector<double> result;
  for (std::size_t at = accessor.attribute("offset").as_uint(); at + width <= values.size();
       at += stride)
    result.insert(result.end(), &values[at], &values[at] + width);
  return result;
}

double ColladaDocument::blender_version() const {
  constexpr std::string_view name = "Blender ";
  const std::string_view tool =
      root().child("asset").child("contributor").child_value("authoring_tool");
  double version = 0;
  if (tool.starts_with(name)) std::from_chars(tool.begin() + name.size(), tool.end(), version);
  return version;
}

}  // namespace trilume
