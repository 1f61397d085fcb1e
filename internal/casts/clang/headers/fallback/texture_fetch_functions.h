// clang includes this in all CUDA code, but later toolkits no longer have it.
