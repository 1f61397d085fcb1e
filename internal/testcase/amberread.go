package testcase

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/spv"
)

// A statement is one command of an Amber script.
type statement struct {
	line  int
	words []string
	text  string // of a shader or a virtual file
}

// at returns word i, or "".
func (s statement) at(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i]
}

// after returns the words after a keyword, or none. The first two words are a command and a name.
func (s statement) after(keyword string) statement {
	rest := s.words[min(2, len(s.words)):]
	s.words = nil
	if i := slices.Index(rest, keyword); i >= 0 {
		s.words = rest[i+1:]
	}
	return s
}

// number returns word i as a count, or -1.
func (s statement) number(i int) int {
	n, err := strconv.ParseUint(s.at(i), 0, 31)
	if err != nil {
		return -1
	}
	return int(n)
}

func (s statement) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: "+format, append([]any{s.line}, args...)...)
}

func splitStatements(script string) (all []statement, err error) {
	lines := strings.Split(script, "\n")
	for i := 0; i < len(lines); {
		s := statement{line: i + 1}
		for inData, more := false, true; more || inData; i++ {
			if i == len(lines) {
				return nil, s.errorf("the script ends inside this command")
			}
			code, _, _ := strings.Cut(lines[i], "#")
			code, more = strings.CutSuffix(strings.TrimSpace(code), `\`)
			words := strings.Fields(code)
			s.words = append(s.words, words...)
			inData = (inData || slices.Contains(words, "DATA")) && !slices.Contains(words, "END")
		}
		isInline := s.at(3) != "PASSTHROUGH" && s.after("FILE").words == nil && s.after("VIRTUAL_FILE").words == nil
		if s.at(0) == "VIRTUAL_FILE" || s.at(0) == "SHADER" && isInline {
			length := slices.IndexFunc(lines[i:], func(line string) bool { return strings.TrimSpace(line) == "END" })
			if length < 0 {
				return nil, s.errorf("%s has no END", s.at(0))
			}
			s.text, i = strings.Join(lines[i:i+length], "\n")+"\n", i+length+1
		}
		if len(s.words) > 0 {
			all = append(all, s)
		}
	}
	return all, nil
}

// A script is what an Amber script has declared so far.
type script struct {
	path                    string
	shaders, files, buffers map[string]statement
	pipelines               map[string][]statement
	bound                   int // the bytes of all buffers that have been made
}

// readAmber returns the compute or fragment shader of the first RUN, with what is bound to it.
func readAmber(ctx context.Context, path, text string) (*Case, error) {
	if !strings.HasPrefix(text, "#!amber") {
		return nil, errors.New("line 1: an AmberScript starts with #!amber")
	}
	statements, err := splitStatements(text)
	if err != nil {
		return nil, err
	}
	a := script{path, map[string]statement{}, map[string]statement{}, map[string]statement{}, map[string][]statement{}, 0}
	var pipeline string
	for _, s := range statements {
		switch s.at(0) {
		case "SHADER":
			a.shaders[s.at(2)] = s
		case "VIRTUAL_FILE":
			a.files[s.at(1)] = s
		case "BUFFER", "IMAGE":
			a.buffers[s.at(1)] = s
		case "PIPELINE":
			pipeline = s.at(2)
		case "DERIVE_PIPELINE":
			pipeline = s.at(1)
			a.pipelines[pipeline] = slices.Clip(a.pipelines[s.at(3)])
		case "ATTACH", "BIND", "FRAMEBUFFER_SIZE":
			const most = 4096 // each derived pipeline has a copy
			if a.pipelines[pipeline] = append(a.pipelines[pipeline], s); len(a.pipelines[pipeline]) > most || len(a.pipelines) > most/16 {
				return nil, s.errorf("there are more than %d pipelines, or %d commands in one", most/16, most)
			}
		case "RUN":
			s.words = slices.DeleteFunc(s.words, func(word string) bool { return word == "TIMED_EXECUTION" })
			return a.run(ctx, s)
		}
	}
	return nil, errors.New("the script has no RUN")
}

func (a *script) run(ctx context.Context, run statement) (c *Case, err error) {
	pipeline := a.pipelines[run.at(1)]
	for _, s := range slices.Backward(pipeline) { // a derived pipeline may attach another
		if stage := a.shaders[s.at(1)].at(1); s.at(0) == "ATTACH" && (stage == "compute" || stage == "fragment") {
			if c, err = a.attach(ctx, s); err != nil {
				return nil, err
			}
			break
		}
	}
	if c == nil {
		return nil, run.errorf("pipeline %.40q has no compute or fragment shader", run.at(1))
	}
	if strings.HasPrefix(run.at(2), "DRAW_") {
		const amberFrame = 250
		c.Given.Frame = frameOf(amberFrame, amberFrame)
	} else if err := c.setGroups([3]int{run.number(2), run.number(3), run.number(4)}); err != nil {
		return nil, run.errorf("RUN takes a draw, or three workgroup counts of at most %d", shaderio.MaxGroups)
	}
	f, unsupported := shaderio.Reflect(c.Module)
	for _, s := range pipeline {
		if s.at(0) == "FRAMEBUFFER_SIZE" {
			c.Given.Frame = frameOf(s.number(1), s.number(2))
		} else if s.at(0) == "BIND" && strings.HasPrefix(s.at(1), "BUFFER") && unsupported == nil {
			if err := a.bind(c, f, s); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (a *script) attach(ctx context.Context, attach statement) (*Case, error) {
	shader := a.shaders[attach.at(1)]
	flat, err := a.compile(ctx, shader)
	c := &Case{Given: shaderio.Inputs{
		Buffers: map[shaderio.Slot]shaderio.Bytes{}, Images: map[shaderio.Slot]shaderio.Image{}, SpecConstants: map[uint32]uint64{},
	}}
	if err == nil {
		c.Module, err = ir.Load(flat)
	}
	if err != nil {
		return nil, shader.errorf("in shader %.40q: %w", shader.at(2), err)
	}
	for i, word := range attach.words {
		if word != "SPECIALIZE" {
			continue
		}
		bits, err := parseValue(attach.at(i+4), scalarType(attach.at(i+3)))
		if err != nil || attach.number(i+1) < 0 {
			return nil, attach.errorf("SPECIALIZE takes ID AS TYPE VALUE")
		}
		c.Given.SpecConstants[uint32(attach.number(i+1))] = uint64(uint32(bits))
	}
	return c, nil
}

func (a *script) compile(ctx context.Context, shader statement) (*spv.Module, error) {
	text := cmp.Or(shader.text, a.files[shader.after("VIRTUAL_FILE").at(0)].text)
	if text == "" {
		return nil, errors.New("its text is not in the script")
	}
	version := spv.Env(shader.after("TARGET_ENV").at(0)).Version()
	var binary []byte
	var err error
	switch name := a.path + "." + shader.at(1)[:len("comp")]; shader.at(3) {
	case "SPIRV-ASM":
		return spv.Assemble(text, cmp.Or(version, spv.V1_0))
	case "SPIRV-HEX":
		binary, err = hex.DecodeString(strings.Join(strings.Fields(strings.ReplaceAll(text, "0x", "")), ""))
	case "GLSL":
		binary, err = source.Compile(ctx, name, []byte(text), version)
	case "HLSL":
		binary, err = source.Compile(ctx, name+".hlsl", []byte(text), version)
	default:
		err = fmt.Errorf("the format %.40q is not supported", shader.at(3))
	}
	if err != nil {
		return nil, err
	}
	return spv.Decode(binary)
}

// bind takes the contents of BIND BUFFER and BIND BUFFER_ARRAY. Attachments, and
// images that the script does not fill or in formats that SPIR-V lacks, are left to the seed.
func (a *script) bind(c *Case, f *shaderio.Interface, bind statement) error {
	role := bind.after("AS")
	if role.words == nil {
		return bind.errorf("BIND has no AS")
	}
	slot := shaderio.Slot{Set: uint32(bind.after("DESCRIPTOR_SET").number(0)), Binding: uint32(bind.after("BINDING").number(0))}
	for element, name := range bind.words[2 : len(bind.words)-len(role.words)-1] {
		declared, known := a.buffers[name]
		if !known {
			return bind.errorf("there is no buffer %.40q", name)
		}
		slot.Element = uint32(element)
		i := slices.IndexFunc(f.Resources, func(r shaderio.Resource) bool { return r.Slot == slot })
		if i < 0 && role.at(0) != "push_constant" || i >= 0 && f.Resources[i].Layout == nil && !hasTexels(declared) {
			continue
		}
		data, err := bufferContents(declared)
		if a.bound += len(data); a.bound > shaderio.MaxBytes {
			err = errTooLarge
		}
		if err != nil {
			return declared.errorf("buffer %.40q: %w", name, err)
		}
		switch {
		case i < 0:
			c.Given.PushConstants = data
		case f.Resources[i].Layout != nil:
			data = data[min(len(data), max(0, bind.after("OFFSET").number(element))+max(0, bind.after("DESCRIPTOR_OFFSET").number(element))):]
			if length := bind.after("DESCRIPTOR_RANGE").number(element); length >= 0 {
				data = data[:min(len(data), length)]
			}
			c.Given.Buffers[slot] = data
		default:
			if image, fits := imageOf(f.Resources[i].Image, declared, data); fits {
				c.Given.Images[slot] = image
			}
		}
	}
	return nil
}
