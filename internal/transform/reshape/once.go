package reshape

import "github.com/refract/refract/internal/transform"

// Once puts a region in a loop that runs one time: it ends in a break, or in while (false).
type Once Site

func (t Once) Check(s *transform.State) error {
	_, err := Site(t).check(s)
	return err
}

func (t Once) Apply(s *transform.State) {
	f := Site(t).open(s)
	latch := f.after.Before().AddBlock(f.Label())
	f.loopMerge(latch.ID(), t.Form)
	f.header.End().Add(transform.Branch(t.Entry))
	if t.Form%2 == 0 {
		latch.End().Add(transform.Branch(f.header.ID()))
		return
	}
	f.exit.Redirect(f.after.ID(), latch.ID())
	latch.End().Add(transform.BranchIf(f.Bools().Const(0), true, f.header.ID(), f.after.ID()))
}
