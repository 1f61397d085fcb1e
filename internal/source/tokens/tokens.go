// Package tokens reads just enough of a C-like language, without preprocessing it,
// to find its comments, directives and functions. Compilers do the rest.
package tokens

import (
	"slices"
	"strings"
)

// Kind is a class of token.
type Kind uint8

// The kinds.
const (
	Symbol Kind = iota // one character of punctuation
	Word
	Number
	Quoted
	Comment
	Directive // a line that starts with #, with its continuations
)

// A Token is a piece of source text.
type Token struct {
	Kind   Kind
	Text   string
	Offset int
	Line   int
}

// End returns the offset just after t.
func (t Token) End() int { return t.Offset + len(t.Text) }

// Is reports whether t is one of the texts.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, t.Text) }

// Split returns the tokens of text. It takes any input.
func Split(text string) (all []Token) {
	line := 1
	for at := 0; at < len(text); {
		kind, n := next(text[at:])
		piece := text[at : at+n]
		if kind != Symbol || strings.TrimSpace(piece) != "" {
			all = append(all, Token{kind, piece, at, line})
		}
		at, line = at+n, line+strings.Count(piece, "\n")
	}
	return all
}

// Code returns the tokens that are neither comments nor directives.
func Code(all []Token) []Token {
	return slices.DeleteFunc(slices.Clone(all), func(t Token) bool { return t.Kind == Comment || t.Kind == Directive })
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

// next returns the kind and the length of the token that text starts with.
func next(text string) (kind Kind, n int) {
	while := func(continues func(i int) bool) int {
		i := 1
		for i < len(text) && continues(i) {
			i++
		}
		return i
	}
	switch c := text[0]; {
	case strings.HasPrefix(text, "//"):
		return Comment, while(func(i int) bool { return text[i] != '\n' })
	case strings.HasPrefix(text, "/*"):
		return Comment, while(func(i int) bool { return i < 4 || text[i-2:i] != "*/" })
	case c == '#':
		return Directive, while(func(i int) bool {
			comment := strings.HasPrefix(text[i:], "//") || strings.HasPrefix(text[i:], "/*")
			return !comment && (text[i] != '\n' || strings.HasSuffix(strings.TrimSuffix(text[:i], "\r"), `\`))
		})
	case isLetter(c):
		return Word, while(func(i int) bool { return isLetter(text[i]) || isDigit(text[i]) })
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, while(func(i int) bool {
			exponentSign := strings.ContainsAny(text[i:i+1], "+-") && strings.ContainsAny(text[i-1:i], "eEpP")
			return isLetter(text[i]) || isDigit(text[i]) || text[i] == '.' || text[i] == '\'' || exponentSign
		})
	case c == '"' || c == '\'':
		for n = 1; n < len(text) && text[n] != c && text[n] != '\n'; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		return Quoted, min(n+1, len(text))
	}
	return Symbol, 1
}

// Closing returns the index of the bracket that closes code[open], or the last index.
func Closing(code []Token, open int) int {
	opener, depth := code[open].Text, 0
	closer := map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}[opener]
	for i := open; i < len(code); i++ {
		switch code[i].Text {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(code) - 1
}

// Has reports whether any of the tokens is one of the texts.
func Has(code []Token, texts ...string) bool {
	return slices.ContainsFunc(code, func(t Token) bool { return t.Is(texts...) })
}
