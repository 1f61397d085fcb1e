package target

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/proc"
)

// ConfigFile is where, in the current folder, a project names its own targets.
const ConfigFile = "refract.toml"

// A declaration is one [target.NAME] table.
type declaration struct {
	Command   string // as after "cmd="
	Use       string // or the name of a built-in target
	Env       map[string]string
	Timeout   string
	MemoryMiB uint32 `toml:"memory_mib"`
	Ignore    []string
}

func readConfig(path string) (map[string]declaration, error) {
	data, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	var config struct{ Target map[string]declaration }
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&config)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s: line %d: %s is not a setting; [target.NAME] takes command, use, env, timeout, memory_mib and ignore",
			path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		cause, _, _ := strings.Cut(strings.TrimPrefix(bad.Error(), "toml: "), " into struct field")
		err = fmt.Errorf("line %d: %s", line, strings.Replace(cause, "cannot decode TOML", "this setting cannot be a TOML", 1))
	}
	for name := range config.Target {
		if err == nil && (slices.Contains(kinds, name) || name == "" || strings.Contains(name, "=")) {
			err = fmt.Errorf("a target cannot be called %q", name)
		}
	}
	return config.Target, files.Named(path, err)
}

// Configured returns the names in [ConfigFile], if there is one.
func Configured() ([]string, error) {
	declared, err := readConfig(ConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.Sorted(maps.Keys(declared)), err
}

// A configured target is a built-in one under another name, with settings of its own.
type configured struct {
	Target
	name    string
	env     []string
	limits  proc.Limits
	ignored []*regexp.Regexp
}

// openConfigured takes "NAME[=FILE]". The target's own name has the file in full,
// so that a finding can be rechecked from any folder.
func openConfigured(ctx context.Context, fullName string, limits proc.Limits) (Target, error) {
	name, path, _ := strings.Cut(fullName, "=")
	path = cmp.Or(path, ConfigFile)
	if !strings.EqualFold(filepath.Ext(path), ".toml") {
		return nil, notATarget(fullName)
	}
	declared, err := readConfig(path)
	d, found := declared[name]
	switch {
	case err != nil && (path != ConfigFile || !errors.Is(err, fs.ErrNotExist)):
		return nil, err
	case !found:
		return nil, notATarget(name)
	}
	t, err := d.open(ctx, name, path, limits)
	if err != nil {
		return nil, fmt.Errorf("%s: target.%s: %w", path, name, err)
	}
	return t, nil
}

func (d declaration) open(ctx context.Context, name, path string, limits proc.Limits) (Target, error) {
	if (d.Command == "") == (d.Use == "") {
		return nil, errors.New(`it needs one of command = "mycc {in} -o {out}" and use = "TARGET"`)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	c := &configured{name: name + "=" + path}
	for _, key := range slices.Sorted(maps.Keys(d.Env)) {
		c.env = append(c.env, key+"="+d.Env[key])
	}
	for _, pattern := range d.Ignore {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("ignore: %w", err)
		}
		c.ignored = append(c.ignored, re)
	}
	if limits.Memory = cmp.Or(int64(d.MemoryMiB)<<20, limits.Memory); d.Timeout != "" {
		if limits.Time, err = time.ParseDuration(d.Timeout); err != nil || limits.Time <= 0 {
			return nil, fmt.Errorf(`timeout takes a time such as "30s", not %q`, d.Timeout)
		}
	}
	c.limits = limits
	c.Target, err = openBuiltIn(ctx, absoluteIn(filepath.Dir(path), cmp.Or(d.Use, "cmd="+d.Command)), setup{limits, c.env})
	return c, err
}

func (c *configured) Name() string { return c.name }

func (c *configured) Script(job Job) string {
	script := c.Target.Script(job)
	if script == "" || c.env == nil {
		return script
	}
	return "export " + proc.Quote(c.env...) + "; " + script
}

// Trace has no stages to give unless the target underneath has.
func (c *configured) Trace(ctx context.Context, job Job) ([]Stage, error) {
	if tracer, ok := c.Target.(Tracer); ok {
		return tracer.Trace(ctx, job)
	}
	return nil, nil
}

// LimitsOf returns the limits of a target that was opened with the given ones.
func LimitsOf(t Target, given proc.Limits) proc.Limits {
	if c, ok := t.(*configured); ok {
		given = c.limits
	}
	return given.OrDefault()
}

// Ignores reports whether t's settings call a fault with this message known.
func Ignores(t Target, message string) bool {
	c, ok := t.(*configured)
	return ok && slices.ContainsFunc(c.ignored, func(re *regexp.Regexp) bool { return re.MatchString(message) })
}
