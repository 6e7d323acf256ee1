#version 450
#extension GL_GOOGLE_include_directive : require
#include "apps/demo/scene.h"

layout(binding = DEMO_BINDING_LIT) uniform sampler2D lit;
layout(binding = DEMO_BINDING_MIST) uniform sampler2D mist;
layout(binding = DEMO_BINDING_BLOOM) uniform sampler2D bloom;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    // At a corner between texels, one filtered sample is the mean of a 2x2 block.
    vec2 mist_size = textureSize(mist, 0);
    vec3 light = texelFetch(lit, ivec2(gl_FragCoord.xy), 0).rgb +
                 textureLod(mist, round(uv * mist_size) / mist_size, 0.0).rgb +
                 0.7 * textureLod(bloom, uv, 0.0).rgb;
    light *= 1.0 - 1.2 * dot(uv - 0.5, uv - 0.5);
    light += 0.1 * max(light.gbr + light.brg - 1.0, 0.0); // What is very bright turns white.
    color = vec4(1.0 - exp(-1.5 * light), 1.0);
}
