#include "softbody/surface/surface.h"

#include "render/material/texture_set.h"
#include "softbody/readouts.h"
#include "softbody/setup/checks.h"
#include "softbody/setup/setup.h"

namespace trilume::softbody {
namespace {

Skin& bound_skin(Context& context, State& state, BodyState& body) {
  const BodyView view = state.view(body);
  Skin& skin = body.skin ? *body.skin : body.skin.emplace(context, *body.given, view, body.home);
  skin.bind(context, view, body.bonds_version);
  return skin;
}

std::shared_ptr<const Mesh> skinned_mesh(Context& context, State& state, BodyState& body) {
  Skin& skin = bound_skin(context, state, body);
  std::shared_ptr<const Mesh> whole = skin.deform(
      context, state.view(body), part_of(body, state.now()).u, body.origin_at(state.time));
  if (body.is_whole()) return whole;
  find_pieces(context, body);
  return std::make_shared<Mesh>(
      skin.in_pieces(context, body.pieces, *body.given, describe_body(state.world, body.number)));
}

/// A rebuilt mesh has no texture coordinates, so it takes the plain colour of the first material.
/// The colour beside a texture is usually white, and not what the body looks like.
void copy_plain_material(const Mesh& source, Mesh& mesh) {
  if (source.parts.empty() || source.parts[0].material < 0) return;
  const trilume::Material& first = source.materials[source.parts[0].material];
  if (!first.defined || names_texture(first)) return;
  mesh.materials = {{.name = first.name, .defined = true, .color = first.color}};
  mesh.parts = {{.material = 0}};
}

std::shared_ptr<const Mesh> mesh_from_points(Context& context, State& state, BodyState& body) {
  const Points placed = place_points(context, state, body);
  MaterialPoints points{
      placed.position, placed.volume, {}, static_cast<float>(body.given->spacing)};
  if (!body.has_melted) {
    find_pieces(context, body);
    points.pieces = body.pieces;
  }
  Mesh mesh = body.given->surface == Surface::surfels ? surfel_surface(context, points)
                                                      : rebuilt_surface(context, points);
  mesh.origin += placed.origin;
  copy_plain_material(*body.given->mesh, mesh);
  return std::make_shared<Mesh>(std::move(mesh));
}

}  // namespace

std::shared_ptr<const Mesh> make_surface(Context& context, State& state, BodyState& body) {
  const Surface kind = body.given->surface;
  const bool keeps_mesh = kind == Surface::mesh || (kind == Surface::automatic && body.is_whole());
  return keeps_mesh ? skinned_mesh(context, state, body) : mesh_from_points(context, state, body);
}

void reset_skin(Context& context, State& state, BodyState& body) {
  bound_skin(context, state, body)
      .reset_rest_shape(context, state.view(body), part_of(body, state.now()).u);
}

}  // namespace trilume::softbody
