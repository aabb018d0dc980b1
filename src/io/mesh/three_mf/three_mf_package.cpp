#include "io/mesh/three_mf/three_mf_package.h"

#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "core/text.h"

namespace trilume {

pugi::xml_node child_named(pugi::xml_node element, std::string_view name) {
  return element.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

pugi::xml_attribute attribute_named(pugi::xml_node element, std::string_view name) {
  return element.find_attribute(
      [&](pugi::xml_attribute attribute) { return local_name(attribute.name()) == name; });
}

ThreeMfPart::ThreeMfPart(const Context& context, const std::filesystem::path& name,
                         std::string text)
    : XmlFile(context, name, std::move(text)) {
  if (local_name(root().name()) != "model") refuse(root(), "this is not a 3MF model");
  refuse_unknown_extensions();
  for (const pugi::xml_node resource : child_named(root(), "resources"))
    resources_.emplace(trimmed(resource.attribute("id").value()), resource);
}

void ThreeMfPart::refuse_unknown_extensions() const {
  for (std::string_view rest = root().attribute("requiredextensions").value(); !rest.empty();) {
    const std::string_view prefix = take_word(rest);
    const std::string_view uri = root().attribute(fmt::format("xmlns:{}", prefix).c_str()).value();
    if (uri.empty() || uri.find("/production/") != uri.npos || uri.find("/material/") != uri.npos ||
        uri.find("/trianglesets/") != uri.npos)
      continue;
    refuse(root(), fmt::format("the model needs the extension {}, which cannot be read",
                               printable(uri.substr(0, 100))));
  }
}

pugi::xml_node ThreeMfPart::resource(pugi::xml_node user, const char* id) const {
  const auto found = resources_.find(trimmed(id));
  if (found == resources_.end()) refuse(user, "there is no resource with the id " + excerpt(id));
  return found->second;
}

double ThreeMfPart::number(pugi::xml_node element, const char* attribute) const {
  const char* text = element.attribute(attribute).value();
  const std::optional<double> value = xml_number(text);
  if (!value || std::fabs(*value) > std::numeric_limits<float>::max())
    refuse(element,
           fmt::format("{} is {}, which is not a finite number", attribute, excerpt(text)));
  return *value;
}

std::int32_t ThreeMfPart::index(pugi::xml_node element, const char* attribute,
                                std::size_t count) const {
  const double value = number(element, attribute);
  if (value < 0 || value >= static_cast<double>(count) || value != std::floor(value)) {
    refuse(element, fmt::format("the index {} is {}, but there are {} to choose from", attribute,
                                value, count));
  }
  return static_cast<std::int32_t>(value);
}

Matrix4 ThreeMfPart::transform(pugi::xml_node element) const {
  const std::vector<double> values = numbers(element, element.attribute("transform").value());
  if (!values.empty() && values.size() != 12) refuse(element, "a transform needs 12 numbers");
  Matrix4 matrix;
  for (std::size_t i = 0; i < values.size(); ++i) matrix.rows[i % 3][i / 3] = values[i];
  return matrix;
}

double ThreeMfPart::meters_per_unit() const {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>({{"micron", 1e-6},
                                                                             {"millimeter", 1e-3},
                                                                             {"centimeter", 1e-2},
                                                                             {"inch", 0.0254},
                                                                             {"foot", 0.3048},
                                                                             {"meter", 1}});
  const std::string unit = lower_case(root().attribute("unit").as_string("millimeter"));
  for (const auto& [name, meters] : units) {
    if (unit.starts_with(name)) return meters;
  }
  refuse(root(), "unknown unit " + excerpt(unit));
}

ThreeMfPackage::ThreeMfPackage(const Context& context, const InputFile& file)
    : context_(context), name_(file.name()), archive_(context, file) {}

const ThreeMfPart& ThreeMfPackage::root() {
  const char* listing = "_rels/.rels";
  if (archive_.contains(listing)) {
    const XmlFile relationships(context_, name_ / listing, archive_.read(listing));
    for (const pugi::xml_node link : relationships.root()) {
      if (std::string_view(link.attribute("Type").value()).ends_with("/3dmodel"))
        return part(link.attribute("Target").value());
    }
  }
  return part("3D/3dmodel.model");
}

const ThreeMfPart& ThreeMfPackage::part(const std::string& path) {
  const auto known = parts_.find(path);
  if (known != parts_.end()) return known->second;
  const auto name = name_ / std::filesystem::path(printable(path)).relative_path();
  return parts_.try_emplace(path, context_, name, archive_.read(path)).first->second;
}

std::shared_ptr<const std::string> ThreeMfPackage::picture(const std::string& path) {
  std::shared_ptr<const std::string>& bytes = pictures_[path];
  if (!bytes && archive_.contains(path)) bytes = std::make_shared<std::string>(archive_.read(path));
  return bytes;
}

void ThreeMfPackage::warn(std::string_view message) { warnings_.add(at_line(name_, 0, message)); }

}  // namespace trilume
