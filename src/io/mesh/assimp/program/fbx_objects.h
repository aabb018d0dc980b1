#pragma once

// assimp reads an FBX file's meshes, materials, transforms and keyframes. It tells objects apart
// only by their names, misreads some forms, and differs between its versions over skins and blend
// shapes. So it gets a rewritten file, in which a tag replaces each name, and its result is then
// mended from the file's own records.

#include <map>
#include <optional>

#include <assimp/scene.h>

#include "io/mesh/assimp/imported_scene.h"
#include "io/mesh/assimp/program/fbx_records.h"

namespace trilume {

struct FbxObject {
  struct Link {
    const FbxObject* child;
    /// Its values are a type, the ids of the child and the parent, and perhaps a property's name.
    FbxRecord* connection;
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
  /// The file must outlive this.
  explicit FbxObjects(std::string_view file);

  FbxRecords& records() { return records_; }
  const FbxRecords& records() const { return records_; }
  const std::vector<FbxObject>& all() const { return objects_; }
  /// Returns one of the numbers of a property, if the object itself states it.
  std::optional<double> property(const FbxObject& object, std::string_view name, int index) const;

  /// Adds an object for assimp alone, and returns the id that it has been given.
  std::string_view add_object(FbxRecord record);
  FbxRecord& add_connection(const FbxRecord& record);

  /// Renames an object with the tag of `meant`.
  void set_tag(const FbxObject& object, const FbxObject& meant);
  /// Returns the object whose tag starts a name, or null.
  const FbxObject* tagged(std::string_view name) const;
  /// Whether a name is a tag and no more.
  static bool is_tag(std::string_view name);
  /// Replaces the tags in a text by the names that they stand for.
  std::string with_names(std::string_view text) const;

 private:
  FbxRecords records_;
  FbxRecord* object_list_ = records_.root().find("Objects");
  FbxRecord* connection_list_ = records_.root().find("Connections");
  std::vector<FbxObject> objects_;
  std::map<std::string_view, std::size_t> by_id_;
  std::uint64_t last_added_id_ = 0;
};

/// Notes in `scene` what this leaves out.
void rewrite_fbx(FbxObjects& objects, ImportedScene& scene);
/// Gives each bone the bind matrix that the file states.
void restore_fbx_bind_matrices(const FbxObjects& objects, const aiScene& scene);
/// Mends a converted scene, and puts back its names.
void restore_fbx(const FbxObjects& objects, ImportedScene& scene);

}  // namespace trilume
