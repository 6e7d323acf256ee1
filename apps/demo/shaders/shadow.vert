#version 450
#extension GL_GOOGLE_include_directive : require
// The sun is low, so an upright card that faces it casts the same shadow as a column.
#include "world.glsl"

layout(binding = DEMO_BINDING_WAVES) readonly buffer Waves {
    vec4 waves[2][DEMO_COLUMNS];
};

void main()
{
    int column = gl_VertexIndex / 6;
    vec2 corner = quad_corner(gl_VertexIndex);
    vec2 center = column_center(column);
    float height = corner.y > 0.0 ? waves[scene.parity][column].z : POOL_FLOOR;
    vec3 texel = seen_from_sun(vec3(center.x, height, center.y) + 0.52 * corner.x * ACROSS_SUN);
    gl_Position = vec4(2.0 * texel.xy - 1.0, texel.z, 1.0);
}
