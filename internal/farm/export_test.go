package farm

import "github.com/refract/refract/internal/store"

type Hunter = hunter

// UseStandIn has w try variants with another hunter than the real one.
func (w *Worker) UseStandIn(newHunter func(store.Store) Hunter) { w.standIn = newHunter }
