#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
#include "prism.glsl"

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 from_top;
layout(location = 2) flat out vec4 normal_and_glow;

void main()
{
    Vertex vertex = prism_vertex(scene.eye.xyz);
    position = vertex.position;
    from_top = vertex.from_top;
    normal_and_glow = vec4(vertex.normal, vertex.glow);
    gl_Position = project(position);
}
