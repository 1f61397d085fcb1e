package motion

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// PermutePhi reorders the edges of a phi: new pair i is old pair Order[i].
type PermutePhi struct {
	Phi   ir.ID    `wire:"1,result_id"`
	Order []uint32 `wire:"2,permutation"`
}

func (t PermutePhi) Check(s *transform.State) error {
	phi, err := s.Local(t.Phi, spv.OpPhi)
	return cmp.Or(err, transform.Permutation(t.Order, phi.NumArgs()/2))
}

func (t PermutePhi) Apply(s *transform.State) {
	phi := s.Def(t.Phi)
	permuted := phi.Copy()
	for i, old := range t.Order {
		copy(permuted.Args[2*i:], phi.Args()[2*old:2*old+2])
	}
	phi.Rewrite(permuted)
}
