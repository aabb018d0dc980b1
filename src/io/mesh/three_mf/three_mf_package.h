#pragma once

#include <map>
#include <memory>
#include <string>

#include "trilume/core/matrix.h"

#include "core/warning_list.h"
#include "io/file/zip_reader.h"
#include "io/text/xml_file.h"

namespace trilume {

/// These find a child or an attribute under any prefix.
pugi::xml_node child_named(pugi::xml_node element, std::string_view name);
pugi::xml_attribute attribute_named(pugi::xml_node element, std::string_view name);

/// One model file of a 3MF package. The methods throw ParseError.
class ThreeMfPart : public XmlFile {
 public:
  ThreeMfPart(const Context& context, const std::filesystem::path& name, std::string text);

  /// Returns the resource of an id, which `user` names.
  pugi::xml_node resource(pugi::xml_node user, const char* id) const;
  double number(pugi::xml_node element, const char* attribute) const;
  /// Reads an attribute that indexes `count` things.
  std::int32_t index(pugi::xml_node element, const char* attribute, std::size_t count) const;
  /// Reads the attribute "transform".
  Matrix4 transform(pugi::xml_node element) const;
  double meters_per_unit() const;

 private:
  void refuse_unknown_extensions() const;

  std::map<std::string_view, pugi::xml_node> resources_;
};

/// The archive of a 3MF file, whose parts are read when they are first needed.
class ThreeMfPackage {
 public:
  ThreeMfPackage(const Context& context, const InputFile& file);

  /// The part that has the build.
  const ThreeMfPart& root();
  const ThreeMfPart& part(const std::string& path);
  /// Takes out of the root part the shapes that a slicer does not print.
  void remove_slicer_modifiers(const ThreeMfPart& root);
  /// Returns null if there is no such member.
  std::shared_ptr<const std::string> picture(const std::string& path);

  void warn(std::string_view message);
  void give_warnings() const { warnings_.give(context_); }

 private:
  const Context& context_;
  std::filesystem::path name_;
  ZipReader archive_;
  WarningList warnings_;
  std::map<std::string, ThreeMfPart> parts_;
  std::map<std::string, std::shared_ptr<const std::string>> pictures_;
};

}  // namespace trilume
