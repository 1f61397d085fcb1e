package tint

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/refract/refract/internal/target/tools/webgpu"
	"github.com/refract/refract/internal/target/worker"
)

//go:embed worker.js
var script string

// A node is the Node.js process in which a worker keeps Dawn.
type node struct {
	cmd      *exec.Cmd
	requests *json.Encoder
	answers  *json.Decoder
	version  string
}

// OpenWorker starts Node.js, from the first argument, on the packages in the second.
func OpenWorker(args []string) (worker.Handler[webgpu.Request, webgpu.Answer], error) {
	if len(args) != 2 {
		return nil, errors.New("it takes the path of node, and the folder that holds node_modules")
	}
	n := &node{cmd: exec.Command(args[0], "-e", webgpu.PipelineScript+script, args[1], webgpu.VertexShader)}
	return n, webgpu.WithoutSaving(n.start)
}

func (n *node) start() error {
	requests, err := n.cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	n.requests, n.answers = json.NewEncoder(requests), json.NewDecoder(answers)
	n.cmd.Stdout, n.cmd.Stderr, n.cmd.ExtraFiles = os.Stderr, os.Stderr, []*os.File{theirs}
	if err := errors.Join(n.cmd.Start(), theirs.Close()); err != nil {
		return err
	}
	var greeting struct{ Version, Error string }
	if err := n.answers.Decode(&greeting); err != nil {
		return fmt.Errorf("node ended as it loaded Dawn: %w", n.cmd.Wait())
	} else if greeting.Error != "" {
		return errors.New(greeting.Error)
	}
	n.version = greeting.Version
	return nil
}

func (n *node) Describe() string { return "Tint in the npm package webgpu " + n.version }

func (n *node) Handle(r webgpu.Request) (answer webgpu.Answer, err error) {
	err = n.requests.Encode(json.RawMessage(r.JSON()))
	if err == nil && n.answers.Decode(&answer) == nil {
		return answer, nil
	}
	err = n.cmd.Wait()
	if status, ok := n.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		const signalled = 128 // a shell passes on a signal in this way, and so does the worker
		os.Exit(signalled + int(status.Signal()))
	}
	return answer, fmt.Errorf("node ended: %w", err)
}
