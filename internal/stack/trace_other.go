//go:build !linux || !(amd64 || arm64)

package stack

import (
	"context"

	"github.com/refract/refract/internal/proc"
)

// Of needs Linux, on x86-64 or arm64.
func Of(context.Context, proc.Command) Trace { return Trace{} }
