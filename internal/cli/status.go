package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// A statusLine shows progress on standard error: on a terminal as one line that
// is rewritten, and otherwise as a new line now and then.
type statusLine struct {
	cmd      *cobra.Command
	terminal bool
	shown    time.Time
}

func newStatusLine(cmd *cobra.Command) *statusLine {
	return &statusLine{cmd, term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb", time.Now()}
}

func (l *statusLine) show(text string) {
	if l.terminal {
		l.clear()
		l.cmd.PrintErr(text)
	} else if time.Since(l.shown) >= 10*time.Second {
		l.shown = time.Now()
		l.say(text)
	}
}

// say prints a line that stays.
func (l *statusLine) say(text string) {
	l.clear()
	note(l.cmd, "%s", text)
}

func (l *statusLine) clear() {
	if l.terminal {
		l.cmd.PrintErr("\r\x1b[K")
	}
}
