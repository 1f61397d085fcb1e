// Package rewrite holds the steps that compute one instruction's result with other instructions.
package rewrite
