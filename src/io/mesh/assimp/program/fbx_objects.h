#pragma once

// assimp tells an FBX file's objects apart only by their names. So in the file that it gets, a tag
// replaces each name, and leads from assimp's result back to the object's own records.

#include <map>
#include <optional>

#include "io/mesh/assimp/program/fbx_records.h"

namespace trilume {

struct FbxObject {
  struct Link {
    const FbxObject* child;
    /// Its values are a type, the ids of the child and the parent, and perhaps a property's name.
    FbxRecord* connection;

    void disconnect() const { connection->key = {}; }
  };

  FbxRecord* record;
  std::string_view name;
  /// The record's key, or for a geometry or a deformer its subclass, such as "Mesh" or "Skin".
  std::string_view kind;
  std::vector<Link> links;

  std::string_view id() const { return record->values[0]; }
  std::vector<const FbxObject*> children(std::string_view wanted) const;
};

class FbxObjects {
 public:
  /// The file must outlive this, and may be changed.
  explicit FbxObjects(std::string& file);

  FbxRecords& records() { return records_; }
  const FbxRecords& records() const { return records_; }
  const std::vector<FbxObject>& all() const { return objects_; }
  bool is_from_blender();
  /// Returns one of the numbers of a property, if the object or its class's template states one
  /// that is finite.
  std::optional<double> property(const FbxObject& object, std::string_view name,
                                 int index = 0) const;

  /// Adds an object for assimp alone, and returns the id that it has been given.
  std::string_view add_object(FbxRecord record);
  FbxRecord& add_connection(const FbxRecord& record);
  /// Keeps from assimp the objects whose kinds start with `prefix`, and their connections.
  void withhold(std::string_view prefix);

  /// Renames a record with the tag of `meant`.
  void set_tag(FbxRecord& record, const FbxObject& meant);
  /// Returns the object whose tag starts a name, or null.
  const FbxObject* tagged(std::string_view name) const;
  /// Whether a name is a tag and no more.
  static bool is_tag(std::string_view name);
  /// Replaces the tags in a text by the names that they stand for.
  std::string with_names(std::string_view text) const;

 private:
  void read_templates();

  FbxRecords records_;
  FbxRecord* object_list_ = records_.root().find("Objects");
  FbxRecord* connection_list_ = records_.root().find("Connections");
  std::vector<FbxObject> objects_;
  std::map<std::string_view, std::size_t> by_id_;
  /// The properties of the templates, by the kind of object and then by name.
  std::map<std::pair<std::string_view, std::string_view>, const FbxRecord*> defaults_;
  std::uint64_t last_added_id_ = 0;
};

}  // namespace trilume
