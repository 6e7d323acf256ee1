#version 450
#extension GL_GOOGLE_include_directive : require
#include "apps/demo/scene.h"
#include "blur.glsl"

layout(binding = DEMO_BINDING_LIT) uniform sampler2D lit;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(blur(lit, uv, dFdx(uv), 0.3), 0.0);
}
