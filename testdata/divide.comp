#version 450
layout(binding = 0) buffer Data { uint dividend, divisor; };

void main() { dividend /= divisor; }
