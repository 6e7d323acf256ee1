#version 450
// Arithmetic that no compiler can shorten. gl.c has the same.

layout(push_constant) uniform Size {
    int turns;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    vec2 point = uv;
    for (int i = 0; i < turns; i++)
        point = fract(point.yx * point + 0.37);
    color = point.xyxy;
}
