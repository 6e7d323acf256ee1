#version 450
#extension GL_GOOGLE_include_directive : require
// Vertices 0 to 5 go round a column's top, turned so that the first four face the camera, and
// 6 to 9 lie below those four. A triangle takes its normal from its first vertex.
#include "world.glsl"

layout(binding = DEMO_BINDING_WAVES) readonly buffer Waves {
    vec4 waves[2][DEMO_COLUMNS];
};

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 from_top;
layout(location = 2) flat out vec4 normal_and_glow;

const float SIXTH_TURN = radians(60.0);

vec3 heading(float sixths)
{
    return vec3(cos(sixths * SIXTH_TURN), 0.0, sin(sixths * SIXTH_TURN));
}

void main()
{
    int column = gl_VertexIndex / DEMO_COLUMN_VERTICES;
    int vertex = gl_VertexIndex % DEMO_COLUMN_VERTICES;
    vec2 center = column_center(column);
    vec4 state = waves[scene.parity][column];

    vec2 to_eye = scene.eye.xz - center;
    float side = round(atan(to_eye.y, to_eye.x) / SIXTH_TURN) - 1 + vertex % 6;
    bool top = vertex < 6;
    from_top = 0.56 * heading(side - 0.5) + vec3(0.0, top ? 0.0 : POOL_FLOOR - state.z, 0.0);
    position = vec3(center.x, state.z, center.y) + from_top;
    normal_and_glow = vec4(top ? vec3(0, 1, 0) : heading(side), state.w);
    gl_Position = project(position);
}
