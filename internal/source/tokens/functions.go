package tokens

import "slices"

// A Function is the definition of a function.
type Function struct {
	Name Token
	Head []Token // from its attributes up to its body
	Body []Token // with its braces
}

// Lines returns the first and the last line of f.
func (f Function) Lines() (first, last int) { return f.Name.Line, f.Body[len(f.Body)-1].Line }

// Functions returns the functions that [Code] defines, in namespaces and classes too.
func Functions(code []Token) (all []Function) {
	start := 0
	for i := 0; i < len(code); i++ {
		switch code[i].Text {
		case "(":
			i = Closing(code, i)
		case ";", "}":
			start = i + 1
		case "{":
			if name, found := functionName(code[start:i]); found {
				end := Closing(code, i)
				all, i = append(all, Function{name, code[start:i], code[i : end+1]}), end
			}
			start = i + 1
		}
	}
	return all
}

// notFunctions are the other words that come before a parenthesis.
var notFunctions = []string{
	"__attribute__", "__declspec", "__launch_bounds__", "__align__", "alignas", "decltype", "layout", "register",
	"if", "for", "while", "switch", "catch",
}

func functionName(head []Token) (name Token, found bool) {
	for i := 0; i < len(head); i++ {
		switch t := head[i]; {
		case t.Text == "operator":
			return t, true
		case t.Text == "=":
			return name, false
		case t.Text == "(" && i > 0 && head[i-1].Kind == Word && !slices.Contains(notFunctions, head[i-1].Text):
			return head[i-1], true
		case t.Text == "(" || t.Text == "[" || t.Text == "<":
			i = Closing(head, i)
		}
	}
	return name, false
}
