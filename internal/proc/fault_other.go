//go:build !linux

package proc

import "context"

// FaultSite needs Linux.
func (Command) FaultSite(context.Context) string { return "" }
