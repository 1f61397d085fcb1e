// clang includes this part of cuRAND in all CUDA code, but a toolkit need not have cuRAND.
