#pragma once

// Closed meshes with outward triangles, centred on zero. Whatever is round has y as its axis, and
// `segments` flat sides about it. All of them throw ArgumentError.

#include <vector>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Points in a plane, in order.
using Outline = std::vector<Vec2<double>>;

Mesh make_box(Context& context, Vec3d size);

/// Makes a UV sphere with `rings` bands from pole to pole; 0 means half as many as the segments.
Mesh make_sphere(Context& context, double radius, int segments = 64, int rings = 0);
/// Makes a subdivided icosahedron, which has 20 * 4^`subdivisions` triangles of nearly one size.
Mesh make_icosphere(Context& context, double radius, int subdivisions = 4);

Mesh make_cylinder(Context& context, double radius, double height, int segments = 64);
/// `radius` is the radius of the lower end.
Mesh make_cone(Context& context, double radius, double height, double top_radius = 0,
               int segments = 64);
Mesh make_torus(Context& context, double radius, double tube_radius, int segments = 64,
                int tube_segments = 32);

/// Makes a surface of revolution, by turning a profile of (radius, y) about y, without centring it.
/// A profile that runs counter-clockwise, such as from the bottom up, gives outward triangles. The
/// mesh is closed if the profile starts and ends on the axis, or ends where it starts.
Mesh revolve(Context& context, const Outline& profile, int segments = 64);

/// A prism over a polygon of (x, y), from z = -height / 2 to height / 2. The polygon may be concave
/// and run either way, but must not cross itself. At the top it is scaled about zero by `taper`.
Mesh extrude(Context& context, const Outline& polygon, double height, double taper = 1);

}  // namespace trilume
