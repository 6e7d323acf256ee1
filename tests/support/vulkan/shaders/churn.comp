#version 450
#extension GL_GOOGLE_include_directive : require
#include "churn.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { float results[]; };

void main()
{
    results[gl_GlobalInvocationID.x] = churn(float(gl_GlobalInvocationID.x));
}
