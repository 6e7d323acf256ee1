#version 450
// One triangle that covers the target, at the far plane.

layout(location = 0) out vec2 uv;

void main()
{
    uv = 2.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(2.0 * uv - 1.0, 1.0, 1.0);
}
