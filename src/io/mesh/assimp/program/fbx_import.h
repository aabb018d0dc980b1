#pragma once

// assimp reads an FBX file's hierarchy, meshes, materials, lights and cameras. It joins keyframes
// by straight lines, ignores layers and the ways of inheriting scale, and differs between its
// versions over skins and blend shapes. So these steps take all that moves from the file's own
// records.

#include <assimp/scene.h>

#include "io/mesh/assimp/imported_scene.h"
#include "io/mesh/assimp/program/fbx_animation.h"
#include "io/mesh/assimp/program/fbx_objects.h"

namespace trilume {

/// Makes the file ready for assimp, and notes in `scene` what this leaves out.
void rewrite_fbx(FbxObjects& objects, ImportedScene& scene);
/// Gives each bone the bind matrix that the file states.
void restore_fbx_bind_matrices(const FbxObjects& objects, const aiScene& scene);
/// Says which positions are skinned by dual quaternions.
void add_fbx_skinning_methods(const FbxObjects& objects, ImportedScene& scene);
/// Gives the nodes their transforms, at rest and in the animations.
void place_fbx_nodes(const FbxObjects& objects, const FbxTake& rest,
                     std::vector<FbxAnimation>& animations, ImportedScene& scene);
/// Replaces the tags by the names that they stand for.
void restore_fbx_names(const FbxObjects& objects, ImportedScene& scene);

}  // namespace trilume
