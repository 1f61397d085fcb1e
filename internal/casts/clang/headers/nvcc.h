// nvcc gives host code a min and a max, and clang does not.
#pragma clang system_header
template <class T, class U> __host__ auto min(T x, U y) -> decltype(+x + +y) { return y < x ? y : x; }
template <class T, class U> __host__ auto max(T x, U y) -> decltype(+x + +y) { return x < y ? y : x; }
