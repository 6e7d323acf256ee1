#version 450

layout(location = 0) in vec2 offset;
layout(location = 1) flat in float brightness;
layout(location = 0) out vec4 color;

void main()
{
    float core = max(1.0 - dot(offset, offset), 0.0);
    color = vec4(brightness * core * core * core * vec3(5.0, 3.2, 0.7), 0.0);
}
