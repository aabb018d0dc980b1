#pragma once

// Turns what assimp has read into an `ImportedScene`.

#include <map>
#include <string>
#include <vector>

#include <assimp/scene.h>
#include <assimp/version.h>

#include "io/mesh/assimp/imported_scene.h"

namespace trilume {

inline bool assimp_is_at_least(unsigned major, unsigned minor) {
  return std::pair(aiGetVersionMajor(), aiGetVersionMinor()) >= std::pair(major, minor);
}

inline Vec3f vector_of(const aiVector3D& v) { return {v.x, v.y, v.z}; }

/// The last row is dropped, since rounding and careless writers leave other numbers there.
inline Matrix4 matrix_of(const aiMatrix4x4& given) {
  Matrix4 matrix;
  for (unsigned row = 0; row < 3; ++row) {
    for (unsigned column = 0; column < 4; ++column) matrix.rows[row][column] = given[row][column];
  }
  return matrix;
}

/// assimp refers to nodes by name. Each has its own in the file that assimp gets, and so those that
/// share one are instances of one node.
using NodesByName = std::multimap<std::string, std::int32_t>;

/// A mesh, with the bones that its joints index. A null bone stands for the mesh's own node, which
/// holds the positions that no bone does.
struct JoinedMesh {
  ImportedMesh mesh;
  std::vector<const aiBone*> bones;
};

/// assimp splits a mesh by material, and gives each corner a vertex. This undoes both.
JoinedMesh join_meshes(const aiScene& scene, const std::vector<unsigned>& pieces);

/// Adds the nodes, with their meshes and skins. A parent comes before its children.
NodesByName add_nodes(const aiScene& scene, ImportedScene& result);
void add_lights(const aiScene& scene, const NodesByName& nodes, ImportedScene& result);

void add_collada_animations(const aiScene& scene, const NodesByName& nodes, ImportedScene& result);
void add_fbx_cameras(const aiScene& scene, const NodesByName& nodes, ImportedScene& result);
void add_fbx_materials(const aiScene& scene, bool is_from_blender, ImportedScene& result);

}  // namespace trilume
