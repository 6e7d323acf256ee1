#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color_and_distance;

void main()
{
    vec3 ray = view_ray(uv);
    float disc = smoothstep(0.9993, 0.9995, dot(ray, TO_SUN));
    // Downwards, it shows only through the cracks between columns.
    float above_ground = smoothstep(-0.16, -0.08, ray.y);
    color_and_distance = vec4(above_ground * sky(ray) + 12.0 * disc * SUN_COLOR, FAR);
}
