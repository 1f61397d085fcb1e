// UTCC's header defines the coordinates as constant zeros, which clang would fold
// into their uses. It leaves a weak symbol alone.
#pragma weak threadIdx
#pragma weak blockIdx
#pragma weak blockDim
#pragma weak gridDim
