"""The physical world: body, synergy controllers, objects, percepts, recordings and the renderer.

Frame: x away from the body, y to its left, z up, table top at z = 0. SI units; quaternions are xyzw.
Import from the modules: this file stays empty so that reading a recording never loads PyBullet.
"""
