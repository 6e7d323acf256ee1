#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(location = 0) out vec2 offset;
layout(location = 1) flat out float brightness;

void main()
{
    vec4 firefly = scene.fireflies[gl_VertexIndex / 6];
    offset = quad_corner(gl_VertexIndex);
    brightness = firefly.w;
    gl_Position = project(firefly.xyz + 0.09 * (offset.x * normalize(scene.right.xyz) +
                                                offset.y * normalize(scene.up.xyz)));
}
