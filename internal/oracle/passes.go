package oracle

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/refract/refract/internal/compare"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target"
)

// An Audit is what came of comparing the input and the output of each pass of a compile.
type Audit struct {
	compare.Result
	// Pass is the first that is wrong, if one is. Before and After are its input and its output.
	Pass          string
	Before, After []byte
}

// A prefix is the options that run a compile as far as one of its passes.
type prefix struct {
	pass    string
	options []string
}

// prefixes returns one for each pass, or only the whole compile if the target shows none.
func (o Oracle) prefixes(options []string) (all []prefix) {
	passes := o.Target.Passes(options)
	for last, pass := range passes {
		if pass.Name == "" {
			continue
		}
		p := prefix{pass: pass.Option}
		for i, other := range passes {
			if i <= last || other.Name == "" {
				p.options = append(p.options, other.Option)
			}
		}
		all = append(all, p)
	}
	if all == nil {
		return []prefix{{o.Target.Compiler().Name, options}}
	}
	return all
}

// Audit checks each pass that changes the job's module, which must be valid, and stops at the first
// that is wrong. The options are those of each comparison.
func (o Oracle) Audit(ctx context.Context, job target.Job, entry shaderio.Entry, options compare.Options) (a Audit,
	err error) {
	if o.Target.Product != target.Module {
		return a, fmt.Errorf("%s gives no module to compare", o.Target.Name)
	}
	prefixes, before, changes := o.prefixes(job.Options), job.Module, 0
	for i, p := range prefixes {
		part := p.pass
		if job.Options = p.options; len(prefixes) > 1 {
			part = fmt.Sprintf("pass %d, %s", i+1, p.pass)
		}
		v, err := o.Judge(ctx, job, nil)
		switch {
		case err != nil:
			return a, err
		case !v.Validated || v.Own() != nil: // what follows would say nothing of the later passes
			a.Result = compare.Result{Verdict: compare.Undecided, Reason: part + ": " + v.whyNoModule()}
			return a, nil
		case bytes.Equal(v.Module(), before):
			continue
		}
		r, err := o.compareModules(ctx, job, [...][]byte{before, v.Module()}, entry, options)
		if a.Result = a.Then(part, r); err != nil {
			return a, err
		} else if r.Verdict == compare.Differs {
			return Audit{a.Result, p.pass, before, v.Module()}, nil
		}
		before, changes = v.Module(), changes+1
	}
	if a.Verdict != compare.Undecided {
		a.Verdict, a.Reason = compare.Equal,
			fmt.Sprintf("%d of %d passes change the module, and each is proved right", changes, len(prefixes))
	}
	return a, nil
}

func (v Verdict) whyNoModule() string {
	if s := v.Own(); s != nil {
		return fmt.Sprintf("%s: %s", s.Kind, s.Detail)
	}
	return cmp.Or(v.Unsupported, v.Unjudged)
}

func (o Oracle) compareModules(ctx context.Context, job target.Job, modules [2][]byte, entry shaderio.Entry,
	options compare.Options) (compare.Result, error) {
	pair := compare.Pair{Entry: entry, Environment: o.Target.Environment}
	var err error
	if pair.A, err = ir.Decode(modules[0]); err == nil {
		pair.B, err = ir.Decode(modules[1])
	}
	if err != nil {
		return compare.Result{}, err
	}
	r, err := pair.Compare(ctx, options)
	if r.Verdict != compare.Differs || !o.Target.MayRebind {
		return r, err
	}
	// A hunt knows the ways in which such an output's bindings may be matched up.
	job.Inputs = r.Inputs
	v, err := o.Try(ctx, job, WrongResult)
	if v.Own() == nil {
		r = compare.Result{Verdict: compare.Undecided,
			Reason: "the output numbers its bindings otherwise than the input"}
	}
	return r, err
}
