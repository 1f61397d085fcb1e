package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refract/refract/internal/source/tokens"
)

// An Entry is a function that a shader can start from.
type Entry struct {
	Name  string
	Stage string // glslang's name for it, or "" if that is not known
	HLSL  bool
}

// Entries returns the entry points of GLSL or HLSL text. There is at least one.
func Entries(path string, text []byte) []Entry {
	all := tokens.Split(string(text))
	stage, hlsl, _ := language(path)
	stage = cmp.Or(declaredStage(all), stage)
	code := tokens.Code(all)
	if !hlsl && !looksLikeHLSL(all) {
		if tokens.Has(code, "local_size_x", "local_size_x_id") {
			stage = cmp.Or(stage, "comp")
		}
		return []Entry{{"main", stage, false}}
	}
	entries := hlslEntries(code)
	chosen := renamedToMain(all)
	for _, e := range entries {
		if e.Name == "main" || e.Name == chosen {
			return []Entry{{"main", cmp.Or(stage, e.Stage), true}}
		}
	}
	if stage != "" {
		entries = ofStage(entries, stage)
	}
	if len(entries) == 0 { // it may be in an included file
		return []Entry{{"main", stage, true}}
	}
	return entries
}

// renamedToMain returns the NAME of "#define NAME main", or "".
func renamedToMain(all []tokens.Token) string {
	for _, t := range all {
		if words := directive(t); len(words) == 3 && words[0] == "define" && words[2] == "main" {
			return words[1]
		}
	}
	return ""
}

// ofStage returns the entries that are known to be of a stage, or else those that may be.
func ofStage(entries []Entry, stage string) (found []Entry) {
	likely := stage
	if stage == "mesh" || stage == "task" {
		likely = "comp"
	}
	for _, wanted := range []string{stage, likely, ""} {
		for _, e := range entries {
			if e.Stage == wanted {
				found = append(found, Entry{e.Name, stage, true})
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// hlslEntries returns the functions that nothing calls, less those that look like unused helpers.
func hlslEntries(code []tokens.Token) (entries []Entry) {
	mentions := map[string]int{}
	for _, t := range code {
		mentions[t.Text]++
	}
	for _, f := range tokens.Functions(code) {
		if name := f.Name.Text; name == "main" || mentions[name] == 1 {
			entries = append(entries, Entry{name, hlslStage(f), true})
		}
	}
	isHelper := func(e Entry) bool { return e.Stage == "" && e.Name != "main" }
	if slices.ContainsFunc(entries, func(e Entry) bool { return !isHelper(e) }) && len(entries) > 1 {
		return slices.DeleteFunc(entries, isHelper)
	}
	return entries
}

// hlslStage returns the stage that the attributes, semantics or name of a function show, or "".
func hlslStage(f tokens.Function) string {
	var head string
	for _, t := range f.Head {
		head += strings.ToLower(t.Text)
	}
	if _, rest, found := strings.Cut(head, `[shader("`); found {
		name, _, _ := strings.Cut(rest, `"`)
		return stageCalled(name)
	}
	for _, clue := range [...][2]string{
		{"[numthreads", "comp"}, {"[maxvertexcount", "geom"}, {"[patchconstantfunc", "tesc"}, {"[domain", "tese"},
		{":sv_target", "frag"}, {":sv_depth", "frag"}, {"):sv_position", "vert"}, {":sv_vertexid", "vert"},
		{":position", "vert"},
	} {
		if strings.Contains(head, clue[0]) {
			return clue[1]
		}
	}
	name := strings.NewReplacer("main", "", "shader", "", "function", "", "_", "").Replace(strings.ToLower(f.Name.Text))
	return stageCalled(name)
}
