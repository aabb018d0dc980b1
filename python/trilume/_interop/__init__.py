"""Meshes and models to and from trimesh and Open3D. Those are imported only to make their own."""
