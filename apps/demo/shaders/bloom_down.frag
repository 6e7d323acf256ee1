#version 450
#extension GL_GOOGLE_include_directive : require
#include "apps/demo/scene.h"
#include "blur.glsl"

layout(binding = DEMO_BINDING_BLOOM_ACROSS) uniform sampler2D blurred_across;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(blur(blurred_across, uv, dFdy(uv), 0.0), 0.0);
}
