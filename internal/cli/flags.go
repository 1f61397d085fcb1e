package cli

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/spv"
)

// outputFlag adds the -o flag that a command cannot do without.
func outputFlag(cmd *cobra.Command, path *string, usage string) {
	cmd.Flags().StringVarP(path, "output", "o", "", usage)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *path == "" {
			return fmt.Errorf("give the output with -o; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// envFlag is the value of --target-env.
type envFlag struct{ env *spv.Env }

func (f envFlag) String() string { return string(*f.env) }
func (f envFlag) Type() string   { return "ENV" }

func (f envFlag) Set(name string) (err error) {
	*f.env, err = spv.ParseEnv(name)
	return err
}

func jobsFlag(cmd *cobra.Command, jobs *int, usage string) {
	*jobs = runtime.GOMAXPROCS(0)
	cmd.Flags().Var(jobsValue{jobs}, "jobs", usage)
}

type jobsValue struct{ jobs *int }

func (v jobsValue) String() string { return strconv.Itoa(*v.jobs) }
func (v jobsValue) Type() string   { return "N" }

func (v jobsValue) Set(text string) (err error) {
	const most = 1024
	if *v.jobs, err = strconv.Atoi(text); err != nil || *v.jobs < 1 || *v.jobs > most {
		return fmt.Errorf("it takes a number from 1 to %d", most)
	}
	return nil
}

type timeoutValue struct{ limit *time.Duration }

func (v timeoutValue) String() string { return v.limit.String() }
func (v timeoutValue) Type() string   { return "TIME" }

func (v timeoutValue) Set(text string) (err error) {
	if *v.limit, err = time.ParseDuration(text); err != nil || *v.limit <= 0 {
		return errors.New("it takes a time such as 30s")
	}
	return nil
}
