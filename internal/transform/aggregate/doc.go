// Package aggregate holds the steps that lower and build records, and that merge
// and split access chains. Package lower does the work. Unlike spirv-fuzz's
// kinds, they declare the types and constants that they need.
package aggregate
