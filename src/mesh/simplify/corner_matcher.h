#pragma once

#include "mesh/simplify/vertex_graph.h"

namespace trilume {

/// For simplified triangles over a graph's vertices, finds the original faces and corners that fit
/// them best. `charts` has a number for each original triangle, from `VertexGraph::charts`. Each
/// result takes all its texture coordinates from one chart, since a triangle that spanned two would
/// show whatever lies between them in the picture.
std::vector<std::vector<KeptTriangle>> match_corners(const VertexGraph& graph,
                                                     const std::vector<std::uint32_t>& charts,
                                                     const std::vector<std::uint32_t>& triangles);

}  // namespace trilume
