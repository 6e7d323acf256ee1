// Makes the columns' vertices: a top, and the three sides that face the viewer.

layout(binding = ITTG_BINDING_WAVES) readonly buffer Waves {
    vec4 waves[2][ITTG_COLUMNS];
};

const float RADIUS = 0.55;
const float SIXTH_TURN = radians(60.0);
const int TOP_VERTICES = 12;

struct Vertex {
    vec3 position;
    vec3 normal;
    vec3 from_top; // From the middle of the column's top.
    float glow;
};

vec2 heading(float sixths)
{
    return vec2(cos(sixths * SIXTH_TURN), sin(sixths * SIXTH_TURN));
}

Vertex prism_vertex(vec3 viewer)
{
    int column = gl_VertexIndex / ITTG_COLUMN_VERTICES;
    int index = gl_VertexIndex % ITTG_COLUMN_VERTICES;
    vec2 center = column_center(column);
    vec2 state = waves[scene.parity][column].zw;

    Vertex vertex = Vertex(vec3(0), vec3(0, 1, 0), vec3(0), state.y);
    float corner = index % 3 == 0 ? 0 : index / 3 + index % 3;
    if (index >= TOP_VERTICES) {
        vec2 to_viewer = viewer.xz - center;
        float side = round(atan(to_viewer.y, to_viewer.x) / SIXTH_TURN) + index / 6 - 3;
        int quad_corner = index % 3 + index % 6 / 3;
        corner = side - 1 + (quad_corner & 1);
        vertex.from_top.y = quad_corner < 2 ? 0.0 : -1.2 - max(state.x, 0.0);
        vertex.normal = vec3(heading(side), 0).xzy;
    }
    vertex.from_top.xz = RADIUS * heading(corner + 0.5);
    vertex.position = vec3(center.x, state.x, center.y) + vertex.from_top;
    return vertex;
}
