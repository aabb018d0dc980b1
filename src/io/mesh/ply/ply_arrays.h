#pragma once

// Makes a mesh's arrays of what the rows of a PLY file held.

#include "io/mesh/asset_finder.h"
#include "io/mesh/ply/ply_fields.h"

namespace trilume {

/// Reads again the lists that the first pass had no room for, and turns their lengths into starts.
/// Returns how many faces have a list that does not fit their corners, which is left out.
Index read_whole_lists(Context& context, const InputFile& file, ReadPlyAgain read_again,
                       PlyContents& contents);

/// Gives the data of each face to its triangles, which are still fans. Corners that have equal
/// texture coordinates or normals share them.
void add_face_data(Context& context, const InputFile& file, PlyFaceData faces, Mesh& mesh);

/// Adds the triangles of strips, in which -1 starts another. Those that repeat a corner only join
/// two strips, and are left out.
void add_strips(Context& context, const InputFile& file, const PlyList& strips, Mesh& mesh);

/// Fills the mesh's colours from the packed ones, if there are any, and adds the attribute `alpha`
/// if their highest bytes are opacities.
void unpack_colors(Context& context, PlyContents& contents);

/// Makes a material of each texture that the header names. The face attribute `texnumber` picks
/// among them, and without it all faces have the first.
void add_textures(Context& context, const InputFile& file, const PlyHeader& header,
                  AssetFinder& assets, Mesh& mesh);

/// Returns the material that stands for a texture of a PLY file.
Material ply_material(Texture texture, bool multiply_colors);

}  // namespace trilume
