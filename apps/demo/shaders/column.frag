#version 450
#extension GL_GOOGLE_include_directive : require
// Polished dark stone, which glows where a wave lifts it.
#include "world.glsl"

layout(binding = DEMO_BINDING_SHADOW) uniform sampler2DShadow shadow;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 from_top;
layout(location = 2) flat in vec4 normal_and_glow;
layout(location = 0) out vec4 color_and_distance;

void main()
{
    vec3 normal = normal_and_glow.xyz;
    float range = distance(position, scene.eye.xyz);
    vec3 ray = (position - scene.eye.xyz) / range;
    vec3 mirrored = reflect(ray, normal);
    float sunlit = textureLod(shadow, seen_from_sun(position + 0.1 * normal), 0.0);

    float grazing = 1.0 + dot(ray, normal);
    float fresnel = 0.05 + 0.6 * grazing * grazing * grazing;
    vec3 color = vec3(0.002, 0.004, 0.012) * (1.0 + normal.y) + fresnel * sky(mirrored) +
                 sunlit * SUN_COLOR *
                     (0.3 * max(dot(normal, TO_SUN), 0.0) + 4.0 * fresnel * halo(mirrored, 150.0));

    vec2 folded = abs(from_top.xz);
    float rim = smoothstep(0.3, 0.48, max(folded.x, dot(folded, vec2(0.5, 0.866))));
    float lit_part = normal.y > 0.0 ? 0.15 + rim : 1.0 / (1.0 - 5.0 * from_top.y);
    color += normal_and_glow.w * lit_part * GLOW_COLOR;

    color_and_distance = vec4(color, range);
}
