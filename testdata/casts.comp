#version 450
layout(binding = 0) buffer Data { float x; int rounded, scaled; };

void main() {
    rounded = int(x);
    scaled = int(float(rounded & 255) * 1.5);
}
