#version 450
#extension GL_GOOGLE_include_directive : require
// Shafts of sunlight: marches each view ray through the shadow map. --gpu-load adds steps.
#include "world.glsl"

layout(binding = DEMO_BINDING_SHADOW) uniform sampler2DShadow shadow;
layout(binding = DEMO_BINDING_LIT) uniform sampler2D lit;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    vec3 ray = view_ray(uv);
    float range = min(textureLod(lit, uv, 0.0).a, 36.0);
    vec3 from = seen_from_sun(scene.eye.xyz);
    vec3 to = seen_from_sun(scene.eye.xyz + range * ray);

    // Each pixel of a 2x2 block starts at another offset; the tone map pass averages them.
    ivec2 pixel = ivec2(gl_FragCoord.xy) & 1;
    float offset = (2 * (pixel.x ^ pixel.y) + pixel.y + 0.5) / 4.0;
    uint steps = 8 * scene.gpu_load;
    float sunlit = 0.0;
    for (uint i = 0; i < steps; i++)
        sunlit += textureLod(shadow, mix(from, to, (i + offset) / steps), 0.0);
    sunlit /= steps;

    color = vec4(range * (0.016 * sunlit * sunlit * halo(ray, 40.0) * SUN_COLOR +
                          vec3(0.0, 0.0001, 0.0004)), 0.0);
}
