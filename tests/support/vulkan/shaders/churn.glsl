layout(push_constant) uniform Load { uint rounds; };

/* Each round needs the one before, so no compiler or GPU can shorten the chain. */
float churn(float value)
{
    for (uint i = 0; i < rounds; i++)
        value = sin(value * 1.7 + 0.3);
    return value;
}
