package farm

import "github.com/refract/refract/internal/campaign"

type Hunter = hunter

var CouldDraw = couldDraw

// UseStandIn has w try variants with another hunter than the real one.
func (w *Worker) UseStandIn(newHunter func(campaign.Store) Hunter) { w.standIn = newHunter }
