#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
#include "prism.glsl"

void main()
{
    vec3 texel = seen_from_sun(prism_vertex(1000.0 * TO_SUN).position);
    gl_Position = vec4(2.0 * texel.xy - 1.0, texel.z, 1.0);
}
