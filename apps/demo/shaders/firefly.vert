#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(location = 0) out vec2 offset;
layout(location = 1) flat out float brightness;

void main()
{
    vec4 firefly = scene.fireflies[gl_VertexIndex / 6];
    int corner = gl_VertexIndex % 3 + gl_VertexIndex % 6 / 3;
    offset = 2.0 * vec2(corner & 1, corner >> 1) - 1.0;
    brightness = firefly.w;
    gl_Position = project(firefly.xyz + 0.09 * (offset.x * normalize(scene.right.xyz) +
                                                offset.y * normalize(scene.up.xyz)));
}
